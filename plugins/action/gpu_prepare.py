"""Prepare a golden image from the controller, where progress can be shown as it happens."""

from __future__ import annotations

from typing import Any

from ..module_utils._common.objects import Object
from ..module_utils._kube.client import Cluster
from ..module_utils._operations.errors import task_result
from ..module_utils._operations.prepare import prepare
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._cluster_action import ClusterAction


class ActionModule(ClusterAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options("gpu_prepare", golden_datasource={"type": "str", "required": True})

        def step() -> Object:
            settings = parse_options("gpu_prepare", args, self.play.prefix)
            return prepare(Cluster(args), settings, self.say, self._task.check_mode)

        return task_result(step)
