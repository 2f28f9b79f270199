"""Load a host's GPUs, and follow the run from the controller."""

from __future__ import annotations

from typing import Any

from ansible.errors import AnsibleError

from ..module_utils._common.modes import HOST
from ..module_utils._common.objects import Object
from ..module_utils._operations.errors import task_result
from ..module_utils._operations.host import load_host
from ..module_utils._protocol.sanitize import plain
from ..module_utils._report.console_tables import ConsoleLine
from ..module_utils._settings.argspec import argument_spec
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._action import ControllerAction
from ..plugin_utils._signals import unwinding_on_signals


class ActionModule(ControllerAction):
    _requires_connection = True

    def act(self, task_vars: dict[str, Any]) -> Object:
        spec = {**argument_spec("gpu_host"), "check_only": {"type": "bool", "default": False}}
        args = self.options(spec)
        host = str(self._task.delegate_to or task_vars["inventory_hostname"])
        check_only = args["check_only"] or self._task.check_mode
        self._task.check_mode = False  # a check runs the agent too, from a folder that it removes again

        def remote(options: Object) -> Object:
            try:
                return dict(self._execute_module("gpuproof.core.gpu_host_agent", options, task_vars=task_vars))
            except AnsibleError as error:  # a host that is down must be in the result, and not drop out of the play
                return {"unreachable": True, "msg": str(error)}

        def say(text: str) -> None:
            self.show(ConsoleLine(plain(f"{host}: {text}", 1000)))

        def step() -> Object:
            settings = parse_options("gpu_host", args, self.play.prefix)
            return load_host(remote, host, settings, say, check_only, self.play.update_placeholder)

        with unwinding_on_signals():
            return task_result(step, HOST)
