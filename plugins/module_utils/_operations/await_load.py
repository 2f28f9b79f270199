"""kubevirt_gpu_vm's wait: follow a run that has been launched until its load has begun."""

from __future__ import annotations

import time

from .._common.objects import Object
from .._findings.finding import Finding, errors, finding
from .._kube.client import Cluster
from .._model.run import run_of
from .._report.saving import save_result
from .._settings.schema import Settings
from .watch import ClusterWatcher, watch


def await_load(cluster: Cluster, vm: Object, settings: Settings, timeout: int) -> Object:
    """Return the run's fields, and the findings that say why if its load did not begin. The VM is left in any case."""
    watcher = watch(cluster, vm, run_of(vm, owner=None), settings, may_write=True)
    deadline = time.monotonic() + timeout

    def has_begun() -> bool:
        summary = watcher.evidence.summary
        return summary is not None and "first_load" in summary.milestones

    watcher.wait(until=lambda: has_begun() or bool(errors(watcher.status.findings)) or time.monotonic() >= deadline)
    status = watcher.status
    if not errors(status.findings):
        if has_begun():
            return {"run": {"node": watcher.target.present_boot().node, "state": status.state}, "findings": []}
        if not status.decided:
            watcher.end(_timed_out(watcher, timeout), removable=False)
    document = watcher.conclude()
    save_result(watcher.evidence.folder.path, document)
    return {"run": document["run"], "findings": document["findings"]}


def _timed_out(watcher: ClusterWatcher, timeout: int) -> Finding:
    summary = f"The load has not begun within {timeout} s. The {watcher.run.terms.workload} goes on starting."
    evidence = [f"stage: {watcher.status.stage}, waiting for {watcher.status.awaited}"]
    fix = "Raise wait_timeout. Importing a disk and installing a driver each take minutes."
    return finding("stage-timeout", watcher.run.subject, summary, evidence, fix)
