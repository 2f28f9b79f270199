"""What gpuproof's action plugins share. They run in the controller's own Python."""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.module_utils.common.arg_spec import ArgumentSpecValidator
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._common.objects import Object
from ..module_utils._findings.finding import FindingsError, printed
from ..module_utils._operations.errors import completed
from ..module_utils._report.console_tables import ConsoleLine
from ..module_utils._settings.options import refusals
from ._play import Play
from ._signals import deferring_ctrl_c, end_with_the_playbook

_COLOURS = {
    "error": "COLOR_ERROR",
    "fail": "COLOR_ERROR",
    "inconclusive": "COLOR_CHANGED",
    "warning": "COLOR_WARN",
    "pass": "COLOR_OK",
}


class ControllerAction(ActionBase):
    _requires_connection = False

    def run(self, tmp: str | None = None, task_vars: dict[str, Any] | None = None) -> Object:
        super().run(tmp, task_vars)
        end_with_the_playbook()
        self.play = Play(self._task, self._templar, task_vars or {})
        try:
            return self.act(task_vars or {}) | self.play.stamp
        except FindingsError as stop:
            return completed({"findings": printed(stop.findings)})

    def act(self, task_vars: dict[str, Any]) -> Object:
        raise NotImplementedError

    def options(self, spec: Object, module: str = "") -> Object:
        """Return the task's options, or raise FindingsError. Ansible's own refusal would quote the values."""
        if problems := refusals(spec, self._task.args, module=module):
            raise FindingsError(*problems)
        return dict(ArgumentSpecValidator(spec).validate(self._task.args).validated_parameters)

    @property
    def is_verbose(self) -> bool:
        """Whether the command has -v."""
        return bool(Display().verbosity)

    def say(self, text: str) -> None:
        """Print a progress line. It names its host if the play has several."""
        self.show(ConsoleLine(f"{self.play.host}: {text}" if self.play.is_per_host else text))

    def show(self, *lines: ConsoleLine) -> None:
        """Print at once, where a module's output would wait for the end of its task."""
        for line in lines:
            with deferring_ctrl_c():
                Display().display(line.text, color=getattr(constants, _COLOURS.get(line.tone, ""), None))
