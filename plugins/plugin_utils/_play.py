"""What an action plugin needs to know about its play and the play's other hosts."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.playbook.task import Task
from ansible.template import Templar

from ..module_utils._common.objects import Object, dig
from ..module_utils._findings.finding import Finding, FindingsError
from ..module_utils._model import result
from ..module_utils._model.result_types import Result
from ..module_utils._operations import commands, interim
from ..module_utils._operations.shared_runs import StepsByHost
from ..module_utils._report.ledger import Ledger
from ..module_utils._report.saving import save_latest
from ..module_utils._settings.entry_points import ENTRY_POINTS
from ..module_utils._settings.schema import Settings, TaskOptions

_CLONE_PLAYBOOKS = Path(__file__).resolve().parents[2] / "playbooks"
_RUN_STEPS = ENTRY_POINTS["main"].steps
_ALL_STEPS = {"host", *(step for entry in ENTRY_POINTS.values() for step in entry.steps)}


class Play:
    """The play, as one host's task sees it."""

    def __init__(self, task: Task, templar: Templar, task_vars: dict[str, Any]) -> None:
        self._task = task
        self._templar = templar
        self._task_vars = task_vars
        self.id = str(task.get_play()._uuid)  # the same in every batch
        self.host = str(task_vars["inventory_hostname"])
        self.hosts = list(task_vars["ansible_play_hosts_all"])
        self.batch = list(task_vars["ansible_play_batch"])
        # Ansible's temporary folder belongs to one command, and goes with it.
        self.ledger = Ledger(Path(constants.DEFAULT_LOCAL_TMP, f"gpuproof-{self.id}"))

    @property
    def extra_vars(self) -> Object:
        """The variables that were given with -e."""
        return dict(self._task.get_play().get_variable_manager().extra_vars)

    @property
    def is_per_host(self) -> bool:
        """Whether the play has several hosts, and the task is for one of them and not, by run_once, for all."""
        step = self._task
        # A task does not inherit run_once from a dynamic include.
        while step is not None and not self._templar.template(step.run_once):
            step = step._parent
        return step is None and len(self.hosts) > 1

    @property
    def stamp(self) -> Object:
        """For the result of one of the role's steps, the field that names the check of the settings that it follows."""
        is_step = any(self._registers(f"__gpu_{name}") for name in _RUN_STEPS)
        return {"after": dig(self._task_vars, "__gpu_settings", "task")} if is_step else {}

    @property
    def prefix(self) -> str:
        """What the user wrote in front of the settings' names: gpu_ if the task is one of a role's steps.

        The task itself tells. The variables that the role has registered are still there for later tasks.
        """
        is_step = any(self._registers(f"__gpu_{name}") for name in _ALL_STEPS)
        return Settings.prefix if is_step else TaskOptions.prefix

    def steps_by_host(self, hosts: Iterable[str], same: str) -> StepsByHost:
        """Return what the role has registered for the hosts whose settings the same "play" or "task" checked."""
        own = self._task_vars["__gpu_settings"][same]
        found = {}
        for host in hosts:
            variables = self._task_vars["hostvars"][host]
            checked = variables.get("__gpu_settings", {})
            if checked.get(same) == own:
                steps = {name: variables.get(f"__gpu_{name}", {}) for name in _RUN_STEPS}
                # With the strategy free, a host that is behind still has the steps of an earlier use of the role.
                found[host] = {name: step for name, step in steps.items() if step.get("after") == checked["task"]}
                found[host]["settings"] = checked
        return found

    @staticmethod
    def command_has_used(results_dir: str) -> bool:
        """Return whether this play, or an earlier one of the same command, has put a result in that folder."""
        ledgers = map(Ledger, Path(constants.DEFAULT_LOCAL_TMP).glob("gpuproof-*"))
        return any(ledger.has_results_for(results_dir) for ledger in ledgers)

    def save_placeholder(self, results_dir: str, document: Result) -> None:
        """Put an interim result in place of this host's, and show the play's worst in the results folder."""
        with self.ledger.lock():
            self.ledger.add(self.host, [results_dir], document, is_placeholder=True)
            save_latest(results_dir, self.ledger.worst(results_dir))

    def update_placeholder(self, run: Object, faults: Sequence[Finding]) -> None:
        """Add what is known of the run to the interim result. A task outside the role has none."""
        with contextlib.suppress(FindingsError):  # the run goes on, and the report names the trouble
            with self.ledger.lock():
                results_dir = self.ledger.awaited_in(self.host)
            if not results_dir:
                return
            checked = self._task_vars["__gpu_settings"]
            kind = str(ENTRY_POINTS[checked["entry_point"]].kind)
            steps = None
            if run.get("in_cluster"):
                steps = commands.next_commands(result.document(kind, [], run=run), checked, playbook_folder())
                steps["resume"] = commands.resume_command(kind, run, checked, playbook_folder())
            self.save_placeholder(results_dir, interim.placeholder(kind, run, faults, steps))

    def resume_command(self, fleet: Object) -> str:
        """Return the command that goes on with a fleet. A task outside the role knows only what to add to its own."""
        if not self._registers("__gpu_fleet"):
            return f"the same task with fleet_id: {fleet['id']}"
        return commands.resume_command("fleet", fleet, self._task_vars["__gpu_settings"], playbook_folder())

    def _registers(self, variable: str) -> bool:
        """Return whether the task registers that variable. Newer releases of Ansible keep a mapping of such names."""
        registered = self._task.register
        return variable in (registered if isinstance(registered, dict) else [registered])


def playbook_folder() -> str | None:
    """Return the folder of a clone's playbooks, or None for an installed collection, whose playbooks go by name."""
    if not (_CLONE_PLAYBOOKS / "collections").is_dir():
        return None
    return os.path.relpath(_CLONE_PLAYBOOKS) if _CLONE_PLAYBOOKS.is_relative_to(Path.cwd()) else str(_CLONE_PLAYBOOKS)
