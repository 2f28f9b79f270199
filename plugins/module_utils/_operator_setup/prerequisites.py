"""What must hold before anything is changed, or the set-up could not end well."""

from __future__ import annotations

from .._common.modes import VGPU
from .._common.objects import Object, dig, name_of
from .._devices import devices, patches
from .._findings.finding import Finding, FindingsError, finding
from .._findings.fix import Fix, kubectl
from .._findings.subject import CLUSTER, Subject
from .._model.snapshot import Snapshot
from .._preflight import dra, operands
from .._settings.schema import Settings
from .._settings.validation import invalid
from . import nodes, permits

_FOR_VGPU = ("vgpu_manager_image", "vgpu_manager_pull_secret", "vgpu_config")
# Without the others nothing can work. A host can bind its cards itself, and KubeVirt can advertise them.
_OPTIONAL = ("vfioManager", "vgpuDeviceManager", "sandboxDevicePlugin")


def check_settings(settings: Settings) -> None:
    prefix = settings.prefix
    stray = [prefix + name for name in _FOR_VGPU if getattr(settings, name) and settings.mode != VGPU]
    problems = [invalid(name, f"{name} needs {prefix}mode=vgpu.") for name in stray]
    if settings.vgpu_config and not settings.nodes:
        summary = f"{prefix}vgpu_config is for the nodes in {prefix}nodes, which is empty."
        problems.append(invalid(f"{prefix}vgpu_config", summary))
    if settings.vgpu_manager_image and settings.host_driver:
        summary = (
            f"{prefix}host_driver says that the nodes have the vGPU Manager, "
            f"and {prefix}vgpu_manager_image installs one."
        )
        problems.append(invalid(f"{prefix}host_driver", summary))
    if problems:
        raise FindingsError(*problems)


def check_not_for_dra(gpu_clusters: list[Object], policies: list[Object], mode: str) -> None:
    """Stop at an Operator that is installed for DRA. A GPUCluster that is beside a ClusterPolicy does nothing."""
    if gpu_clusters and not policies:
        evidence = ["there is a GPUCluster, which the Operator does not run beside a ClusterPolicy"]
        raise FindingsError(_left_to_dra(Subject("gpucluster", name_of(gpu_clusters[0])), evidence, mode))


def check_not_all_on_dra(now: Snapshot, settings: Settings) -> None:
    """Stop if the DRA driver has all the GPUs that the set-up is for. It would only add a second way to them."""
    named = [node for node in now.nodes or [] if node.name in settings.nodes]
    concerned = named or [node for node in now.nodes or [] if devices.has_gpu(node) or dra.serves(now, node)]
    if concerned and len(named) == len(set(settings.nodes)) and all(dra.serves(now, node) for node in concerned):
        raise FindingsError(_left_to_dra(CLUSTER, dra.served_evidence(concerned), settings.mode))


def _left_to_dra(subject: Subject, evidence: list[str], mode: str) -> Finding:
    if mode == VGPU:
        summary = "The GPUs are handed out through DRA, which has no vGPUs. Nothing was changed."
        return finding("dra-unsupported", subject, summary, evidence)
    return finding("dra-needs-no-setup", subject, evidence=evidence)


def check(then: Snapshot, settings: Settings, through_helm: bool) -> list[Finding]:
    """Return what stands in the way of the set-up. `then` is the cluster as the set-up would leave it."""
    # Without a ClusterPolicy no node has a mode, and so none is a target.
    concerned = nodes.targets(then, settings) if then.policy else then.nodes or []
    if on_dra := [node for node in concerned if dra.serves(then, node)]:
        summary = "The set-up would add a device plugin to nodes whose GPUs are handed out through DRA."
        fix = "Those nodes need no set-up. Install the GPU Operator by hand if it is to serve only the others."
        return [finding("dra-unsupported", CLUSTER, summary, dra.served_evidence(on_dra), fix)]
    if settings.traits.in_a_vm and not then.kubevirts:
        return [finding("kubevirt-missing", CLUSTER, evidence=["no namespace has a KubeVirt resource"])]
    if not then.policy:
        fix = "Create one where the Operator is managed, and run the set-up again."
        return [
            finding(
                "operator-misconfigured", Subject("gpu-operator"), "The GPU Operator has no ClusterPolicy.", fix=fix
            )
        ]
    findings = _nodes(then, then.policy, settings)
    if settings.traits.in_a_pod:
        return findings + _kind(then, then.policy, settings, through_helm)
    findings += _switches(then.policy, settings, through_helm)
    return findings + (permits.sparing_vgpus(then).findings if settings.mode == VGPU else [])


def _nodes(then: Snapshot, policy: Object, settings: Settings) -> list[Finding]:
    sandbox = policy["spec"].get("sandboxWorkloads", {})
    # Before the first install nothing may have labelled the GPU nodes yet.
    gpu_nodes = [node for node in then.nodes or [] if devices.has_gpu(node)]
    labels_count = settings.traits.in_a_vm or sandbox.get("enabled")
    modes = {devices.labelled_mode(node, sandbox) for node in gpu_nodes or then.nodes or []}
    if labels_count and settings.mode not in modes:
        hint = f" These have GPUs: {', '.join(node.name for node in gpu_nodes)}" if gpu_nodes else ""
        name = f"{settings.prefix}nodes"
        return [invalid(name, f"No node is labelled for {settings.mode}, and {name} names none.{hint}")]
    return [
        finding(
            "operand-missing",
            node.subject,
            f"The label {nodes.OPERANDS}=false keeps the GPU Operator off {node.name}.",
            fix=Fix(
                "Take the node out of gpu_nodes or, once its GPUs are idle, remove the label:",
                [kubectl("label", "node", node.name, f"{nodes.OPERANDS}-")],
            ),
        )
        for node in nodes.targets(then, settings)
        if nodes.mode_of(then, node) is None
    ]


def _kind(then: Snapshot, policy: Object, settings: Settings, through_helm: bool) -> list[Finding]:
    if not operands.is_enabled(policy, "driver") or not any(node.in_kind for node in nodes.targets(then, settings)):
        return []
    summary = "The GPU Operator is to install a driver, but a kind node can only use its host's."
    fix = "Add -e gpu_host_driver=true." if through_helm else "Set driver.enabled=false where the Operator is managed."
    return [finding("operator-misconfigured", Subject("clusterpolicy", name_of(policy)), summary, fix=fix)]


def _switches(policy: Object, settings: Settings, through_helm: bool) -> list[Finding]:
    spec = policy["spec"]
    subject = Subject("clusterpolicy", name_of(policy))
    kind = dig(spec, "sandboxWorkloads", "mode", default="kubevirt")
    if kind != "kubevirt":
        summary = f"The GPU Operator's sandbox workloads are for {kind}, on every node, and not for KubeVirt."
        fix = Fix(
            f"Once no {kind} workload needs a GPU, set sandboxWorkloads.mode to kubevirt where the Operator is managed."
        )
        return [finding("operator-misconfigured", subject, summary, fix=fix)]
    findings = []
    for section in ("sandboxWorkloads", *filter(None, operands.NEEDED[settings.mode].values())):
        if operands.is_enabled(policy, section) or (section == "vgpuManager" and settings.host_driver):
            continue
        command = patches.set_field("clusterpolicies.nvidia.com", policy, ("spec", section, "enabled"), True)
        if section == "vgpuManager":
            source = "Name the image in gpu_vgpu_manager_image" if through_helm else "Enable it, with its image"
            fix = Fix(f"{source}, or set gpu_host_driver=true if the nodes have it. docs/setup.md tells of the image.")
        elif section in _OPTIONAL:
            where = "in gpu_operator_values" if through_helm else "where the Operator is managed"
            fix = Fix(f"Unless something else does its work, turn it on {where}.")
        else:
            cause = "Unless gpu_operator_values turns it off, it was edited by hand. " if through_helm else ""
            fix = Fix(f"{cause}Turn it on, which puts every node into the mode that its label names:", [command])
        summary = f"The ClusterPolicy's {section} is off, and {settings.mode} VMs use it."
        findings.append(finding("operator-misconfigured", subject, summary, fix=fix, warning=section in _OPTIONAL))
    return findings
