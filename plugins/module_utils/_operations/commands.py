"""The commands that a summary prints.

`playbook_folder` is None for an installed collection, whose playbooks go by name.
"""

from __future__ import annotations

import json
import shlex
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, Final

from .._common.modes import traits_of
from .._common.objects import Object, dig
from .._common.scrubbing import scrubbed
from .._fleet import retest
from .._model import result
from .._model.recorded_settings import DIGESTED
from .._model.result_types import Result
from .._settings.argspec import MODULE_SETTINGS, declarations, holds_a_secret, spelled
from .._settings.entry_points import ENTRY_POINTS
from .._settings.schema import Settings

# A longer value, such as a bundle of certificates, would bury the command.
_LONGEST_VALUE = 500
_OF_THE_ROLE = ("kubeconfig", "context", "results_host", "results_host_dir")
_OF_A_LAUNCH = [name for name in MODULE_SETTINGS["gpu_fleet"] if name not in ("results_dir", "fleet_id", "retest")]
_OF_THE_LOAD: Final = ("tool", "precision", "profile", "memory_percent", "duration", "cycles")


def next_commands(document: Result, checked: Object, playbook_folder: str | None) -> dict[str, str]:
    """Return the commands that `collect` and `cleanup` a run, and the `retest` of a fleet that has one to do.

    `checked` is what the role's check of the settings has returned.
    """
    run = document["run"]
    settings = checked.get("settings", {})
    is_fleet = document["kind"] == "fleet"
    values: Object = {"fleet_id": run["id"]} if is_fleet else {"name": run["name"]}
    values |= {"namespace": run["namespace"], "mode": traits_of(run["mode"]).in_a_pod and run["mode"]}
    values |= {name: settings.get(name) for name in ("owner", "kubeconfig", "context", "results_dir", "results_host")}
    values = {name: value for name, value in values.items() if value}
    if "results_host" in values:
        values |= _chosen({"results_host_dir": settings.get("results_host_dir")})
    # A run keeps its thresholds and its baseline in the cluster, and not these.
    options = dig(checked, "options", "gpu_collect", default={})
    judging = _chosen({name: options.get(name) for name in ("timeouts", "capacity_timeout")})
    if settings.get("quarantine"):
        judging |= {name: settings[name] for name in ("quarantine", "quarantine_percent")}
    commands = {
        "collect": _command("collect", values | judging, playbook_folder),
        "cleanup": _command("cleanup", values, playbook_folder),
    }
    # Several hosts make a fleet's result too, and have no namespace.
    if is_fleet and run["namespace"] and run["folder"] and any(map(retest.is_due, document["nodes"])):
        commands["retest"] = _retest(document, checked, playbook_folder)
    return commands


def resume_command(kind: str, run: Object, checked: Object, playbook_folder: str | None) -> str:
    """Return the command that goes on with an interrupted run or fleet."""
    if checked["entry_point"] == "collect":
        return next_commands(result.document(kind, [], run=run), checked, playbook_folder)["collect"]
    if kind == "fleet":
        return _again("fleet", checked, {"fleet_id": run["id"], "retest": None}, playbook_folder)
    # With gpu_replace, a run that has finished meanwhile would be replaced, and not judged.
    return _again("stress", checked, {"replace": False, "namespace": run["namespace"]}, playbook_folder)


def stress_command(run_settings: Mapping[str, str], settings: Mapping[str, Any], playbook_folder: str | None) -> str:
    """Return the command of a timed run with those settings, in the cluster that `settings` name."""
    login = {name: settings.get(name) for name in ("kubeconfig", "context")}
    values = {**run_settings, "duration": "60", **login}
    return _command("stress", {name: value for name, value in values.items() if value}, playbook_folder)


def launched_with(settings: Settings) -> Object:
    """Return a fleet's settings as its plan keeps them, so that a collection on any machine can print its retest."""
    values = asdict(settings) | {"thresholds": settings.chosen_thresholds}
    values["tool"] = settings.tool if settings.tool_is_named else None
    values["timeouts"] = {stage: values["timeouts"][stage] for stage in settings.chosen_timeouts}
    chosen = _chosen({name: values[name] for name in _OF_A_LAUNCH})
    # Anyone who can see the fleet can read its plan.
    shown = {name: value for name, value in chosen.items() if name not in DIGESTED and _is_printable(name, value)}
    return {"settings": shown, "withheld": [name for name in chosen if name not in shown]}


def _retest(document: Result, checked: Object, playbook_folder: str | None) -> str:
    run = document["run"]
    changes = {"retest": run["folder"], "fleet_id": None, "mode": run["mode"]}
    if run["load_shape"]:  # a retest is always flat. The shape had chosen the tool.
        changes |= {"load_shape": None, "tool": run["tool"]}
    if checked["entry_point"] != "collect":
        return _again("fleet", checked, changes, playbook_folder)
    stored = retest.handed_on_by(document)
    # A fleet of the first release has kept no more than its result's `run` shows.
    of_the_launch = stored.get("settings", {name: run[name] for name in _OF_THE_LOAD})
    launched = {name: value for name, value in of_the_launch.items() if name in _OF_A_LAUNCH}
    collected = _chosen(_given("fleet", checked))
    for table in ("thresholds", "timeouts"):
        collected[table] = launched.get(table, {}) | collected.get(table, {})
    withheld = [f"gpu_{name}" for name in _OF_A_LAUNCH if name in stored.get("withheld", [])]
    if "settings" not in stored:
        withheld = ["the other settings with which the fleet was launched"]
    return _with_comment("fleet", launched | collected | changes, withheld, playbook_folder)


def _again(verb: str, checked: Object, changes: Object, playbook_folder: str | None) -> str:
    """Return a command with all the settings of the present one."""
    return _with_comment(verb, _given(verb, checked) | changes, [], playbook_folder)


def _given(verb: str, checked: Object) -> Object:
    entry = ENTRY_POINTS["fleet" if verb == "fleet" else "main"]
    modules = [module for module in entry.modules if module != "gpu_host"]
    given = {name: checked["options"][module].get(name) for module in modules for name in MODULE_SETTINGS[module]}
    if checked["entry_point"] == "collect":  # the others have only their defaults, which may depend on the playbook
        given = {name: value for name, value in given.items() if name in MODULE_SETTINGS["gpu_collect"]}
    return given | {name: checked["settings"][name] for name in _OF_THE_ROLE}


def _chosen(values: Object) -> Object:
    """Return the settings that are not at their defaults. A tool that was named is never replaced, so it counts."""
    return {
        name: value
        for name, value in values.items()
        if value not in (None, {}) and (value != declarations()[name]["default"] or name == "tool")
    }


def _with_comment(verb: str, values: Object, withheld: list[str], playbook_folder: str | None) -> str:
    """Return a command, and a comment that names the settings which must not be printed."""
    chosen = _chosen(values)
    printable = {name: value for name, value in chosen.items() if _is_printable(name, value)}
    withheld = [*withheld, *(f"gpu_{name}" for name in chosen if name not in printable)]
    comment = f"  # and add {', '.join(withheld)}" if withheld else ""
    return _command(verb, printable, playbook_folder) + comment


def _is_printable(name: str, value: Any) -> bool:
    text = json.dumps(value)
    is_a_template = "{{" in text or "{%" in text
    is_secret = scrubbed(value) != value or (isinstance(value, str) and holds_a_secret(name, value))
    return len(text) <= _LONGEST_VALUE and not is_a_template and not is_secret


def _command(verb: str, values: Mapping[str, Any], playbook_folder: str | None) -> str:
    extra = [word for name, value in values.items() for word in ("-e", _assignment(f"gpu_{name}", value))]
    playbook = f"{playbook_folder}/gpu_{verb}.yml" if playbook_folder else f"gpuproof.core.gpu_{verb}"
    return shlex.join(["ansible-playbook", playbook, *extra])


def _assignment(variable: str, value: Any) -> str:
    """Ansible has rules of its own for spaces and quotes in "-e name=value", so any such value goes as JSON."""
    is_a_word = not isinstance(value, (dict, list)) and shlex.quote(spelled(value)) == spelled(value)
    return f"{variable}={spelled(value)}" if is_a_word else json.dumps({variable: value})
