"""Check the cluster from the controller, where a wait for a busy GPU can be shown as it happens."""

from __future__ import annotations

from typing import Any

from ..module_utils._cluster.client import Cluster
from ..module_utils._data import Object
from ..module_utils._settings.check import parse_options
from ..module_utils._steps.edge import task_result
from ..module_utils._steps.preflight import preflight
from ..plugin_utils._action import ControllerAction


class ActionModule(ControllerAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options("gpu_preflight")

        def step() -> Object:
            settings = parse_options("gpu_preflight", args)
            return preflight(Cluster(args), settings, self.say)

        return task_result(step)
