"""Follow a run from the controller, where progress can be shown as it happens."""

from __future__ import annotations

from typing import Any

from ..module_utils._common.objects import Object
from ..module_utils._kube.client import Cluster
from ..module_utils._operations.collect import collect
from ..module_utils._operations.errors import task_result
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._cluster_action import ClusterAction


class ActionModule(ClusterAction):
    _supports_check_mode = False

    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options(
            "gpu_collect", finish={"type": "bool", "default": False}, remove={"type": "bool", "default": True}
        )

        def step() -> Object:
            settings = parse_options("gpu_collect", args, self.play.prefix)
            return collect(
                Cluster(args), settings, self.say, args["finish"], args["remove"], self.play.update_placeholder
            )

        return task_result(step, args["mode"])
