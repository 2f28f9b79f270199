"""Whether a golden image can be prepared in the cluster. These are a run's checks, without those of its GPUs."""

from __future__ import annotations

from .._devices import placement
from .._devices.demand import demand_of
from .._findings.finding import Finding, errors, ordered
from .._manifests.preparation import virtual_machine
from .._model.run import Run
from .._model.snapshot import Node, Snapshot
from .._settings.schema import Settings
from .._settings.validation import invalid
from . import combinations, guest_setup, kubevirt, namespace, storage


def check_settings(settings: Settings, namespace_name: str) -> list[Finding]:
    """Refuse what the user has given, if no cluster could prepare it."""
    name = settings.golden_datasource
    if settings.disk_datasource in (name, f"{namespace_name}/{name}"):
        source = f"{settings.prefix}disk_datasource"
        return [invalid(source, f"{source} names {name}, which is the image to prepare. It must name the stock disk.")]
    return []


def check(snapshot: Snapshot, settings: Settings) -> list[Finding]:
    """Check the cluster for the run that prepares the image."""
    vm = virtual_machine(Run.new(settings, snapshot.namespace, snapshot.owner), settings)
    demand = demand_of(vm, snapshot)
    findings = combinations.check(settings, settings.device_name or "")
    findings += guest_setup.check(snapshot, settings, settings.device_name or "")
    findings += [item for item in kubevirt.check(snapshot, vm, demand) if item.id != "memory-overcommit"]  # no VFIO
    fitting: list[Node] = []
    # A VM that is there already has its node, and one that waits for room has its time limit.
    if snapshot.kubevirts and snapshot.nodes and not snapshot.own_run:
        fitting, misfits = placement.check(snapshot.nodes, demand, "KubeVirt", own_run=None)
        findings += [item for item in errors(misfits) if item.id != "gpus-busy"]
    findings += storage.check(snapshot, settings, fitting)
    findings += namespace.check(snapshot, settings, demand, runs=1)
    return ordered(findings)
