"""One stage of the gpu_setup role, on the controller, where progress can be shown as it happens."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from typing import Any

from ansible import constants

from ..module_utils._agent.text import plain
from ..module_utils._cluster import kubeconfig
from ..module_utils._cluster.client import Cluster
from ..module_utils._data import Object, dig
from ..module_utils._findings.entry import WARNING
from ..module_utils._report.text import Line
from ..module_utils._settings.check import parse_options
from ..module_utils._setup.journal import Journal
from ..module_utils._steps.edge import task_result
from ..module_utils._steps.set_up import SetUp
from ..module_utils._steps.settle import settle
from ..plugin_utils._action import ControllerAction

_OWN_OPTIONS = {
    "stage": {"choices": ["inspect", "choose", "unpack", "prepare", "settle"], "required": True},
    "earlier": {"type": "dict", "default": {}},
}


class ActionModule(ControllerAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        args = self.cluster_options("gpu_setup", **_OWN_OPTIONS)
        journal = Journal(self._task.check_mode, lambda text: self.say(plain(text, 1000)))
        outcome = task_result(lambda: _stage(args, journal))
        # The report prints them whole, but perhaps only after a long wait.
        self.show(*(Line(item["summary"], WARNING) for item in outcome["findings"] if item["severity"] == WARNING))
        shown = {"diff": journal.diffs} if self._task.diff else {}
        return {**outcome, "changed": bool(journal.diffs), **shown}


def _stage(args: Object, journal: Journal) -> Object:
    stage, earlier = args["stage"], args["earlier"]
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
    return settle(Cluster(args), settings, journal, set_up.planned_policy() if journal.check_mode else None)
