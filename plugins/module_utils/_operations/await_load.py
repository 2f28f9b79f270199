"""kubevirt_gpu_vm's wait: follow a run that has been launched until its load has begun."""

from __future__ import annotations

import time

from .._common.objects import Object
from .._findings.finding import Finding, errors, finding
from .._kube.client import Cluster
from .._model.run import run_of
from .._report.saving import save_result
from .._settings.schema import Settings
from .watch import EAGER_POLL, RunWatcher


def await_load(cluster: Cluster, vm: Object, settings: Settings, timeout: int) -> Object:
    """Return the run's fields, and the findings that say why if its load did not begin. The VM is left in any case."""
    watcher = RunWatcher(cluster, vm, run_of(vm, owner=None), settings, may_write=True)
    deadline = time.monotonic() + timeout
    while True:
        status = watcher.poll()
        summary = watcher.evidence.summary
        if summary and "first_load" in summary.milestones and not errors(status.findings):
            return {"run": {"node": watcher.present_boot().node, "state": status.state}, "findings": []}
        if status.decided or errors(status.findings):
            break
        if time.monotonic() >= deadline:
            watcher.end(_timed_out(watcher, status.waiting_for, timeout), removable=False)
            break
        time.sleep(EAGER_POLL)
    document = watcher.conclude()
    save_result(watcher.evidence.folder.path, document)
    return {"run": document["run"], "findings": document["findings"]}


def _timed_out(watcher: RunWatcher, waiting_for: str, timeout: int) -> Finding:
    summary = f"The load has not begun within {timeout} s. The {watcher.run.terms.workload} goes on starting."
    evidence = [f"stage: {watcher.status.stage}, waiting for {waiting_for}"]
    fix = "Raise wait_timeout. Importing a disk and installing a driver each take minutes."
    return finding("stage-timeout", watcher.run.subject, summary, evidence, fix)
