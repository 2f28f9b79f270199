"""Join the results of the role's steps into one result."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from typing import Any

from .._data import Object, dig
from .._findings.model import PASS, Finding, finding
from .._results import result

_ASKED_FOR = ("name", "namespace", *result.RUN_SETTINGS)
# For each kind of result, the one step whose pass is proof.
DECIDING_STEP = {"stress": "collect", "preflight": "preflight", "analysis": "analyze"}
# The other kinds of work have no verdict, and leave result.json alone.
KINDS = [*DECIDING_STEP, "cleanup", "image"]


def step_findings(steps: Mapping[str, Object]) -> list[Finding]:
    findings: list[Finding] = []
    for name, step in steps.items():
        if "findings" in step:
            findings += step["findings"]
        elif step and not step.get("skipped"):  # it died before it could say why, or Ansible refused its options
            evidence = [str(step.get("msg")), *str(step.get("module_stderr", "")).splitlines()[-5:]]
            findings.append(finding("unexpected-error", f"step/{name}", f"The step {name} failed.", evidence))
    return findings


def join(kind: str, steps: Mapping[str, Object], check_mode: bool) -> Object:
    settings = dig(steps, "settings", "settings", default={})
    preflight, launch, collected = (steps.get(name, {}) for name in ("preflight", "launch", DECIDING_STEP[kind]))
    run = {name: settings.get(name) for name in _ASKED_FOR if kind != "analysis"}
    run |= {name: preflight[name] for name in ("namespace", "device_name") if preflight.get(name)}
    run |= launch.get("run", {}) | collected.get("run", {})

    findings = [_aimed(item, settings) for item in step_findings(steps)]
    if check_mode:
        findings.append(finding("check-mode", "playbook"))
    elif launch.get("created") is False and run.get("ended") and collected.get("was_over"):
        summary = f"This is the verdict of a run that had already finished, at {run['ended']}."
        findings.append(finding("run-finished-earlier", f"vm/{run['namespace']}/{run['name']}", summary))
    proven = dig(steps, DECIDING_STEP[kind], "verdict") == PASS and not check_mode
    parts = {key: collected[key] for key in ("gpus", "nvidia_smi_csv", "journal", "timings") if key in collected}
    return result.document(kind, findings, proven, run=run, inventory=preflight.get("inventory", []), **parts)


def next_commands(run: Object, settings: Mapping[str, Any], playbook_folder: str | None) -> dict[str, str]:
    """`playbook_folder` is None when the collection is installed, and its playbooks go by name."""
    values = {"name": run["name"], "namespace": run["namespace"]}
    values |= {name: settings.get(name) for name in ("owner", "kubeconfig", "context", "results_dir")}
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
