"""What gpuproof's action plugins share. They run in the controller's own Python."""

from __future__ import annotations

import os
import signal
import threading
import time
from typing import Any

from ansible import constants
from ansible.plugins.action import ActionBase
from ansible.utils.display import Display

from ..module_utils._cluster.connection import auth_spec
from ..module_utils._data import Object
from ..module_utils._report.text import Line
from ..module_utils._settings.specs import argument_spec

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
        threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
        return self.act(task_vars or {})

    def act(self, task_vars: dict[str, Any]) -> Object:
        raise NotImplementedError

    def cluster_options(self, module: str, **own_options: Any) -> Object:
        """Take options and credentials as a module would."""
        _, args = self.validate_argument_spec({**argument_spec(module), **auth_spec(), **own_options})
        # A module would get the task's environment, K8S_AUTH_* among it. This process serves one task only.
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        os.environ.update({name: str(value) for name, value in environment.items()})
        return dict(args)

    def say(self, text: str) -> None:
        self.show(Line(text))

    def show(self, *lines: Line) -> None:
        """Print at once, where a module's output would wait for the end of its task."""
        for line in lines:
            Display().display(line.text, color=getattr(constants, _COLOURS.get(line.tone, ""), None))


def _end_with(playbook: int) -> None:
    """A task's process has its own session, and would go on after its playbook was killed or its terminal closed."""
    while os.getppid() == playbook:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)
