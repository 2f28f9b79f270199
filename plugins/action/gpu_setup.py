"""One stage of the gpu_setup role, on the controller, where progress can be shown as it happens."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from typing import Any

from ansible import constants

from ..module_utils._common.objects import Object, dig
from ..module_utils._findings.catalogue.entry import WARNING
from ..module_utils._kube import kubeconfig
from ..module_utils._kube.client import Cluster
from ..module_utils._operations.errors import task_result
from ..module_utils._operator_setup.change_log import ChangeLog
from ..module_utils._operator_setup.stages import SetUp
from ..module_utils._operator_setup.wait import wait_until_ready
from ..module_utils._protocol.sanitize import plain
from ..module_utils._report.console import ConsoleLine
from ..module_utils._settings.validation import parse_options
from ..plugin_utils._action import ControllerAction

_OWN_OPTIONS = {
    "stage": {"choices": ["inspect", "choose", "unpack", "prepare", "settle"], "required": True},
    "earlier": {"type": "dict", "default": {}},
}


class ActionModule(ControllerAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options("gpu_setup", **_OWN_OPTIONS)
        journal = ChangeLog(self._task.check_mode, lambda text: self.say(plain(text, 1000)))
        outcome = task_result(lambda: _stage(args, journal))
        # The report prints them whole, but perhaps only after a long wait.
        self.show(
            *(ConsoleLine(item["summary"], WARNING) for item in outcome["findings"] if item["severity"] == WARNING)
        )
        shown = {"diff": journal.diffs} if self._task.diff else {}
        return {**outcome, "changed": bool(journal.diffs), **shown}


def _stage(args: Object, journal: ChangeLog) -> Object:
    stage = args["stage"]
    earlier = args["earlier"]
    shown = kubeconfig.for_commands(args.get("kubeconfig"))
    settings = replace(parse_options("gpu_setup", args), kubeconfig=shown, context=args.get("context"))
    # Ansible removes its own temporary folder when the playbook ends, also after Ctrl-C.
    folder = dig(earlier, "inspect", "folder") or tempfile.mkdtemp(prefix="gpuproof-", dir=constants.DEFAULT_LOCAL_TMP)
    set_up = SetUp(args, settings, folder, earlier)
    if stage == "inspect":
        return {**set_up.inspect(), "folder": folder}
    if stage == "choose":
        return set_up.choose()
    if stage == "unpack":
        return set_up.unpack()
    if stage == "prepare":
        return set_up.prepare(journal)
    set_up.check_installed()
    return wait_until_ready(Cluster(args), settings, journal, set_up.planned_policy() if journal.check_mode else None)
