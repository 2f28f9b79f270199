"""Checks of the NVIDIA GPU Operator, which is optional."""

from __future__ import annotations

import re
from dataclasses import replace

from .._common.modes import CONTAINER, PASSTHROUGH, VGPU, traits_of
from .._common.objects import Object, condition, dig, explanation, name_of
from .._devices import devices, patches
from .._devices.devices import WORKLOAD
from .._findings.finding import Finding, errors, finding, softened
from .._findings.fix import Fix, kubectl
from .._findings.log_patterns import signatures
from .._findings.log_patterns.layers.device_plugin import PATTERNS as DEVICE_PLUGIN
from .._findings.log_patterns.layers.driver_pod import DRIVER_POD_FIXES
from .._findings.log_patterns.layers.driver_pod import PATTERNS as DRIVER_POD
from .._findings.log_patterns.layers.nvlink_fabric import SERVICES as FABRIC_SERVICES
from .._findings.log_patterns.matching import Match
from .._findings.subject import Subject
from .._model.snapshot import Node, Snapshot
from . import dra, operands

_NODES_REPORTED = 5
_HOST_DRIVER = re.compile(r"driver is (?:already )?pre-installed on")
_FABRIC_MANAGER_IN_A_POD = (
    "The GPU Operator runs Fabric Manager in the node's driver pod. Its programs come with the image that the "
    "ClusterPolicy's driver names, its files are in that pod, and deleting the pod restarts it."
)
_SIGNATURES = {
    CONTAINER: signatures.ON_CONTAINER_NODES,
    PASSTHROUGH: signatures.ON_PASSTHROUGH_NODES,
    VGPU: signatures.ON_VGPU_NODES,
}


def check(snapshot: Snapshot, mode: str, selected: list[Node], offering: set[str]) -> list[Finding]:
    """Check the GPU Operator and its operands.

    `offering` names the nodes that offer a device for the mode. One healthy one is enough to run.
    """
    on_dra = [] if offering else [node for node in selected if dra.serves(snapshot, node)]
    if not on_dra:
        return _device_plugins(snapshot, mode, selected, offering)
    # Advice about device plugins would be wrong for those nodes, and may still help on the others.
    others = [node for node in selected if devices.has_gpu(node) and not dra.serves(snapshot, node)]
    cause = dra.why_nothing_is_offered(snapshot, mode, on_dra)
    return [*_device_plugins(snapshot, mode, others, offering), softened(cause)] if others else [cause]


def _device_plugins(snapshot: Snapshot, mode: str, selected: list[Node], offering: set[str]) -> list[Finding]:
    """Check the device plugin of the mode, and all that it depends on."""
    policy = snapshot.policy
    if not policy:
        return _plain_device_plugin(snapshot, selected, offering) if traits_of(mode).in_a_pod else []
    gpu_nodes = [node for node in selected if devices.has_gpu(node)]
    by_node = {
        node.name: _node(snapshot, policy, mode, node, node.name in offering)
        for node in gpu_nodes
        if devices.operator_mode(snapshot, node) == mode
    }
    findings = [item for found in list(filter(None, by_node.values()))[:_NODES_REPORTED] for item in found]
    if snapshot.nodes is None or any(not errors(by_node.get(name, [])) for name in offering):
        findings = [softened(item) for item in findings]
    elif not offering:
        findings += _why_nothing_is_offered(policy, mode, gpu_nodes)
    if not findings and dig(policy, "status", "state") == "notReady":
        evidence = [explanation(condition(policy, "Error", "True")) or "status.state: notReady"]
        findings.append(finding("operator-not-ready", _subject(policy), evidence=evidence))
    return findings


def _plain_device_plugin(snapshot: Snapshot, selected: list[Node], offering: set[str]) -> list[Finding]:
    findings = []
    for node in selected:
        pod = node.operands.get("device-plugin")
        if pod and node.name not in offering:
            known = _known_cause(snapshot, CONTAINER, node, [pod], blocked=True)
            findings.append(known or _unhealthy(snapshot, node, "device-plugin", pod))
    # A plugin that runs on every node fails on those without a GPU, and that is no fault.
    return [] if offering else findings[:_NODES_REPORTED]


def _why_nothing_is_offered(policy: Object, mode: str, gpu_nodes: list[Node]) -> list[Finding]:
    sandbox = policy["spec"].get("sandboxWorkloads", {})
    findings = _switches(policy, mode)
    if not gpu_nodes:
        evidence = [explanation(condition(policy, "Ready")), "no node has the label nvidia.com/gpu.present=true"]
        return [*findings, finding("gpu-nodes-unlabelled", _subject(policy), evidence=evidence)]
    if all(devices.labelled_mode(node, sandbox) != mode for node in gpu_nodes):
        # A container node is the likelier oversight, and an idle one the cheaper to change.
        node = min(
            gpu_nodes,
            key=lambda node: (WORKLOAD in node.labels, node.total("nvidia.com/gpu") - node.free("nvidia.com/gpu")),
        )
        default = f"not set, and the default is {sandbox.get('defaultWorkload', 'container')}"
        workload = traits_of(mode).operator_workload
        note = " The driver belongs in the guest." if traits_of(mode).in_a_vm else ""
        label = kubectl("label", "node", node.name, f"{WORKLOAD}={workload}", "--overwrite")
        findings.append(
            finding(
                "node-in-other-mode",
                node.subject,
                f"No GPU node is set up for {mode}: {node.name} is in {devices.labelled_mode(node, sandbox)} mode.",
                [f"{node.name}: {WORKLOAD} is {node.labels.get(WORKLOAD, default)}" for node in gpu_nodes],
                Fix(f"Label a node, which stops the GPU workloads on it.{note}", [label]),
            )
        )
    return findings


def _switches(policy: Object, mode: str) -> list[Finding]:
    spec = policy["spec"]
    # For containers, the host may bring its own driver and toolkit.
    sections = ["devicePlugin"] if traits_of(mode).in_a_pod else ["sandboxWorkloads", *operands.NEEDED[mode].values()]
    changes: Object = {s: {"enabled": True} for s in sections if s and not operands.is_enabled(policy, s)}
    evidence = [f"spec.{section}.enabled is not true" for section in changes]
    if traits_of(mode).in_a_vm and dig(spec, "sandboxWorkloads", "mode", default="kubevirt") != "kubevirt":
        changes.setdefault("sandboxWorkloads", {})["mode"] = "kubevirt"
        evidence.append(f"spec.sandboxWorkloads.mode is {spec['sandboxWorkloads']['mode']}")
    if not changes:
        return []
    image = (
        " vgpuManager also needs the image that you built from NVIDIA's vGPU software."
        if "vgpuManager" in changes
        else ""
    )
    command = patches.set_field("clusterpolicies.nvidia.com", policy, ("spec",), changes)
    fix = Fix(f"Change the ClusterPolicy, and the Helm values too, so that an upgrade keeps it.{image}", [command])
    meant = "containers" if traits_of(mode).in_a_pod else f"{mode} VMs"
    summary = f"The GPU Operator is not set up for {meant}: {evidence[0]}."
    return [finding("operator-misconfigured", _subject(policy), summary, evidence, fix)]


def _node(snapshot: Snapshot, policy: Object, mode: str, node: Node, offers: bool) -> list[Finding]:
    """The first thing that is wrong on a node. Later operands wait for earlier ones, and so only echo it."""
    needed = operands.needed_on(node, policy, mode)
    pods = {name: node.operands[name] for name in needed if name in node.operands}
    unready = {name: pod for name, pod in pods.items() if not operands.is_ready(pod)}
    # A ready pod's log matters only while the node offers nothing.
    suspects = list((unready if offers else pods).values())
    failing = [name for name, pod in unready.items() if operands.is_failing(pod)]
    if traits_of(mode).in_a_pod and failing:  # the later pods then lack the runtime, and say so
        suspects = suspects[: suspects.index(pods[failing[0]]) + 1]
    known = _known_cause(snapshot, mode, node, suspects, blocked=bool(unready) or not offers)
    if known:
        return [known]

    missing = [name for name in needed if name not in pods] if snapshot.holders_known else []
    state = node.labels.get(operands.VGPU_STATE, "success") if mode == VGPU else "success"
    if failing and not (state == "failed" and failing[0] != "vgpu-manager"):
        return [_unhealthy(snapshot, node, failing[0], pods[failing[0]])]
    if state != "success":
        wanted = node.labels.get("nvidia.com/vgpu.config", "default")
        manager = pods.get("vgpu-device-manager")
        evidence = [
            f"{operands.VGPU_STATE}={state}",
            *(operands.telling_lines(_log(snapshot, manager)) if manager else []),
        ]
        summary = f"The vGPU configuration {wanted} of {node.name} is {state}."
        return [finding("vgpu-config-failed", node.subject, summary, evidence, warning=offers and state != "failed")]
    if missing:
        found = [_missing(node, missing)]
    else:
        found = [_unhealthy(snapshot, node, name, pod) for name, pod in unready.items()][:1]
    return [softened(item) for item in found] if offers else found


def _known_cause(snapshot: Snapshot, mode: str, node: Node, pods: list[Object], blocked: bool) -> Finding | None:
    lines = [f"{name_of(pod)}: {line}" for pod in pods for line in (*_log(snapshot, pod), *operands.state_lines(pod))]
    known = signatures.recognise(_SIGNATURES[mode], lines)
    finding_id = known.finding_id if known else None
    evidence = [known.line] if known else []
    # Containers use the host's driver, and on a vGPU node it may be the vGPU Manager.
    if (
        blocked
        and traits_of(mode).passes_cards_through
        and finding_id != "iommu-off"
        and (signs := host_driver_signs(snapshot, node))
    ):
        return finding("host-driver-blocks-vfio", node.subject, evidence=evidence + signs)
    return _for_an_operand(known, node) if known else None


def _for_an_operand(known: Match, node: Node) -> Finding:
    """Return a message's finding. Its usual fix may be for a driver that no pod has installed."""
    pattern = known.pattern
    if pattern in FABRIC_SERVICES and pattern.fix:
        fix = Fix(f"{_FABRIC_MANAGER_IN_A_POD} {pattern.fix}")
        return replace(signatures.finding_of(known, node.subject), own_fix=fix)
    has_an_operands_fix = pattern.fix and pattern in (*DRIVER_POD, *DEVICE_PLUGIN)
    if known.finding_id in DRIVER_POD_FIXES and not has_an_operands_fix:
        summary = f"The GPU Operator cannot install its driver on {node.name}: {known.line}"
        return finding(known.finding_id, node.subject, summary, [known.line], DRIVER_POD_FIXES[known.finding_id])
    return signatures.finding_of(known, node.subject)


def host_driver_signs(snapshot: Snapshot, node: Node) -> list[str]:
    """Quote what shows that vfio-manager has found a driver on the host, and so will not bind the cards.

    It logs that, and labels the node. The Operator soon deletes that label from a passthrough node. A label on a node
    without vfio-manager is left from the node's time in container mode, and the driver may be gone since.
    """
    manager = node.operands.get("vfio-manager")
    if not manager:
        return []
    signs = [f"{name_of(manager)}: {line}" for line in _log(snapshot, manager) if _HOST_DRIVER.search(line)][:1]
    if operands.is_on_host(node, "driver"):
        signs.append("nvidia.com/gpu.deploy.driver=pre-installed")
    return signs


def _unhealthy(snapshot: Snapshot, node: Node, operand: str, pod: Object) -> Finding:
    states = operands.state_lines(pod)
    awaited = signatures.recognise(signatures.WAITING, _log(snapshot, pod)[-3:])
    if awaited and not operands.is_ready(pod) and not operands.is_failing(pod):
        return signatures.finding_of(awaited, node.subject, [f"{name_of(pod)}: {state}" for state in states])
    lines = operands.telling_lines(_log(snapshot, pod))
    where = [name_of(pod), "-n", pod["metadata"]["namespace"]]
    if lines:
        container = operands.telling_container(pod).get("name")
        which = ["-c", container] if container else ["--all-containers"]
        command = kubectl("logs", *where, *which)
    else:
        command = kubectl("describe", "pod", *where)
    whose = "The GPU Operator's" if snapshot.policy else "NVIDIA's"
    how = "offers no GPU" if operands.is_ready(pod) else "is not ready"
    summary = f"{whose} {operand} on {node.name} {how}: {(lines or states[:1])[-1]}"
    return finding(
        "operand-unhealthy", node.subject, summary, states + lines, Fix("This shows its reason in full:", [command])
    )


def _missing(node: Node, missing: list[str]) -> Finding:
    labels = [f"nvidia.com/gpu.deploy.{name}" for name in ("operands", *missing)]
    evidence = [f"no pod of {name} is on the node" for name in missing]
    evidence += [f"{label}={node.labels[label]}" for label in labels if label in node.labels]
    evidence += [f"taint {taint['key']}:{taint['effect']}" for taint in node.taints]
    off = [f"{label}=true" for label in labels if node.labels.get(label) == "false"]
    fix = Fix("A label keeps it away:", [kubectl("label", "node", node.name, *off, "--overwrite")]) if off else None
    return finding(
        "operand-missing", node.subject, f"The GPU Operator's {missing[0]} is not on {node.name}.", evidence, fix
    )


def _log(snapshot: Snapshot, pod: Object) -> list[str]:
    return signatures.without_harmless(snapshot.operand_logs.get(name_of(pod), []))


def _subject(policy: Object) -> Subject:
    return Subject("clusterpolicy", name_of(policy))
