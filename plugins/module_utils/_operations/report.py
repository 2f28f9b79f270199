"""Join the results of the role's steps into one result."""

from __future__ import annotations

import contextlib
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .._common.modes import CONTAINER
from .._common.objects import Object, dig
from .._evidence.recorder import fleet_folder
from .._findings.finding import PASS, Finding, FindingsError, errors, finding, softened
from .._fleet import hosts
from .._model import result
from .._report.saving import save_result
from .._settings.limits import Thresholds

_ASKED_FOR = ("name", "namespace", *result.RUN_SETTINGS)
# For each kind of result, the one step whose pass is proof.
DECIDING_STEP = {"stress": "collect", "preflight": "preflight", "analysis": "analyze", "fleet": "fleet"}
# The other kinds of work have no verdict, and leave result.json alone.
KINDS = [*DECIDING_STEP, "cleanup", "image"]


def step_findings(steps: Mapping[str, Object]) -> list[Finding]:
    findings: list[Finding] = []
    for name, step in steps.items():
        if name == "copy":
            findings += _not_copied(step)
        elif name == "removal":  # the run has just been judged, and its verdict stands
            findings += map(softened, errors(step_findings({"cleanup": step})))
        elif "findings" in step:
            findings += step["findings"]
        elif step and not step.get("skipped"):  # it died before it could say why, or Ansible refused its options
            evidence = [str(step.get("msg")), *str(step.get("module_stderr", "")).splitlines()[-5:]]
            findings.append(finding("unexpected-error", f"step/{name}", f"The step {name} failed.", evidence))
    return findings


def _not_copied(step: Object) -> list[Finding]:
    failures = [item for item in step.get("results", [step]) if item.get("failed") or item.get("unreachable")]
    evidence = [str(item.get("msg")) for item in failures]
    return [finding("results-not-copied", "setting/gpu_results_host", None, evidence)] if failures else []


def join(kind: str, steps: Mapping[str, Object], check_mode: bool) -> Object:
    settings = dig(steps, "settings", "settings", default={})
    if "hosts" in steps:
        steps = {name: step for name, step in steps.items() if name != "hosts"} | {
            DECIDING_STEP[kind]: _of_hosts(kind, steps["hosts"], settings)
        }
    preflight, launch, collected = (steps.get(name, {}) for name in ("preflight", "launch", DECIDING_STEP[kind]))
    run = {name: settings.get(name) for name in _ASKED_FOR if kind != "analysis"}
    run |= {name: preflight[name] for name in ("namespace", "device_name") if preflight.get(name)}
    run |= launch.get("run", {}) | collected.get("run", {})

    findings = [_aimed(item, settings) for item in step_findings(steps)]
    if dig(steps, "removal", "removed") or dig(steps, "removal", "fleets"):
        run["in_cluster"] = bool(errors(steps["removal"]["findings"]))
    if check_mode:
        findings.append(finding("check-mode", "playbook"))
    elif launch.get("created") is False and run.get("ended") and collected.get("was_over"):
        summary = f"This is the verdict of a run that had already finished, at {run['ended']}."
        findings.append(finding("run-finished-earlier", f"vm/{run['namespace']}/{run['name']}", summary))
    proven = dig(steps, DECIDING_STEP[kind], "verdict") == PASS and not check_mode
    # Only a whole result has these parts. The preflight module's own `nodes` are mere names.
    parts = {key: collected[key] for key in result.PARTS if "schema" in collected}
    parts["inventory"] = preflight.get("inventory", [])
    kind = "fleet" if collected.get("kind") == "fleet" or (kind == "stress" and settings.get("fleet_id")) else kind
    return result.document(kind, findings, proven, run=run, **parts)


def draft(kind: str, steps: Mapping[str, Object]) -> Object:
    """Say what gpu_results_host is to get, and with which options of gpu_cleanup to remove what is over."""
    if kind not in DECIDING_STEP:
        folders = dig(steps, "cleanup", "folders", default=[])
        return {"changed": False, "folders": folders, "removal": {} if "removed" in steps.get("cleanup", {}) else None}
    document = join(kind, steps, check_mode=False)
    run = document["run"]
    if run["folder"]:
        with contextlib.suppress(FindingsError):  # the report meets the same trouble, and names it
            save_result(Path(run["folder"]), document)
    folders = [run["folder"], *(dig(step, "run", "folder") for step in steps.get("hosts", {}).values())]
    removal = {"all": False, "all_owners": False, "fleet_id": run["id"] if document["kind"] == "fleet" else ""}
    return {
        "changed": False,
        "folders": list(dict.fromkeys(filter(None, folders))),
        "removal": removal if dig(steps, DECIDING_STEP[kind], "removable") else None,
    }


def _of_hosts(kind: str, steps: Mapping[str, Object], settings: Mapping[str, Any]) -> Object:
    """Each host's step is its run or, if it had none, the check of its settings."""
    results = {
        host: step if "verdict" in step else result.document(kind, step_findings({host: step}), run={"node": host})
        for host, step in steps.items()
    }
    if len(results) == 1:
        joined = next(iter(results.values()))
    else:
        joined = hosts.join(results, Thresholds(**settings.get("thresholds", {})), kind)
        if joined["run"]["id"] and "results_dir" in settings:
            joined["run"]["folder"] = str(fleet_folder(settings["results_dir"], joined["run"]["id"]))
    return joined | {
        "run": {name: value for name, value in joined["run"].items() if value is not None} | {"namespace": None}
    }


def next_commands(document: Object, settings: Mapping[str, Any], playbook_folder: str | None) -> dict[str, str]:
    """`playbook_folder` is None when the collection is installed, and its playbooks go by name."""
    run = document["run"]
    values = {"fleet_id": run["id"]} if document["kind"] == "fleet" else {"name": run["name"]}
    values |= {"namespace": run["namespace"], "mode": run["mode"] == CONTAINER and CONTAINER}
    values |= {name: settings.get(name) for name in ("owner", "kubeconfig", "context", "results_dir", "results_host")}
    # Ansible splits "-e name=value" at spaces, so such a value needs quotes of its own.
    extra = [word for name, value in values.items() if value for word in ("-e", f"gpu_{name}={shlex.quote(value)}")]
    playbook = f"{playbook_folder}/gpu_{{}}.yml" if playbook_folder else "gpuproof.core.gpu_{}"
    return {
        verb: shlex.join(["ansible-playbook", verb.join(playbook.rsplit("{}", 1)), *extra])
        for verb in ("collect", "cleanup")
    }


def _aimed(item: Finding, settings: Mapping[str, Any]) -> Finding:
    """Point a fix's commands at the cluster that was checked, which need not be kubectl's own."""
    flags = [f"--{name}={settings[name]}" for name in ("kubeconfig", "context") if settings.get(name)]
    return {**item, "fix": item["fix"].replace("\nkubectl ", f"\n{shlex.join(['kubectl', *flags])} ")}
