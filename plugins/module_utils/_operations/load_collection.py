"""Say how the VMs of a load-only run stand. Nothing is removed, and the verdict is never a pass."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace

from .._common import clock
from .._common.objects import Object
from .._common.pauses import LONGEST_PAUSE
from .._evidence.run_folder import load_folder
from .._findings.finding import Finding, errors, finding
from .._kube.client import Cluster
from .._kube.defaults import owner_of
from .._model import result
from .._model.result_types import GpuResult, LoadVm, Result
from .._model.run import Run
from .._protocol.sanitize import plain
from .._report.saving import save_result
from .._settings.schema import Settings
from .._targets.load_only import LoadOnlyTarget
from .watch import RunWatcher

Watcher = RunWatcher[LoadOnlyTarget]


def collect(
    cluster: Cluster, vms: list[tuple[Object, Run]], settings: Settings, say: Callable[[str], None], wait: bool
) -> Object:
    """Return the result of the whole load. With `wait`, first wait until no VM is starting any more."""
    owner = owner_of(cluster, settings)
    # A VM that has come back is as young as its instance, so its start is never overdue by the VM's age.
    settings = replace(settings, if_unfinished="fail")
    watchers = [RunWatcher(LoadOnlyTarget(cluster, *pair, settings, pair[1].owner == owner), settings) for pair in vms]
    if wait:
        _wait(watchers, say)
    documents = []
    for watcher in watchers:
        if not watcher.status.decided:
            watcher.check_once()
        documents.append(watcher.conclude())
        save_result(watcher.evidence.folder.path, documents[-1])

    run = watchers[0].run
    folder = load_folder(settings.results_dir, str(run.load_name))
    rows = list(map(_row, watchers, documents))
    loading = [own for row, own in zip(rows, documents, strict=True) if row["state"] == "loading"]
    gpus: list[GpuResult] = [
        {**gpu, "node": own["run"]["node"] or "", "run": own["run"]["id"]} for own in loading for gpu in own["gpus"]
    ]
    states = [watcher.status.state for watcher in watchers]
    document = result.document(
        "stress",
        _findings(watchers),
        run={
            **documents[0]["run"],
            "name": run.load_name,
            "node": rows[0]["node"] if len(rows) == 1 else None,
            "state": next((state for state in (result.RUNNING, result.STARTING) if state in states), result.ABORTED),
            "ended": None,
            "load_seconds": sum(row["load_seconds"] for row in rows),
            "folder": str(folder),
            "in_cluster": any(own["run"]["in_cluster"] for own in documents),
        },
        gpus=gpus,
        versions=result.joined_versions(own["versions"] for own in documents),
        load_vms=rows,
    )
    save_result(folder, document)
    return {**document, "was_over": False, "removable": False}


def _wait(watchers: list[Watcher], say: Callable[[str], None]) -> None:
    began = time.monotonic()
    # Each stage has its limit, but a VM that keeps being interrupted begins its stages again and again.
    deadline = began + watchers[0].start_time_limit
    said: dict[str, str] = {}
    while True:
        for watcher in watchers:
            shown = watcher.poll()
            state = _state(watcher)
            line = f"{state} ({shown.stage})" if state == "starting" else state
            if said.get(watcher.run.name) != line:
                said[watcher.run.name] = line
                say(f"[{clock.clock(time.monotonic() - began)}] {watcher.run.name}: {line}")
        watchers = [watcher for watcher in watchers if _state(watcher) == "starting" and not _has_stalled(watcher)]
        if not watchers or time.monotonic() > deadline:
            return
        pause = watchers[0].target.poll_interval(time.monotonic() - began, summary_age=0)
        time.sleep(min(len(watchers) * pause, LONGEST_PAUSE))  # a round makes requests for each VM


def _has_stalled(watcher: Watcher) -> bool:
    """Return whether a load has begun, and a GPU has shown a fault before its first batch."""
    return any(item.subject.gpus for item in errors(watcher.status.findings))


def _state(watcher: Watcher) -> str:
    if watcher.status.decided:
        return "stopped"
    if watcher.target.is_queued:
        return "queued"
    return "loading" if watcher.target.is_loading else "starting"


def _row(watcher: Watcher, document: Result) -> LoadVm:
    state = _state(watcher)
    return {
        "name": watcher.run.name,
        "id": watcher.run.id,
        "state": state,
        "node": watcher.target.seen.node,
        "stage": watcher.status.stage,
        "waiting_for": plain(watcher.status.awaited) if state in ("queued", "starting") else "",
        "load_seconds": (document["run"]["load_seconds"] or 0) if state == "loading" else 0,
        "interrupted": watcher.target.was_interrupted,
        "folder": str(watcher.evidence.folder.path),
    }


def _findings(watchers: list[Watcher]) -> list[Finding]:
    """Return the findings of all the VMs, and of the load as a whole."""
    run = watchers[0].run
    subject = replace(run, name=str(run.load_name)).subject
    findings = [finding("load-only", subject)]
    for watcher in watchers:
        # A GPU's number means something only in its own VM, so the VM becomes the subject.
        for item in (item for item in watcher.evidence.findings if item.id != "load-only"):
            findings.append(replace(item, subject=watcher.run.subject, own_summary=item.summary, predicate=""))
    if len(watchers) < run.settings["load_vms"]:
        summary = f"Only {len(watchers)} of the load's {run.settings['load_vms']} VMs exist."
        fix = "Run gpu_stress again with the same settings, which creates the others."
        findings.append(finding("vm-stopped", subject, summary, [watcher.run.name for watcher in watchers], fix))
    return findings
