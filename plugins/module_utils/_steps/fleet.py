"""Plan a fleet and see it through, or judge one as it stands."""

from __future__ import annotations

import time
from collections.abc import Callable

from .._cluster import fleet_record, workloads
from .._cluster.client import Cluster
from .._cluster.fleet_record import Record
from .._cluster.roll import Roll
from .._cluster.survey import survey
from .._data import Object, iso_time
from .._findings.model import Stop, finding, ordered, softened
from .._fleet import plan as plans
from .._fleet import verdict
from .._fleet.plan import Plan
from .._manifests.run import FLEET_ID
from .._report.folder import save_result
from .._results import result
from .._settings.table import Settings
from . import baseline, launch
from .edge import findings_of
from .evidence import fleet_folder, folder_of
from .fleet_driver import Driver, outcome_of, settings_of
from .follow import Follower


def run(cluster: Cluster, settings: Settings, say: Callable[[str], None], check_mode: bool, remove: bool) -> Object:
    record = _own(cluster, settings) if settings.fleet_id else None
    plan = (
        record.plan if record else plans.make(survey(cluster, settings, True), settings, baseline.for_launch(settings))
    )
    first = next((plan.run(node, member) for node in plan.nodes for member in node.members), None)
    if first and not record:
        launch.prepare(cluster, first, settings_of(first, settings), check_mode)
    if check_mode:
        planned = _conclude(plan, {}, settings, {"id": None})
        return planned | {"changed": bool(first), "findings": ordered(f for node in plan.nodes for f in node.findings)}
    if not first:
        return _save(_conclude(plan, {}, settings, {}), settings)

    record = record or fleet_record.create(cluster, plan)
    say(f"Fleet {plan.id}. If it is interrupted, give gpu_fleet, gpu_collect or gpu_cleanup -e gpu_fleet_id={plan.id}")
    driver = Driver(cluster, record, settings, remove and not settings.keep)
    driver.drive(say)
    fields = {"started": record.created, "in_cluster": True, "state": result.FINISHED, "ended": iso_time(time.time())}
    document = _save(_conclude(plan, driver.results, settings, fields), settings)
    troubles = driver.troubles
    if driver.is_spent and remove and not settings.keep:
        try:
            record.delete()
            document["run"]["in_cluster"] = False
        except Exception as error:
            troubles += findings_of(error)
    # The verdict is about the GPUs, and stands.
    document["findings"] = ordered([*document["findings"], *map(softened, troubles)])
    return _save(document, settings) | {"changed": True, "removable": driver.is_spent and not (remove or settings.keep)}


def find(cluster: Cluster, settings: Settings) -> Record:
    namespace = settings.namespace or cluster.default_namespace
    if records := fleet_record.find(cluster, namespace, settings.fleet_id):
        return records[0]
    others = ", ".join(record.plan.id for record in fleet_record.find(cluster, namespace)) or "none"
    summary = f"The namespace {namespace} has no fleet {settings.fleet_id}."
    raise Stop(
        finding("fleet-not-found", f"fleet/{namespace}/{settings.fleet_id}", summary, [f"fleets there: {others}"])
    )


def glance(cluster: Cluster, record: Record, settings: Settings) -> Object:
    """Judge a fleet as it stands, and change nothing in the cluster."""
    plan, roll = record.plan, Roll(cluster, record.plan.id)
    results, going = record.results(), False
    for vm, member in workloads.every(roll, plan.namespace, plan.settings["mode"], f"{FLEET_ID}={plan.id}"):
        if member.id in results:  # one look would know less than whoever followed it
            continue
        follower = Follower(roll, vm, member, settings)
        try:
            going |= not follower.glance().settled
        except Exception as error:  # one node that does not answer must not hide the others
            follower.settle(*findings_of(error), spent=False)
        results[member.id] = outcome_of(follower)
    going |= any(member.id not in results for node in plan.nodes for member in node.members)
    fields = {"started": record.created, "in_cluster": True, "state": result.RUNNING if going else result.FINISHED}
    return _save(_conclude(plan, results, settings, fields), settings)


def _own(cluster: Cluster, settings: Settings) -> Record:
    record, owner = find(cluster, settings), settings.owner or cluster.user
    plan = record.plan
    if plan.owner != owner:
        summary = f"The fleet {plan.id} belongs to {plan.owner}, and you are {owner}."
        raise Stop(finding("run-of-another-owner", plan.subject, summary))
    if differences := plan.as_run.differences(settings):
        summary, fix = f"The fleet {plan.id} has other settings.", "Give it the settings that it was started with."
        raise Stop(finding("run-settings-differ", plan.subject, summary, differences, fix))
    return record


def _conclude(plan: Plan, results: dict[str, Object], settings: Settings, fields: Object) -> Object:
    for node in plan.nodes:
        for member in (member for member in node.members if member.id in results):
            folder = folder_of(plan.run(node, member), settings.results_dir).path  # another machine may have it
            results[member.id]["run"]["folder"] = str(folder) if folder.is_dir() else None
    shared = plan.as_run
    fields = {name: shared.settings[name] for name in result.RUN_SETTINGS} | fields
    fields = {"id": plan.id, "name": plan.name, "namespace": plan.namespace, "owner": plan.owner, **fields}
    limits = shared.thresholds_with(settings.chosen_thresholds)
    return verdict.conclude(plan.nodes, results, limits, fields, isolating=bool(plan.isolation))


def _save(document: Object, settings: Settings) -> Object:
    folder = fleet_folder(settings.results_dir, document["run"]["id"])
    document["run"]["folder"] = str(folder)
    save_result(folder, document)
    return document
