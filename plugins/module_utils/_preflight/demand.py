"""What the VM's launcher pod will ask of a node, worked out from the rendered VM."""

from __future__ import annotations

import math
from dataclasses import dataclass
from decimal import Decimal

from .._data import Object, dig
from .._quantity import GIB, MIB, quantity
from .snapshot import Amounts, Snapshot, pod_requests

KVM = "devices.kubevirt.io/kvm"
SCHEDULABLE = "kubevirt.io/schedulable"

# KubeVirt's own processes and the graphics device on x86, and 1Gi once for any VFIO device.
_FIXED_OVERHEAD = 228 * MIB + 32 * MIB + GIB
# The console log's sidecar.
_SIDECAR = {"cpu": Decimal("0.005"), "memory": Decimal(35_000_000)}


@dataclass(frozen=True)
class Demand:
    requests: Amounts
    limits: Amounts
    guest_memory: Decimal
    memory_request: Decimal  # the VM's own, before overhead
    node_selector: dict[str, str]
    affinity_terms: list[Object]
    tolerations: list[Object]


def demand_of(vm: Object, snapshot: Snapshot) -> Demand:
    spec = vm["spec"]["template"]["spec"]
    domain = spec["domain"]
    developer = snapshot.configured("developerConfiguration", default={})
    asked, limits = (
        {name: quantity(value) for name, value in dig(domain, "resources", key, default={}).items()}
        for key in ("requests", "limits")
    )
    vcpus = math.prod(dig(domain, "cpu", part) or 1 for part in ("cores", "sockets", "threads"))
    dedicated = dig(domain, "cpu", "dedicatedCpuPlacement", default=False)
    guest = quantity(dig(domain, "memory", "guest", default=0)) or asked.get("memory", Decimal(0))
    memory = asked.get("memory", guest * 100 / (developer.get("memoryOvercommit") or 100))

    overhead = _FIXED_OVERHEAD + 8 * MIB * vcpus + memory / 512 + (100 * MIB if dedicated else 0)
    overhead *= Decimal(snapshot.configured("additionalGuestMemoryOverheadRatio") or 1)
    shared_cpu = asked.get("cpu", Decimal(vcpus) / (developer.get("cpuAllocationRatio") or 10))
    requests = {
        "pods": Decimal(1),
        "cpu": (vcpus if dedicated else shared_cpu) + _SIDECAR["cpu"],
        "memory": math.ceil(overhead) + _SIDECAR["memory"],
    }
    page_size = dig(domain, "memory", "hugepages", "pageSize")
    if page_size:
        requests[f"hugepages-{page_size}"] = memory
    else:
        requests["memory"] += memory
    if not developer.get("useEmulation"):
        requests[KVM] = Decimal(1)
    for device in (*domain["devices"].get("gpus", []), *domain["devices"].get("hostDevices", [])):
        if "deviceName" in device:
            requests[device["deviceName"]] = requests.get(device["deviceName"], Decimal(0)) + 1

    selector = {SCHEDULABLE: "true", **developer.get("nodeSelectors", {}), **spec.get("nodeSelector", {})}
    if dedicated:
        recent = (snapshot.kubevirt_version or (1, 8)) >= (1, 8)
        selector["kubevirt.io/cpumanager" if recent else "cpumanager"] = "true"
    return Demand(requests, limits, guest, memory, selector, _affinity_terms(spec), spec.get("tolerations", []))


def demand_of_pod(spec: Object) -> Demand:
    """The same for a pod."""
    selector, tolerations = spec.get("nodeSelector", {}), spec.get("tolerations", [])
    limits = dig(spec["containers"][0], "resources", "limits", default={})
    amounts = {name: quantity(value) for name, value in limits.items()}
    return Demand(pod_requests(spec), amounts, Decimal(0), Decimal(0), selector, _affinity_terms(spec), tolerations)


def _affinity_terms(spec: Object) -> list[Object]:
    required = dig(spec, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    return list(dig(required, "nodeSelectorTerms", default=[]))
