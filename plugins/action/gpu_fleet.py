"""Run a fleet from the controller, where progress can be shown as it happens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..module_utils._common.objects import Object
from ..module_utils._findings.finding import Finding
from ..module_utils._kube.client import Cluster
from ..module_utils._operations import fleet
from ..module_utils._operations.errors import task_result
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._cluster_action import ClusterAction


class ActionModule(ClusterAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options(
            "gpu_fleet", remove={"type": "bool", "default": True}, wait={"type": "bool", "default": True}
        )

        def interim(run: Object, faults: Sequence[Finding]) -> None:
            self.play.update_placeholder(run, faults)
            if not faults:
                self.say(f"Fleet {run['id']}. If it is interrupted, go on with: {self.play.resume_command(run)}")

        def step() -> Object:
            settings = parse_options("gpu_fleet", args, self.play.prefix)
            cluster = Cluster(args)
            return fleet.run(cluster, settings, self.say, self._task.check_mode, args["remove"], interim, args["wait"])

        return task_result(step, args["mode"])
