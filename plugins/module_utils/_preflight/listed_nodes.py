"""Choose the node of a single run from gpu_nodes."""

from __future__ import annotations

from dataclasses import replace

from .._common.objects import dig
from .._findings.finding import FindingsError, errors, finding
from .._findings.subject import Subject
from .._model.snapshot import Snapshot
from .._settings.schema import Settings
from .checks import PreflightReport, check

CLEARS_BY_ITSELF = {"gpus-busy", "quota-in-use"}


def pinned(settings: Settings) -> Settings:
    """Return the settings with gpu_node set if gpu_nodes leaves no choice. Refuse a gpu_node that is not listed."""
    if settings.node and settings.nodes and settings.node not in settings.nodes:
        prefix = settings.prefix
        summary = f"{prefix}node is {settings.node}, which is not one of {prefix}nodes."
        fix = f"Add the node to {prefix}nodes, or leave one of the two out."
        subject = Subject("setting", f"{prefix}node")
        raise FindingsError(finding("setting-invalid", subject, summary, settings.nodes, fix))
    return replace(settings, node=settings.nodes[0]) if len(settings.nodes) == 1 else settings


def choose(snapshot: Snapshot, settings: Settings) -> tuple[str | None, PreflightReport]:
    """Return the node to pin the run to, and the checks for it. If no listed node will do, return the nearest."""
    if settings.node or not settings.nodes or _goes_on_unpinned(snapshot, settings):
        return settings.node, check(snapshot, settings)
    reports = {}
    for node in _candidates(snapshot, settings):
        reports[node] = check(snapshot, replace(settings, node=node))
        if not errors(reports[node].findings):
            return node, reports[node]
    nearest = min(reports, key=lambda node: _distance(node, reports[node]))
    report = reports[nearest]
    reasons = [f"{node}: {_reason(node, found)}" for node, found in reports.items()]
    findings = [
        replace(item, evidence=[]).with_evidence(*reasons) if item.id in ("gpus-busy", "no-suitable-node") else item
        for item in report.findings
    ]
    return nearest, report._replace(findings=findings)


def _candidates(snapshot: Snapshot, settings: Settings) -> list[str]:
    """A run that exists keeps its node, unless other settings are to replace it."""
    own = snapshot.own_run
    node = own.settings["node"] if own else None
    if own and node in settings.nodes and not (settings.replace and own.differences(replace(settings, node=node))):
        return [str(node)]
    return settings.nodes


def _goes_on_unpinned(snapshot: Snapshot, settings: Settings) -> bool:
    """Whether the user's run was launched without a node, and is on a listed one. A pin would make it differ."""
    own = snapshot.own_run
    node = dig(snapshot.vmi, "status", "nodeName") or dig(snapshot.vm, "spec", "nodeName")
    may_be_launched_anew = settings.replace or dig(snapshot.vm, "metadata", "deletionTimestamp")
    return bool(own and node in settings.nodes and not may_be_launched_anew and not own.differences(settings))


def _distance(node: str, report: PreflightReport) -> tuple[bool, int]:
    """A node that is only busy is the nearest, so that gpu_capacity_timeout waits for it."""
    lasting = [item for item in errors(report.findings) if item.id not in CLEARS_BY_ITSELF]
    return not _has_the_device(node, report), len(lasting)


def _reason(node: str, report: PreflightReport) -> str:
    if not _has_the_device(node, report):
        return f"no node of this name offers {report.device_name or 'a GPU that fits'}."
    causes = errors(report.findings)
    return next((item.obstacle for item in causes if item.obstacle), causes[0].summary)


def _has_the_device(node: str, report: PreflightReport) -> bool:
    return any(row["node"] == node and row["resource"] == report.device_name for row in report.inventory)
