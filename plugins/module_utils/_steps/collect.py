"""Wait for a run, judge it, and remove it if it is over."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from .._agent.text import plain
from .._cluster import workloads
from .._cluster.client import ApiError, Cluster, tolerating
from .._data import Object
from .._findings.model import Stop, finding, ordered, softened
from .._manifests.run import Run, run_of
from .._report.folder import save_result
from .._results import boots
from .._settings.table import Settings
from . import fleet, restart
from .edge import findings_of
from .follow import PATIENT_POLL, Follower
from .progress import Progress
from .remove import await_removal, delete

Say = Callable[[str], None]


def collect(cluster: Cluster, settings: Settings, say: Say, finish: bool, remove: bool = True) -> Object:
    """With `finish`, see a timed run to its end and remove a spent one. Without, only read."""
    if settings.fleet_id:
        return fleet.glance(cluster, fleet.find(cluster, settings), settings)
    vm, run = _find(cluster, settings)
    ours = finish and run.owner == (settings.owner or cluster.user)
    follower = Follower(cluster, vm, run, settings, may_write=ours)
    progress = Progress(run, settings.observe, say)
    if finish or run.endless:
        follower.wait(progress.update)
    else:
        follower.glance()
    was_over = follower.was_over and not follower.standing.restart_due
    while ours and follower.standing.restart_due:
        try:
            follower = Follower(cluster, _restart(cluster, follower, settings, say), run, settings, may_write=True)
        except Exception as error:  # the boots so far keep their evidence, and the VM is left
            follower.settle(*findings_of(error), spent=False)
        else:
            follower.wait(progress.update)
    document, folder = follower.conclude(), follower.evidence.folder.path
    save_result(folder, document)

    removable = bool(ours and follower.standing.spent and follower.seen.vm and not run.settings["keep"])
    outcome = {"was_over": was_over, "removable": removable and not remove}
    if not (removable and remove):
        return document | outcome
    say(f"Removing the {'pod' if run.in_pod else 'VM'}, now that its evidence is saved")
    try:
        delete(cluster, vm, run)
        await_removal(cluster, run, settings.timeouts.remove)
        document["run"]["in_cluster"] = False
    except Exception as error:  # the verdict is about the GPUs, and stands
        document["findings"] = ordered([*document["findings"], *map(softened, findings_of(error))])
    save_result(folder, document)
    return document | outcome | {"changed": True}


def _restart(cluster: Cluster, follower: Follower, settings: Settings, say: Say) -> Object:
    vm, run, stopped = follower.seen.vm or {}, follower.run, None
    if not boots.is_between(vm):
        say(f"Restart {follower.evidence.boot} of {run.settings['restarts']}: stopping the VM")
        stopped = time.monotonic()
        done = [*follower.evidence.earlier, follower.present_boot()]
        vm = _despite_outages(cluster, partial(restart.stop, cluster, vm, done), settings, say)
    start = partial(restart.start, cluster, vm, run, settings.timeouts.remove, stopped)
    return _despite_outages(cluster, start, settings, say)


def _despite_outages(cluster: Cluster, change: Callable[[], Object], settings: Settings, say: Say) -> Object:
    """Repeat a change that is safe to repeat, while the API server or one of its webhooks does not answer."""
    deadline = None
    while True:
        try:
            return change()
        except ApiError as error:
            if not cluster.may_recover(error) or (deadline and time.monotonic() > deadline):
                raise
            if not deadline:
                deadline = time.monotonic() + settings.timeouts.outage
                say(plain(f"outage: waiting for the cluster to answer: {error}"))
            time.sleep(PATIENT_POLL)


def _find(cluster: Cluster, settings: Settings) -> tuple[Object, Run]:
    namespace = settings.namespace or cluster.default_namespace
    vm = workloads.find(cluster, namespace, settings.name, settings.mode)
    if vm is None:
        others = []
        with tolerating(403):
            others = [other.name for _, other in workloads.every(cluster, namespace, settings.mode)]
        summary = f"The namespace {namespace} has no run called {settings.name}."
        evidence = [f"runs there: {', '.join(others) or 'none'}"]
        raise Stop(finding("run-not-found", f"vm/{namespace}/{settings.name}", summary, evidence))
    return vm, run_of(vm, owner=None)
