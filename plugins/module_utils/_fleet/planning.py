"""Decide which runs a fleet has, and why the other GPUs are left out."""

from __future__ import annotations

import itertools
import secrets
from collections.abc import Iterator
from dataclasses import replace

from .._common import dra
from .._common.modes import traits_of
from .._devices import devices, nvswitches, slices, sources
from .._devices.source import Device
from .._findings.finding import Finding, FindingsError, errors, finding
from .._findings.fix import Fix
from .._findings.subject import CLUSTER, Subject
from .._model.recorded_settings import recorded
from .._model.run import QUARANTINED, new_id
from .._model.snapshot import Node, Snapshot
from .._preflight import checks, containers, withdrawn
from .._preflight.namespace import rule
from .._settings.schema import Settings
from .._settings.validation import invalid
from . import expectations
from .plan import Member, NodePlan, Plan
from .retest import Retest, lost_gpus

MOST_RUNS = 10_000
_MOST_GPUS_IN_A_RUN = 16
_WHEN_FREE = Fix("Run the fleet for this node when they are free.")


def make(snapshot: Snapshot, settings: Settings, retest: Retest | None = None) -> Plan:
    """Plan the fleet, or raise FindingsError if it has nothing to test."""
    if snapshot.nodes is None:
        fix = Fix("Ask for this rule in a ClusterRole (see deploy/rbac.yaml):", [rule("list", "", "nodes")])
        summary = "A fleet is planned from the nodes, and you may not list them."
        raise FindingsError(finding("permission-missing", CLUSTER, summary, ["denied: list nodes"], fix))
    named = retest.nodes if retest else settings.nodes or list(filter(None, [settings.node]))
    by_name = {node.name: node for node in snapshot.nodes}
    # KubeVirt allows a GPU any resource name.
    resources = {device.name for device in _gpus(snapshot, settings)}
    with_gpus = {node.name for node in snapshot.nodes if devices.has_gpu(node) or resources & node.allocatable.keys()}
    # A node whose cards are all unseen looks like one that never had any. Only a selector can say that it counts.
    chosen = named or [
        node.name
        for node in snapshot.nodes
        if (settings.node_selector or node.name in with_gpus) and settings.node_selector.items() <= node.labels.items()
    ]
    plan = Plan(
        new_id(), settings.name, snapshot.namespace, snapshot.owner, recorded(settings), settings.thresholds.to_dict()
    )
    plan.expected_gpus = settings.expected_gpus
    plan.expected_model = settings.expected_model
    if retest:
        plan.peers = retest.peers
        plan.earlier_nodes = retest.earlier_nodes
    plan.isolation = settings.isolation
    names = _names(plan, settings.prefix)
    # What is expected of the nodes that the user has chosen is expected of each, whatever it is set up for.
    is_required = bool(named or (settings.node_selector and (settings.expected_gpus or settings.expected_model)))
    for name in chosen:
        node = by_name.get(name)
        if node is None:
            plan.nodes.append(_absent(name))
        elif is_required or name in with_gpus or node.not_ready:
            plan.nodes.append(_node(snapshot, node, settings, is_required, names))
        else:
            plan.nodes.append(_without_gpus(node))
    _add_expectations(plan, by_name, settings)
    if all(node.skipped for node in plan.nodes):  # preflight knows best why a cluster has nothing to offer
        summary = f"No node with GPUs for gpu_mode={settings.mode} matches gpu_node_selector."
        raise FindingsError(
            *errors(checks.check(snapshot, settings).findings) or [finding("no-suitable-node", CLUSTER, summary)]
        )
    widest = max((len(wave) for node in plan.nodes for wave in node.waves), default=0)
    if widest > settings.fleet_parallel:
        limit = f"{settings.prefix}fleet_parallel"
        raise FindingsError(invalid(limit, f"The runs of one node must overlap, so {limit} must be at least {widest}."))
    plan.runs_within_quota = _runs_within_quota(snapshot, settings, plan)
    return plan


def _add_expectations(plan: Plan, nodes: dict[str, Node], settings: Settings) -> None:
    counted = {own.name: own for own in plan.nodes if own.name in nodes and not own.skipped}
    found: list[Finding] = []
    for name, own in counted.items():
        earlier = plan.earlier_nodes.get(name)
        own.has_failed_before = bool(earlier and earlier["faults"])
        if settings.expected_gpus:
            found += expectations.count(nodes[name], own.total, settings.expected_gpus)
        elif earlier:
            found += lost_gpus(own, earlier)
        if settings.expected_model:
            found += expectations.advertised_model(nodes[name], own.device_name or "", settings.expected_model)
    if not settings.expected_gpus and not settings.traits.shares_cards:
        found += expectations.fewer_than_their_like(
            {
                name: (nodes[name], own.device_name, own.total)
                for name, own in counted.items()
                if own.device_name and all(member.whole for member in own.members)
            }
        )
    for item in found:
        counted[item.subject.name].findings.append(item)


def _runs_within_quota(snapshot: Snapshot, settings: Settings, plan: Plan) -> int | None:
    """Go by the largest run. With more at once, two nodes could each hold half of what the other waits for."""
    shapes = {(member.device_name, member.count, member.nvswitches) for node in plan.nodes for member in node.members}
    counts = [
        checks.runs_within_quota(snapshot, replace(settings, device_name=name, count=count, nvswitches=switches))
        for name, count, switches in shapes
    ]
    return min((count for count in counts if count is not None), default=None)


def _gpus(snapshot: Snapshot, settings: Settings) -> list[Device]:
    known = {device.name: device for device in sources.known_devices(snapshot) if device.kind != devices.NOT_A_GPU}
    if settings.device_name:
        known[settings.device_name] = sources.describe(snapshot, settings.device_name)
    return list(known.values())


def _names(plan: Plan, prefix: str) -> Iterator[tuple[str, str]]:
    """The ids and names of the runs. Ids of one second would collide if each were drawn by itself."""
    date = plan.id[:-4]
    tag = plan.id[-4:]
    first = secrets.randbelow(0x10000)
    tags = (f"{(first + offset) % 0x10000:04x}" for offset in range(MOST_RUNS + 1))
    for number, own in enumerate((own for own in tags if own != tag), 1):
        yield date + own, f"{plan.name[:45].rstrip('-')}-{tag}-{number}"
    raise FindingsError(invalid(f"{prefix}nodes", f"A fleet has at most {MOST_RUNS} runs. Choose fewer nodes."))


def _absent(name: str) -> NodePlan:
    summary = f"The cluster has no node {name}."
    return NodePlan(
        name,
        reason=summary,
        findings=[finding("no-suitable-node", Subject("node", name), summary, [], "Correct gpu_nodes.")],
    )


def _without_gpus(node: Node) -> NodePlan:
    summary = f"{node.name} matches gpu_node_selector, and has no GPU that the cluster knows of."
    item = finding("fewer-gpus-than-others", node.subject, summary)
    return NodePlan(node.name, skipped=True, reason="It has no GPU.", findings=[item])


def _node(
    snapshot: Snapshot, node: Node, settings: Settings, named: bool, names: Iterator[tuple[str, str]]
) -> NodePlan:
    snapshot = replace(snapshot, nodes=[node])  # so that preflight's answer is about this one
    settings = replace(settings, node=node.name)
    plan = NodePlan(node.name)
    present = [device for device in _gpus(snapshot, settings) if device.nodes or device.name in node.unhealthy]
    wanted = [
        d for d in present if (d.name == settings.device_name if settings.device_name else d.kind == settings.mode)
    ]
    serves = devices.operator_mode(snapshot, node)
    # A node that is labelled for this mode and still offers another's GPUs is broken, and not beside the point.
    elsewhere = serves not in (None, settings.mode) or (
        present and (not serves or settings.mode in {d.kind for d in present})
    )
    if not wanted and not named and elsewhere:
        plan.skipped = True
        plan.total = sum(device.total(node) for device in present)
        plan.reason = f"Its GPUs are {', '.join(device.name for device in present) or f'set up for {serves}'}."
        return plan
    plan.device_name = ", ".join(device.name for device in wanted) or None
    plan.has_other_gpus = len(present) > len(wanted)
    if not settings.quarantine and any(taint["key"] == QUARANTINED for taint in node.taints):
        summary = f"{node.name} is in quarantine, and stays there whatever this fleet finds."
        plan.findings.append(finding("node-quarantined", node.subject, summary))
    for device in wanted:
        if device.name in node.unhealthy:
            plan.findings.append(withdrawn.on_node(snapshot, node, device.name))
            plan.total += int(node.unhealthy[device.name])
            plan.barred += int(node.unhealthy[device.name])
        if left_out := _outside_the_class(node, device.name):
            plan.has_other_gpus = True
            plan.findings.append(left_out)
        if device.nodes:
            _add_runs(plan, snapshot, replace(settings, device_name=device.name), device, names)
    if not wanted:
        # Preflight saw this node alone, so its notes about the cluster's GPUs would be untrue.
        plan.findings += errors(_about(node, checks.check(snapshot, settings)))
    plan.reason = next((item.summary for item in errors(plan.findings)), plan.reason)
    return plan


def _outside_the_class(node: Node, device_class: str) -> Finding | None:
    """Name the free cards that DRA offers only to the other mode, such as one that is bound to VFIO for good."""
    names = [str(card.name) for card in node.cards if device_class not in card.devices and not card.holder]
    if device_class not in dra.CLASSES or not names:
        return None
    summary = f"{len(names)} of the {len(node.cards)} cards of {node.name} are untested: {device_class} lacks them."
    fix = "Test them with the other gpu_mode, passthrough or container. To make this fail, set gpu_expected_gpus."
    return finding("gpus-untested", node.subject, summary, names, fix, warning=True)


def _add_runs(
    plan: NodePlan, snapshot: Snapshot, settings: Settings, device: Device, names: Iterator[tuple[str, str]]
) -> None:
    node = device.nodes[0]
    whole = not traits_of(device.kind).shares_cards and not containers.is_mig(device.nodes[0], device.name)
    # The device plugin hands out the time slices of the least used card first, so one pod a card reaches them all.
    replicas = containers.replicas(node, device.name)
    total = max(1, device.total(node) // replicas)
    free = min(total, device.free(node))
    wanted = settings.isolation or (total if whole or settings.fleet_per == "gpu" else 1)
    if not _is_board(snapshot, settings, device):
        settings = replace(settings, nvswitches=False)
    taken = wanted if settings.isolation or settings.nvswitches else min(wanted, free)
    at_once = _MOST_GPUS_IN_A_RUN if whole and replicas == 1 and settings.fleet_per == "node" else 1
    counts = [min(at_once, taken - at) for at in range(0, taken, at_once)]

    report = checks.check(snapshot, replace(settings, count=max(counts, default=1)), max(len(counts), 1))
    found = _about(node, report)
    barred = bool(errors(found))
    if not barred and free < wanted:
        found.append(_shortage(node, device.name, wanted, free, total))
        barred = bool(settings.isolation) or not free
    plan.total += total
    plan.findings += found
    if any(item.id == "gpus-busy" for item in errors(found)):
        plan.busy += wanted if barred else wanted - sum(counts)
    elif barred:
        plan.barred += wanted
    if barred:
        return
    plan.intended += sum(counts)
    if wanted < total:
        plan.reason = f"{wanted} of the node's {total} shares of {device.name} stand for them all."
    alone = [[Member(*next(names), device.name, 1, whole)]] if settings.isolation else []
    wave = [Member(*next(names), device.name, count, whole, report.nvswitches) for count in counts]
    _name_cards(wave, node, device.name)
    if plan.waves and not alone:
        plan.waves[0] += wave
    else:
        plan.waves += [*alone, wave]


def _name_cards(wave: list[Member], node: Node, device_name: str) -> None:
    """Give each run its own cards, where DRA can ask for them. Each card is then proven by name."""
    free = [card.name for card in slices.free_cards(node, device_name)]
    if len(free) < sum(member.count for member in wave) or not all(name.uuid and name.address for name in free):
        return
    names = map(str, free)
    for member in wave:
        member.cards = list(itertools.islice(names, member.count))


def _is_board(snapshot: Snapshot, settings: Settings, device: Device) -> bool:
    """Whether gpu_nvswitches applies to the device's node. A fleet may also have nodes with plain cards."""
    if not settings.nvswitches or not settings.traits.passes_cards_through:
        return False
    return nvswitches.is_board(device.nodes[0], device, nvswitches.switches_in(snapshot, settings.nvswitches))


def _shortage(node: Node, resource: str, wanted: int, free: int, total: int) -> Finding:
    if total < wanted:
        summary = f"{node.name} has {total} of {resource}, and gpu_isolation needs {wanted}."
        return finding("no-suitable-node", node.subject, summary, [], "Lower gpu_isolation, or use a smaller profile.")
    holders = [f"{h.title} holds {h.requests[resource]}" for h in node.holders if h.requests.get(resource)]
    summary = f"{total - free} of the {total} {resource} on {node.name} are in use, and were not tested."
    return finding("gpus-busy", node.subject, summary, holders, _WHEN_FREE)


def _about(node: Node, report: checks.PreflightReport) -> list[Finding]:
    """Where preflight says "no node", it means this one. Findings about the cluster stay as they are."""
    findings: list[Finding] = []
    for item in report.findings:
        if item.id == "gpus-unhealthy" and not errors([item]):
            continue  # a fleet is to test every card, and so has this as an error
        if item.id in ("no-suitable-node", "gpus-busy", "device-not-found", "device-not-advertised"):
            summary = f"{node.name} was not tested: {item.obstacle or item.summary}"
            fix = _WHEN_FREE if item.id == "gpus-busy" else item.own_fix
            item = replace(item, subject=node.subject, own_summary=summary, own_fix=fix)
        findings.append(item)
    return findings
