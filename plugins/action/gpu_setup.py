"""Set a cluster up from the controller, where progress can be shown as it happens."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from functools import partial
from typing import Any

from ansible import constants
from ansible.errors import AnsibleError

from ..module_utils._common.exceptions import described
from ..module_utils._common.objects import Object
from ..module_utils._findings.catalogue.entry import WARNING
from ..module_utils._findings.finding import Finding
from ..module_utils._kube import kubeconfig
from ..module_utils._operations.errors import task_result
from ..module_utils._operations.setup import set_up
from ..module_utils._operator_setup.change_log import ChangeLog
from ..module_utils._protocol.sanitize import plain
from ..module_utils._report.console_tables import ConsoleLine
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._cluster_action import ClusterAction


class ActionModule(ClusterAction):
    _requires_connection = True
    _task: Any

    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options("gpu_setup")
        changes = ChangeLog(self._task.check_mode, lambda text: self.say(plain(text, 1000)))

        def step() -> Object:
            shown = kubeconfig.for_commands(args.get("kubeconfig"))
            settings = parse_options("gpu_setup", args, self.play.prefix)
            settings = replace(settings, kubeconfig=shown, context=args.get("context"))
            # Ansible removes its own temporary folder when the playbook ends, also after Ctrl-C.
            folder = tempfile.mkdtemp(prefix="gpuproof-", dir=constants.DEFAULT_LOCAL_TMP)
            return set_up(args, settings, folder, partial(self._helm, task_vars), changes, self._warn)

        outcome = {"ready": False, **task_result(step), "changed": bool(changes.diffs)}
        return outcome | {"diff": changes.diffs} if self._task.diff else outcome

    def _warn(self, item: Finding) -> None:
        self.show(ConsoleLine(item.summary, WARNING))

    def _helm(self, task_vars: dict[str, Any], module: str, options: Object, environment: dict[str, str]) -> Object:
        """Run one of kubernetes.core's Helm modules. Its options and its result may hold secrets."""
        own = self._task
        self._task = own.copy()
        self._task.no_log = True
        self._task.check_mode = False  # in check mode, only those that change nothing are run
        self._task.diff = False
        self._task.environment = [*(own.environment or []), environment]
        try:
            return dict(self._execute_module(f"kubernetes.core.{module}", options, task_vars=task_vars))
        except AnsibleError as error:
            return {"failed": True, "msg": described(error)}
        finally:
            self._task = own
