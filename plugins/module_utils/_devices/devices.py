"""The cluster's GPU resources: what each one is, and how much of it there is."""

from __future__ import annotations

import re
from dataclasses import dataclass

from .._common.modes import CONTAINER, PASSTHROUGH, VGPU
from .._common.objects import Object
from .._model.result_types import InventoryRow
from .._model.snapshot import Node, Snapshot

NOT_A_GPU = "other"

PCI_LIST = "pciHostDevices"
MDEV_LIST = "mediatedDevices"
WORKLOAD = "nvidia.com/gpu.workload.config"
WORKLOADS = {"container": CONTAINER, "vm-passthrough": PASSTHROUGH, "vm-vgpu": VGPU}

_GPU_VENDORS = ("10de:", "1002:")
_GPU_PREFIXES = ("nvidia.com/", "amd.com/gpu")
_CONTAINER_NAME = re.compile(r"(nvidia|amd)\.com/(gpu(\.shared)?|mig-.*)")
_OTHER_FUNCTION = re.compile(
    r"AUDIO|NVSWITCH|NVLINK|BRIDGE|USB|UCSI|CONNECTX|BLUEFIELD|MLNX|SRIOV|RDMA|HOSTDEV", re.IGNORECASE
)
_NVSWITCH_IDS = {"10de:1ac2", "10de:1af1", "10de:22a3"}
_VGPU_PROFILE = re.compile(r"[-_]\d+[ABCQ](?:ME)?$|/GRID_", re.IGNORECASE)
_NFD_NVIDIA = re.compile(r"feature\.node\.kubernetes\.io/pci-(?:030[02]_)?10de(?:_[0-9a-f]{4})?\.present")


@dataclass(frozen=True)
class Device:
    name: str
    kind: str
    listed_in: str | None  # which of KubeVirt's allow-lists has it
    entry: Object
    nodes: list[Node]  # those that offer at least one

    @property
    def external(self) -> bool:
        """Whether another plugin than KubeVirt's own advertises it."""
        return not self.listed_in or bool(self.entry.get("externalResourceProvider"))


def known_devices(snapshot: Snapshot) -> list[Device]:
    names = {name for node in snapshot.nodes or [] for name in node.allocatable if name.startswith(_GPU_PREFIXES)}
    for list_name, entry in allow_list(snapshot):
        if list_name == MDEV_LIST or _selector(entry).startswith(_GPU_VENDORS):
            names.add(entry["resourceName"])
    return [describe(snapshot, name) for name in sorted(names)]


def describe(snapshot: Snapshot, name: str) -> Device:
    listed_in, entry = next((pair for pair in allow_list(snapshot) if pair[1]["resourceName"] == name), (None, {}))
    nodes = [node for node in snapshot.nodes or [] if node.total(name) > 0]
    external = not listed_in or entry.get("externalResourceProvider")
    if _CONTAINER_NAME.fullmatch(name) and (external or (nodes and all(map(runs_container_plugin, nodes)))):
        kind = CONTAINER
    elif (
        _OTHER_FUNCTION.search(name) or {_selector(entry), name.lower().replace("nvidia.com/", "10de:")} & _NVSWITCH_IDS
    ):
        kind = NOT_A_GPU
    elif listed_in == MDEV_LIST or looks_like_vgpu(name) or modes_of(snapshot, nodes) == {VGPU}:
        kind = VGPU
    else:
        kind = PASSTHROUGH
    return Device(name, kind, listed_in, entry, nodes)


def allow_list(snapshot: Snapshot) -> list[tuple[str, Object]]:
    lists = snapshot.configured("permittedHostDevices", default={})
    return [(list_name, entry) for list_name in (PCI_LIST, MDEV_LIST, "usb") for entry in lists.get(list_name) or []]


def is_permitted(snapshot: Snapshot, device: Device) -> bool:
    # With no allow-list at all KubeVirt makes no check. An empty one permits nothing.
    return bool(device.listed_in) or snapshot.configured("permittedHostDevices") is None


def looks_like_vgpu(name: str) -> bool:
    return bool(_VGPU_PROFILE.search(name))


def operator_mode(snapshot: Snapshot, node: Node) -> str | None:
    """What the GPU Operator sets the node up for, where there is one."""
    if not snapshot.policy:
        return None
    sandbox = snapshot.policy["spec"].get("sandboxWorkloads", {})
    return labelled_mode(node, sandbox) if sandbox.get("enabled") else CONTAINER


def labelled_mode(node: Node, sandbox: Object) -> str:
    return WORKLOADS.get(node.labels.get(WORKLOAD, "")) or WORKLOADS.get(sandbox.get("defaultWorkload", ""), CONTAINER)


def modes_of(snapshot: Snapshot, nodes: list[Node]) -> set[str | None]:
    return {operator_mode(snapshot, node) for node in nodes}


def runs_container_plugin(node: Node) -> bool:
    return "device-plugin" in node.operands or node.labels.get("nvidia.com/gpu.deploy.device-plugin") == "true"


def has_gpu(node: Node) -> bool:
    return (
        node.labels.get("nvidia.com/gpu.present") == "true"
        or WORKLOAD in node.labels
        or any(_NFD_NVIDIA.fullmatch(label) for label in node.labels)
        or any(name.startswith(_GPU_PREFIXES) and not _OTHER_FUNCTION.search(name) for name in node.allocatable)
    )


def inventory(snapshot: Snapshot, devices: list[Device]) -> list[InventoryRow]:
    rows: list[InventoryRow] = [
        {
            "node": node.name,
            "mode": device.kind,
            "resource": device.name,
            "free": max(0, int(node.free(device.name))) if snapshot.holders_known else None,
            "total": int(node.total(device.name)),
            "permitted": is_permitted(snapshot, device),
            # Device plugins skip a card that has no IOMMU group. Nothing else in the API is proof.
            "iommu": "on" if device.kind == PASSTHROUGH else "unknown",
        }
        for device in devices
        if device.kind != NOT_A_GPU
        for node in device.nodes
    ]
    return sorted(rows, key=lambda row: (row["node"], row["resource"]))


def _selector(entry: Object) -> str:
    return str(entry.get("pciVendorSelector", "")).lower()
