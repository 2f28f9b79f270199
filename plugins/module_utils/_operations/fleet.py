"""Plan a fleet, and see it through or only launch it."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from .._common.objects import Object, iso_time
from .._evidence import baseline_file
from .._findings.finding import FindingsError, finding
from .._fleet import planning, retest, store
from .._fleet.plan import Plan
from .._fleet.store import FleetStore
from .._kube.client import Cluster
from .._kube.defaults import owner_of
from .._model import result
from .._preflight.gather import gather_snapshot
from .._settings.schema import Settings
from .._settings.validation import invalid
from . import commands, fleet_result, launch, quarantine
from .errors import findings_of
from .fleet_collection import find
from .fleet_runner import FleetRunner
from .fleet_runs import settings_of
from .interim import InterimListener, ignore


def run(
    cluster: Cluster,
    settings: Settings,
    say: Callable[[str], None],
    check_mode: bool,
    remove: bool,
    interim: InterimListener = ignore,
    wait: bool = True,
) -> Object:
    """Test the fleet's nodes, or go on with the fleet of gpu_fleet_id, and return the result."""
    if settings.quarantine:
        quarantine.check_rights(cluster)
    launched_with = commands.launched_with(settings)
    settings, baseline = fleet_result.take_fleet_baseline(settings)
    if baseline:
        baseline_file.refuse_if_unlike(baseline, settings)
    fleet = _own(cluster, settings) if settings.fleet_id else None
    plan = fleet.plan if fleet else _plan(cluster, settings, bool(baseline))
    plan.launched_with = plan.launched_with or launched_with
    if not wait:
        _refuse_unless_all_can_start(plan, settings)
    first = next((plan.run(node, member) for node in plan.nodes for member in node.members), None)
    if first and not fleet:
        launch.check_before_creating(cluster, first, settings_of(first, settings), check_mode)
    if check_mode:
        planned = fleet_result.conclude(plan, {}, settings, {"id": None}, baseline, expects_results=False)
        return {**planned, "changed": bool(first)}
    if not first:
        document = fleet_result.conclude(plan, {}, settings, {}, baseline)
        return {**fleet_result.finish(cluster, plan, document, settings), "changed": settings.quarantine}

    fleet_result.make_folder(plan, settings)
    if fleet:
        baseline = baseline or fleet.baseline()
    else:
        fleet = store.create(cluster, plan)
        if baseline:
            fleet.add_baseline(baseline)
    so_far = {**fleet_result.identity(plan), "started": fleet.created, "in_cluster": True, "state": result.RUNNING}
    interim(so_far, [])
    runner = FleetRunner(cluster, fleet, settings, remove and not settings.keep)
    if not wait:
        runner.launch()
        fields = {**so_far, "state": result.STARTING}
        document = fleet_result.conclude(plan, runner.results, settings, fields, baseline, expects_results=False)
        return {**fleet_result.save(result.with_warnings(document, runner.troubles), settings), "changed": True}

    runner.run(say, partial(interim, so_far))
    fields = {**so_far, "state": result.FINISHED, "ended": iso_time(time.time())}
    document = fleet_result.conclude(plan, runner.results, settings, fields, baseline)
    document = fleet_result.finish(cluster, plan, document, settings)
    troubles = runner.troubles
    if runner.is_removable and remove and not settings.keep:
        try:
            fleet.delete()
            document["run"]["in_cluster"] = False
        except Exception as error:
            troubles += findings_of(error)
    document = fleet_result.save(result.with_warnings(document, troubles), settings)
    return {**document, "changed": True, "removable": runner.is_removable and not (remove or settings.keep)}


def _plan(cluster: Cluster, settings: Settings, has_fleet_baseline: bool) -> Plan:
    of_a_run = baseline_file.for_launch(settings)
    again = None
    if settings.retest:
        extract = partial(retest.from_result, settings=settings, has_baseline=bool(of_a_run) or has_fleet_baseline)
        again = baseline_file.read_result(settings.retest, f"{settings.prefix}retest", extract)
    plan = planning.make(gather_snapshot(cluster, settings, True), settings, again)
    plan.baseline = of_a_run
    plan.has_fleet_baseline = has_fleet_baseline
    return plan


def _refuse_unless_all_can_start(plan: Plan, settings: Settings) -> None:
    """Nobody would be there to start a run that has to wait for another."""
    runs = sum(len(node.members) for node in plan.nodes)
    if any(len(node.waves) > 1 for node in plan.nodes):
        obstacle = f"{settings.prefix}isolation runs its VMs one after another"
    elif runs > settings.fleet_parallel:
        obstacle = f"{settings.prefix}fleet_parallel is {settings.fleet_parallel}"
    elif plan.runs_within_quota is not None and runs > plan.runs_within_quota:
        obstacle = f"the namespace's quotas admit {plan.runs_within_quota}"
    else:
        return
    name = f"{settings.prefix}wait"
    raise FindingsError(invalid(name, f"With {name}=false all {runs} runs must start at once, and {obstacle}."))


def _own(cluster: Cluster, settings: Settings) -> FleetStore:
    fleet = find(cluster, settings)
    plan = fleet.plan
    plan.require_ownership(owner_of(cluster, settings))
    if differences := plan.as_run.differences(settings):
        summary = f"The fleet {plan.id} has other settings."
        fix = "Give it the settings that it was started with."
        raise FindingsError(finding("run-settings-differ", plan.subject, summary, differences, fix))
    return fleet
