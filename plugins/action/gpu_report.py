"""The role's last step: write the result, set the facts and print the summary."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from ..module_utils._agent.text import plain
from ..module_utils._data import Object, dig
from ..module_utils._findings.model import PASS, Stop, errors
from ..module_utils._report import text
from ..module_utils._report.folder import RESULT, write_json
from ..module_utils._report.text import Line
from ..module_utils._steps import report
from ..plugin_utils._action import ControllerAction

_CLONE_PLAYBOOKS = Path(__file__).resolve().parents[2] / "playbooks"


class ActionModule(ControllerAction):
    def act(self, task_vars: dict[str, Any]) -> Object:
        kinds = ["stress", "preflight", "cleanup"]
        _, args = self.validate_argument_spec(
            {"kind": {"choices": kinds, "required": True}, "steps": {"type": "dict", "required": True}}
        )
        return self._cleanup(args["steps"]) if args["kind"] == "cleanup" else self._result(args["kind"], args["steps"])

    def _result(self, kind: str, steps: Object) -> Object:
        settings = dig(steps, "settings", "settings", default={})
        document = report.join(kind, steps, self._task.check_mode)
        result_file, folder = dig(steps, "settings", "result_file"), document["run"]["folder"]
        try:
            for path in filter(None, [folder and Path(folder, RESULT), result_file and Path(result_file)]):
                write_json(path, document)
        except Stop as stop:
            document = report.join(kind, {**steps, "report": {"findings": stop.findings}}, self._task.check_mode)
            result_file = None
        commands = report.next_commands(document["run"], settings, _playbook_folder())
        lines = text.summary_lines(document, commands, result_file)
        self.show(*lines)
        # Check mode and a launch without waiting claim no pass, and have not failed either.
        promised_nothing = self._task.check_mode or (settings.get("wait") is False and dig(steps, "launch", "run"))
        good = document["verdict"] == PASS or (promised_nothing and not errors(document["findings"]))
        facts = {"gpu_compute_result": document}
        return {
            "changed": False,
            "ansible_facts": facts,
            "ansible_stats": {"data": facts, "per_host": False, "aggregate": False},
            "failure": "" if good else lines[-1].text,
        }

    def _cleanup(self, steps: Object) -> Object:
        findings, cleanup = report.step_findings(steps), steps.get("cleanup", {})
        verb = "Would remove" if self._task.check_mode else "Removed"
        lines = [
            f"{verb} {cleanup['namespace']}/{run['name']}. Evidence: {run['folder']}"
            for run in cleanup.get("removed", [])
        ]
        if "removed" in cleanup and not lines and not errors(findings):
            lines.append(f"Nothing to remove in the namespace {cleanup['namespace']}.")
        lines += [f"Left alone: {run['name']}, which belongs to {run['owner']}" for run in cleanup.get("remaining", [])]
        self.show(*(Line(plain(line, 1000)) for line in lines), *text.finding_lines(findings))
        return {"changed": False, "failure": errors(findings)[0]["summary"] if errors(findings) else ""}


def _playbook_folder() -> str | None:
    """Only a clone has playbooks/collections; an installed collection's playbooks go by name."""
    if not (_CLONE_PLAYBOOKS / "collections").is_dir():
        return None
    return os.path.relpath(_CLONE_PLAYBOOKS) if _CLONE_PLAYBOOKS.is_relative_to(Path.cwd()) else str(_CLONE_PLAYBOOKS)
