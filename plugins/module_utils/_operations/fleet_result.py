"""Make a fleet's result from those of its runs, and save it."""

from __future__ import annotations

from dataclasses import replace

from .._common.objects import Object
from .._evidence import baseline_file
from .._evidence.files import writing
from .._evidence.run_folder import fleet_folder, folder_of
from .._fleet import archives, verdict
from .._fleet import baseline as fleet_baseline
from .._fleet.outcome import RunOutcome
from .._fleet.plan import Plan
from .._kube.client import Cluster
from .._model import result
from .._model.result_types import Result, RetestResult
from .._report.saving import save_result
from .._settings.schema import Settings
from . import quarantine


def take_fleet_baseline(settings: Settings) -> tuple[Settings, Object | None]:
    """Return the earlier fleet that gpu_baseline may name, and the settings without it.

    The baseline of a single run stays in the settings, where each of the fleet's runs finds it.
    """

    def if_of_a_fleet(document: Result) -> Object | None:
        return fleet_baseline.from_result(document) if document["kind"] == "fleet" else None

    name = f"{settings.prefix}baseline"
    found = baseline_file.read_result(settings.baseline, name, if_of_a_fleet) if settings.baseline else None
    return replace(settings, baseline=None) if found else settings, found


def identity(plan: Plan) -> Object:
    """Return the fields of a result's `run` that the plan decides."""
    names = {"id": plan.id, "name": plan.name, "namespace": plan.namespace, "owner": plan.owner}
    return names | result.settings_of(plan.as_run)


def conclude(
    plan: Plan,
    results: dict[str, RunOutcome],
    settings: Settings,
    fields: Object,
    baseline: Object | None,
    expects_results: bool = True,
) -> Result:
    """Return the fleet's result. `fields` are further ones of its `run`."""
    for node in plan.nodes:
        for member in (member for member in node.members if member.id in results):
            folder = folder_of(plan.run(node, member), settings.results_dir).path  # another machine may have it
            results[member.id]["run"]["folder"] = str(folder) if folder.is_dir() else None
    limits = plan.as_run.thresholds_with(settings.chosen_thresholds)
    run = identity(plan) | fields
    fallback = plan.settings["fallback_tool"]
    if fallback and any(found["run"]["tool"] == fallback for found in results.values()):
        run["tool"] = fallback
    peers = list(map(result.gpu_from_stored, plan.peers))
    against = verdict.Comparisons(bool(plan.isolation), plan.expected_model, peers, baseline)
    document = verdict.conclude(plan.nodes, results, limits, run, against, expects_results)
    document["retest"] = _for_a_retest(plan)
    archives.add_faults_of_the_fleet(document, results)
    return document


def _for_a_retest(plan: Plan) -> RetestResult:
    kept: RetestResult = {"earlier_nodes": plan.earlier_nodes, "peers": plan.peers}
    if not plan.launched_with:  # a fleet of the first release
        return kept
    return {"settings": plan.launched_with["settings"], "withheld": plan.launched_with["withheld"], **kept}


def finish(cluster: Cluster, plan: Plan, document: Result, settings: Settings) -> Result:
    """Save the result of a fleet that is over and, with gpu_quarantine, mark its nodes."""
    document = save(document, settings)
    if not settings.quarantine:
        return document
    marked = quarantine.mark_nodes(cluster, plan, document, settings.quarantine_percent)
    return save(marked, settings)


def make_folder(plan: Plan, settings: Settings) -> None:
    """Make the fleet's folder before anything is launched, so that a pipeline's clean-up finds the id in its name."""
    folder = fleet_folder(settings.results_dir, plan.id)
    with writing(folder):
        folder.mkdir(exist_ok=True)


def save(document: Result, settings: Settings) -> Result:
    """Write the result and its reports in the fleet's folder, and return it."""
    folder = fleet_folder(settings.results_dir, str(document["run"]["id"]))
    document["run"]["folder"] = str(folder)
    save_result(folder, document)
    return document
