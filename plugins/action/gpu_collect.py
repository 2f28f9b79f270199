"""Follow a run from the controller, where progress can be shown as it happens."""

from __future__ import annotations

from typing import Any

from ..module_utils._cluster.client import Cluster
from ..module_utils._data import Object
from ..module_utils._settings.check import parse_options
from ..module_utils._steps.collect import collect
from ..module_utils._steps.edge import task_result
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    _supports_check_mode = False

    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options(
            "gpu_collect", finish={"type": "bool", "default": False}, remove={"type": "bool", "default": True}
        )

        def step() -> Object:
            settings = parse_options("gpu_collect", args)
            return collect(Cluster(args), settings, self.say, args["finish"], args["remove"])

        return task_result(step)
