"""Remove runs: save the evidence, delete the VM, and wait until the GPU is free."""

from __future__ import annotations

import time

from .._cluster import kinds
from .._cluster.client import Cluster
from .._cluster.console import ConsoleError
from .._data import Object, labels_of, name_of
from .._findings.entry import FAIL, INCONCLUSIVE
from .._findings.model import Finding, Stop, errors, finding
from .._manifests.run import OURS, RUN_ID, Run, trespass
from .._preflight.patches import kubectl
from .._report.folder import RESULT, save_result, write_json
from .._settings.table import Settings
from .edge import findings_of
from .follow import Follower


def clean_up(cluster: Cluster, settings: Settings, check_mode: bool) -> Object:
    namespace = settings.namespace or cluster.default_namespace
    owner = None if settings.all_owners else settings.owner or cluster.user
    if settings.all:
        vms = [vm for vm in cluster.find(kinds.VM, namespace, labelSelector=OURS) if not trespass(vm, owner)]
    else:
        vms = list(filter(None, [cluster.get(kinds.VM, namespace, settings.name)]))
    removed: list[Object] = []
    findings: list[Finding] = []
    for vm in vms:
        try:
            removed.append(retire(cluster, vm, settings, owner, check_mode))
        except Exception as error:  # one run's trouble must not keep the others' GPUs busy
            findings += findings_of(error)
    findings += [item for run in removed for item in earlier_faults(run)]
    gone = {run["name"] for run in removed}
    left = filter(None, map(Run.of, cluster.find(kinds.VM, namespace, labelSelector=OURS)))
    remaining = [{"name": run.name, "owner": run.owner} for run in left if run.name not in gone]
    return {
        "changed": bool(removed),
        "namespace": namespace,
        "removed": removed,
        "remaining": remaining,
        "findings": findings,
    }


def retire(cluster: Cluster, vm: Object, settings: Settings, owner: str | None, check_mode: bool) -> Object:
    """Remove a run that nobody has just collected. With no owner, anyone's will do."""
    run, refusal = Run.of(vm), trespass(vm, owner)
    if refusal:
        raise Stop(refusal)
    assert run
    follower = Follower(cluster, vm, run, settings)
    faults = []
    if check_mode:
        cluster.delete(kinds.VM, vm, dry_run=True)
    else:
        faults = _save_evidence(follower, run)
        delete(cluster, vm, run, settings.timeouts.remove)
    folder = str(follower.folder.path)
    return {"id": run.id, "name": run.name, "owner": run.owner, "folder": folder, "faults": faults}


def earlier_faults(removed: Object | None) -> list[Finding]:
    """A removed run's faults are no error of whatever removed it, and must not go unsaid."""
    if not removed or not removed["faults"]:
        return []
    summary = f"The run {removed['name']} that was removed had failed: {removed['faults'][0]['summary']}"
    evidence = [f"{item['id']}: {item['summary']}" for item in removed["faults"]]
    fix = f"{removed['folder']}/{RESULT} has its findings and their fixes."
    return [finding("removed-run-failed", f"run/{removed['id']}", summary, evidence, fix)]


def delete(cluster: Cluster, vm: Object, run: Run, timeout: int) -> None:
    """The VM owns its Secret and disk, so they follow it."""
    cluster.delete(kinds.VM, vm)
    deadline = time.monotonic() + timeout
    while left := _remains(cluster, run):
        if time.monotonic() > deadline:
            summary = f"{run.subject} was deleted, and is not gone after {timeout} s."
            raise Stop(finding("removal-stuck", run.subject, summary, [f"still there: {name}" for name in left]))
        time.sleep(0.25)


def _save_evidence(follower: Follower, run: Run) -> list[Finding]:
    """Return the run's faults, which may have come after it was last collected."""
    try:
        follower.look()
    except ConsoleError as error:
        command = kubectl("delete", "virtualmachine", run.name, "-n", run.namespace)
        fix = f"Try again when its node answers. To remove it without its evidence:\n{command}"
        summary = f"The console log of {run.subject} cannot be saved, so the VM was left."
        raise Stop(finding("console-unreadable", run.subject, summary, [str(error)], fix)) from error
    document, path = follower.conclude(), follower.folder.path / RESULT
    document["run"]["in_cluster"] = False
    # One look cannot prove a run that is going on, and must not replace an earlier collection that did.
    if document["verdict"] != INCONCLUSIVE or not path.exists():
        save_result(follower.folder.path, document)
    if document["verdict"] != FAIL:
        return []
    latest = follower.folder.path.with_name(RESULT)
    if latest.exists() and run.id in latest.read_text(encoding="utf-8", errors="replace"):
        write_json(latest, document)  # its pass is no longer true
    return errors(document["findings"])


def _remains(cluster: Cluster, run: Run) -> list[str]:
    found = [(kind, cluster.get(kind, run.namespace, run.name)) for kind in (kinds.VM, kinds.VMI)]
    found += [(kinds.POD, pod) for pod in cluster.find(kinds.POD, run.namespace, labelSelector=f"{RUN_ID}={run.id}")]
    return [f"{kind.plural}/{name_of(item)}" for kind, item in found if item and labels_of(item).get(RUN_ID) == run.id]
