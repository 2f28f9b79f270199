"""The nodes' labels, and what a set-up would do to each node, named or not."""

from __future__ import annotations

import difflib
from dataclasses import replace
from typing import NamedTuple

from .._common.modes import CONTAINER, PASSTHROUGH, VGPU
from .._common.objects import Object, dig
from .._devices import devices, sources
from .._devices.devices import NOT_A_GPU, WORKLOAD, WORKLOADS
from .._findings.finding import Finding, FindingsError, finding
from .._findings.fix import Fix, kubectl
from .._findings.subject import CLUSTER
from .._model.snapshot import Node, Snapshot
from .._preflight.operands import VGPU_STATE, is_enabled
from .._settings.schema import Settings
from .._settings.validation import invalid

VGPU_CONFIG = "nvidia.com/vgpu.config"
OPERANDS = "nvidia.com/gpu.deploy.operands"
WORKLOAD_OF = {mode: workload for workload, mode in WORKLOADS.items()}
# A change to one of these sections of the ClusterPolicy replaces a pod that takes the node's GPUs away as it goes.
_DRIVERS = {CONTAINER: ["driver"], PASSTHROUGH: ["vfioManager"], VGPU: ["vgpuManager", "vgpuDeviceManager"]}

Labels = dict[str, str | None]  # None removes one


class Move(NamedTuple):
    """A change that would take a node's GPUs from whoever has them."""

    node: Node
    before: str
    after: str
    prevented_by: str = ""  # the label that would keep the node as it is

    def __str__(self) -> str:
        return f"{self.node.name} would go from {self.before} to {self.after}"


def new_labels(snapshot: Snapshot, settings: Settings) -> dict[str, Labels]:
    """Return the labels to add, for each named node that lacks some."""
    nodes = {node.name: node for node in snapshot.nodes or []}
    if unknown := [name for name in settings.nodes if name not in nodes]:
        raise FindingsError(*(_unknown(name, list(nodes), settings.prefix) for name in unknown))
    wanted = {WORKLOAD: WORKLOAD_OF[settings.mode]}
    if settings.mode == VGPU and settings.vgpu_config:
        wanted[VGPU_CONFIG] = settings.vgpu_config
    changes = {}
    for name in settings.nodes:
        node = nodes[name]
        labels: Labels = {key: value for key, value in wanted.items() if node.labels.get(key) != value}
        afresh = VGPU_CONFIG in labels or mode_of(snapshot, node) != VGPU
        if labels and afresh and settings.mode == VGPU and VGPU_STATE in node.labels:
            labels[VGPU_STATE] = None  # it speaks of the old vGPUs, and would end the wait for the new ones
        if labels:
            changes[name] = labels
    return changes


def foreseen(snapshot: Snapshot, policy: Object | None, labels: dict[str, Labels]) -> Snapshot:
    def relabelled(node: Node) -> Node:
        merged = {**node.labels, **labels.get(node.name, {})}
        return replace(node, labels={key: value for key, value in merged.items() if value is not None})

    return replace(snapshot, policy=policy, nodes=[relabelled(node) for node in snapshot.nodes or []])


def mode_of(snapshot: Snapshot, node: Node) -> str | None:
    """Return the mode that the Operator sets the node up for, or None where it is not at work."""
    return None if node.labels.get(OPERANDS) == "false" else devices.operator_mode(snapshot, node)


def targets(snapshot: Snapshot, settings: Settings) -> list[Node]:
    """Return the nodes that the set-up is for."""
    if settings.nodes:
        return [node for node in snapshot.nodes or [] if node.name in settings.nodes]
    return [node for node in snapshot.nodes or [] if devices.has_gpu(node) and mode_of(snapshot, node) == settings.mode]


def moves(now: Snapshot, then: Snapshot) -> list[Move]:
    pairs = zip(now.nodes or [], then.nodes or [], strict=True)
    return [move for old, new in pairs if (move := _move(now, old, then, new))]


def objections(now: Snapshot, moving: list[Move], settings: Settings) -> list[Finding]:
    if moving and not now.holders_known:
        refusals = [unread.error for unread in now.unread if unread.resource == "pods"]
        return [finding("gpu-holders-unknown", CLUSTER, evidence=[*refusals, *map(str, moving)])]
    findings = [_in_use(move, held, settings) for move in moving if (held := _holders(now, move.node))]
    others = [move for move in moving if move.node.name not in settings.nodes and devices.has_gpu(move.node)]
    if others and settings.nodes and not findings:
        findings.append(finding("other-nodes-change", CLUSTER, evidence=map(str, others)))
    return findings


def _move(now: Snapshot, old: Node, then: Snapshot, new: Node) -> Move | None:
    before = mode_of(now, old)
    after = mode_of(then, new)
    if before != after:
        if not before:
            return Move(old, "no GPU Operator", f"{after} mode", f"{OPERANDS}=false")
        # Without sandbox workloads no label keeps a node in a VM mode.
        labels_count = dig(then.policy, "spec", "sandboxWorkloads", "enabled")
        return Move(old, f"{before} mode", f"{after} mode", f"{WORKLOAD}={WORKLOAD_OF[before]}" if labels_count else "")
    configs = [node.labels.get(VGPU_CONFIG, "default") for node in (old, new)]
    if after == VGPU and configs[0] != configs[1]:
        return Move(old, f"the vGPU configuration {configs[0]}", configs[1])
    for section in _DRIVERS.get(after or "", []):
        first, second = (_driver(snapshot, section) for snapshot in (now, then))
        if first != second:
            return Move(old, f"its present {section}" if first else f"no {section}", "another" if second else "none")
    return None


def _driver(snapshot: Snapshot, section: str) -> list[object]:
    sections = [dig(snapshot.policy, "spec", name, default={}) for name in (section, "daemonsets")]
    return sections if is_enabled(snapshot.policy or {}, section) else []


def _holders(snapshot: Snapshot, node: Node) -> list[str]:
    """By what pods have asked for, since a pod keeps its GPU after the node has stopped advertising it."""
    listed = {device.name for device in sources.known_devices(snapshot) if not device.name.startswith("amd.com/")}
    return [
        f"{holder.title} holds {amount} of {name}"
        for holder in node.holders
        for name, amount in holder.requests.items()
        if amount and (name in listed or name.startswith("nvidia.com/"))
        if sources.describe(snapshot, name).kind != NOT_A_GPU
    ]


def _in_use(move: Move, held: list[str], settings: Settings) -> Finding:
    node = move.node
    shared = "The Operator's configuration holds for every node. Stop these workloads, or"
    if node.name in settings.nodes:
        fix = Fix("Stop these workloads, or take the node out of gpu_nodes.")
    elif move.prevented_by:
        label = kubectl("label", "node", node.name, move.prevented_by, "--overwrite")
        fix = Fix(f"{shared} keep this node as it is:", [label])
    else:
        fix = Fix(f"{shared} do without that change.")
    return finding("gpus-in-use", node.subject, f"{move}, and its GPUs are in use. Nothing was changed.", held, fix)


def _unknown(name: str, names: list[str], prefix: str) -> Finding:
    hint = "".join(f" Did you mean {meant}?" for meant in difflib.get_close_matches(name, names, n=1))
    return invalid(f"{prefix}nodes", f"{prefix}nodes names {name}, and the cluster has no such node.{hint}")
