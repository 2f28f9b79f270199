"""Follow a run from the controller, where progress can be shown as it happens."""

from __future__ import annotations

import os
from typing import Any

from ..module_utils._cluster.client import Cluster
from ..module_utils._cluster.connection import auth_spec
from ..module_utils._data import Object
from ..module_utils._report.text import Line
from ..module_utils._settings.check import parse_options
from ..module_utils._settings.specs import argument_spec
from ..module_utils._steps.collect import collect
from ..module_utils._steps.edge import task_result
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    _supports_check_mode = False

    def act(self, task_vars: dict[str, Any]) -> Object:
        spec = {**argument_spec("gpu_collect"), **auth_spec(), "finish": {"type": "bool", "default": False}}
        _, args = self.validate_argument_spec(spec)
        # A module would get the task's environment, K8S_AUTH_* among it. This process serves one task only.
        environment: dict[str, Any] = {}
        self._compute_environment_string(environment)
        os.environ.update({name: str(value) for name, value in environment.items()})

        def step() -> Object:
            settings = parse_options("gpu_collect", args)
            return collect(Cluster(args), settings, lambda text: self.show(Line(text)), args["finish"])

        return task_result(step)
