"""What gpuproof's action plugins share. They run in the controller's own Python."""

from __future__ import annotations

from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._data import Object
from ..module_utils._report.text import Line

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
        return self.act(task_vars or {})

    def act(self, task_vars: dict[str, Any]) -> Object:
        raise NotImplementedError

    def show(self, *lines: Line) -> None:
        """Print at once, where a module's output would wait for the end of its task."""
        for line in lines:
            Display().display(line.text, color=getattr(constants, _COLOURS.get(line.tone, ""), None))
