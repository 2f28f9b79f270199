"""Check the cluster from the controller, where a wait for a busy GPU can be shown as it happens."""

from __future__ import annotations

from typing import Any

from ..module_utils._common.objects import Object
from ..module_utils._kube.client import Cluster
from ..module_utils._operations.errors import task_result
from ..module_utils._operations.preflight import preflight
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._cluster_action import ClusterAction


class ActionModule(ClusterAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options("gpu_preflight")

        def step() -> Object:
            settings = parse_options("gpu_preflight", args, self.play.prefix)
            return preflight(Cluster(args), settings, self.say)

        return task_result(step, args["mode"])
