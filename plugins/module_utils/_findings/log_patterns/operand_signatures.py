"""Recognise what the GPU Operator's pods write to their logs. See signatures.py."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .signatures import NO_IOMMU, Signatures

_IOMMU: Signatures = [
    ("iommu-off", NO_IOMMU),
    # The kernel refuses to bind vfio-pci to a device that has no IOMMU group.
    ("iommu-off", r"^(?!.*(?:vgpu|sriov)).*write error: Invalid argument|vfio-pci\S*.*(?:invalid argument|error -22)"),
]
_VFIO: Signatures = [
    ("host-driver-blocks-vfio", r"not bound to .?vfio-pci.*driver: .?(?:nvidia|nouveau|nova)"),
    ("vfio-not-bound", r"not bound to .?vfio-pci|modprobe.*vfio.pci"),
]
_MDEV: Signatures = [
    ("vgpu-without-mdev", r"no parent devices? found|(?:/sys/bus/mdev|mdev_bus|mdev_supported_types).*no such file"),
]

# A pod that both modes need outlives a change of mode, and so does its log. Each mode knows only its own faults.
ON_PASSTHROUGH_NODES: Signatures = [*_IOMMU, *_VFIO]
ON_VGPU_NODES: Signatures = [*_IOMMU, *_MDEV]
# For a log whose node is unknown.
OPERANDS: Signatures = [*_IOMMU, *_VFIO, *_MDEV]

# The sandbox device plugin logs these on healthy nodes. It looks for vGPUs on every node, names a card that it does
# not know by its id, and watches vGPUs without NVML if it has none.
_HARMLESS = re.compile(
    r"Error accessing file path \W*/sys/bus/mdev/devices\W*: lstat "
    r"|Could not find (?:device name for device id|NVIDIA device with id)"
    r"|healthCheck\(\S*\): Failed to initialize NVML"
)


def without_harmless(lines: Iterable[str]) -> list[str]:
    """Drop the lines that read like faults, and that healthy nodes log too."""
    return [line for line in lines if not _HARMLESS.search(line)]
