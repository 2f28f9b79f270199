"""Wait for a run, judge it, and remove it if it is over."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from .._common.objects import Object
from .._findings.finding import FindingsError, finding
from .._findings.subject import Subject
from .._kube import workloads
from .._kube.client import Cluster, tolerating
from .._kube.defaults import namespace_of, owner_of
from .._model import result
from .._model.run import Run, run_of
from .._report.saving import save_result
from .._settings.schema import Settings
from .._settings.validation import invalid
from . import fleet_collection, load_collection, load_vms, restart
from .errors import findings_of
from .interim import InterimListener, ignore
from .progress import Progress
from .remove import await_removal, delete
from .watch import watch


def collect(
    cluster: Cluster,
    settings: Settings,
    say: Callable[[str], None],
    finish: bool,
    remove: bool = True,
    interim: InterimListener = ignore,
) -> Object:
    """Read a run and judge it.

    With `finish`, see a timed run to its end and remove one that is over. Without it, only read.
    """
    if settings.fleet_id:
        return fleet_collection.collect(cluster, settings, say)
    if settings.quarantine:
        name = f"{settings.prefix}quarantine"
        raise FindingsError(invalid(name, f"{name} is for fleets, and {settings.prefix}fleet_id names none."))
    namespace = namespace_of(cluster, settings)
    if vms := load_vms.members(cluster, namespace, settings.name):
        return load_collection.collect(cluster, vms, settings, say, finish or settings.if_unfinished == "wait")
    vm, run = _find(cluster, settings)
    if run.load_name:  # one of its further VMs was named
        vms = load_vms.members(cluster, namespace, run.load_name) or [(vm, run)]
        return load_collection.collect(cluster, vms, settings, say, finish or settings.if_unfinished == "wait")
    ours = finish and run.owner == owner_of(cluster, settings)
    watcher = watch(cluster, vm, run, settings, may_write=ours)
    fields = {**result.run_fields(run, vm), "state": result.RUNNING}
    progress = Progress(run, settings.observe, say, partial(interim, fields))
    if finish or run.endless or settings.if_unfinished == "wait":
        watcher.wait(progress.update)
    else:
        watcher.check_once()
    was_over = watcher.was_over and not watcher.status.restart_due
    while ours and watcher.status.restart_due:
        try:
            restarted = restart.next_boot(cluster, watcher, settings, say)
            watcher = watch(cluster, restarted, run, settings, may_write=True)
        except Exception as error:  # the boots so far keep their evidence, and the VM is left
            watcher.end(*findings_of(error), removable=False)
        else:
            watcher.wait(progress.update)
    document = watcher.conclude()
    folder = watcher.evidence.folder.path
    save_result(folder, document)

    removable = bool(ours and watcher.status.removable and watcher.target.seen.workload and not run.settings["keep"])
    outcome = {"was_over": was_over, "removable": removable and not remove}
    if not (removable and remove):
        return {**document, **outcome}
    say(f"Removing the {run.terms.workload}, now that its evidence is saved")
    try:
        delete(cluster, vm, run)
        await_removal(cluster, run, settings.timeouts.remove)
        document["run"]["in_cluster"] = False
    except Exception as error:
        document = result.with_warnings(document, findings_of(error))
    save_result(folder, document)
    return {**document, **outcome, "changed": True}


def _find(cluster: Cluster, settings: Settings) -> tuple[Object, Run]:
    namespace = namespace_of(cluster, settings)
    vm = workloads.find(cluster, namespace, settings.name, settings.mode)
    if vm is None:
        others = []
        with tolerating(403):
            others = [other.name for _, other in workloads.every(cluster, namespace, settings.mode)]
        summary = f"The namespace {namespace} has no run called {settings.name}."
        evidence = [f"runs there: {', '.join(others) or 'none'}"]
        raise FindingsError(finding("run-not-found", Subject("vm", f"{namespace}/{settings.name}"), summary, evidence))
    return vm, run_of(vm, owner=None)
