"""Launch the role's run from the controller's own process, which saves packing and starting a module."""

from __future__ import annotations

from typing import Any

from ..module_utils._common.objects import Object, dig
from ..module_utils._findings.finding import FindingsError
from ..module_utils._kube.client import Cluster
from ..module_utils._operations import shared_runs
from ..module_utils._operations.errors import task_result
from ..module_utils._operations.load_vms import launch_all
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._cluster_action import ClusterAction


class ActionModule(ClusterAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options("gpu_launch")

        def step() -> Object:
            if dig(task_vars, "__gpu_settings", "per_host"):
                batch = self.play.steps_by_host(self.play.batch, same="task")
                if refusal := shared_runs.before_launch(self.play.host, batch):
                    raise FindingsError(refusal)
            settings = parse_options("gpu_launch", args, self.play.prefix)
            launched = launch_all(Cluster(args), settings, self._task.check_mode)
            del launched["vm"]  # the report does not need it
            return launched

        return task_result(step, args["mode"])
