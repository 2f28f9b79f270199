"""Recognise what the GPU Operator's pods write to their logs. See signatures.py."""

from __future__ import annotations

from .signatures import NO_IOMMU, Signatures

OPERANDS: Signatures = [
    ("iommu-off", NO_IOMMU),
    # The kernel refuses to bind vfio-pci to a device that has no IOMMU group.
    ("iommu-off", r"^(?!.*(?:vgpu|sriov)).*write error: Invalid argument|vfio-pci\S*.*(?:invalid argument|error -22)"),
    ("host-driver-blocks-vfio", r"not bound to .?vfio-pci.*driver: .?(?:nvidia|nouveau|nova)"),
    ("vfio-not-bound", r"not bound to .?vfio-pci|modprobe.*vfio.pci"),
    ("vgpu-without-mdev", r"no parent devices? found|(?:/sys/bus/mdev|mdev_bus|mdev_supported_types).*no such file"),
]
