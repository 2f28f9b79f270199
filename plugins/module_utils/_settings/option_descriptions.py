"""The descriptions of the options that mean something of their own in one module."""

from __future__ import annotations

from .schema import TIMED_DURATION

_DURATION = (
    "Seconds of load in a cycle. With 0, the default, the load never stops. "
    f"A run with `gpu_restarts` is always timed, and defaults to {TIMED_DURATION}."
)
_TIMED = f"Seconds of load in a cycle. It cannot be 0, and defaults to {TIMED_DURATION}."
_SWITCHES = "`nvidia.com/GH100_H100_NVSWITCH=4`"
_STORED_THRESHOLDS = (
    "The limits beyond which a reading is a fault. They are stored with the run, for later collections."
)
_OF_A_LAUNCH = {
    "duration": _DURATION,
    "nvswitches": "Give the VM its node's NVSwitches, so that NVLink is tested. The VM must take all of the node's "
    f"GPUs. Name their resource and its count, as in {_SWITCHES}, and not `true`. "
    "M(gpuproof.core.gpu_preflight) returns that value.",
    "thresholds": _STORED_THRESHOLDS,
}
_OF_AN_IMAGE = {"nvswitches": "With `true`, install Fabric Manager, for VMs that get their node's NVSwitches."}

DESCRIPTIONS: dict[str, dict[str, str]] = {
    "gpu_preflight": {
        "duration": _DURATION,
        "nodes": "The nodes to choose from, as a list or joined by commas. The first that can take the run is chosen.",
        "nvswitches": "With `true`, find the NVSwitches to give the VM, so that NVLink is tested. The VM must take all "
        f"of the node's GPUs. You may also name them, as in {_SWITCHES}.",
    },
    "kubevirt_gpu_vm": _OF_A_LAUNCH,
    "gpu_launch": _OF_A_LAUNCH,
    "gpu_collect": {"thresholds": "The limits beyond which a reading is a fault. Each overrides the run's stored one."},
    "gpu_fleet": {
        "count": "Only 1 is accepted. A fleet counts each node's GPUs itself, as `gpu_fleet_per` says.",
        "duration": _TIMED,
        "nodes": "The nodes to test, as a list or joined by commas. "
        "By default every node that `gpu_node_selector` matches, or else every GPU node.",
        "nvswitches": "With `true`, give each VM its node's NVSwitches, so that NVLink is tested. The VM must take all "
        f"of the node's GPUs. The switches are found, or you name them, as in {_SWITCHES}.",
        "restarts": "Only 0 is accepted. A fleet's VMs hold their cards until the node is done.",
        "thresholds": _STORED_THRESHOLDS,
    },
    "gpu_host": {
        "allow_mig": "Let MIG instances pass in place of whole cards.",
        "count": "The number of GPUs that the host must have at least. Every GPU is tested.",
        "duration": _TIMED,
        "tool": "The program that makes the load. `builtin` needs only the driver.",
    },
    "gpu_setup": {
        "nodes": "The nodes to label for `gpu_mode`, as a list or joined by commas.",
        "nvswitches": "With `true`, make the nodes' NVSwitches available to VMs, so that NVLink can be tested. "
        f"You may also name them, as in {_SWITCHES}.",
    },
    "gpu_golden_image": {
        **_OF_AN_IMAGE,
        "tool": "The load tool to install. `builtin` needs only the driver. "
        "It is the default of a guest that has no gpu-burn and no package of it.",
    },
    "gpu_prepare": {**_OF_AN_IMAGE, "mode": "What the image's VMs will get: whole cards or vGPUs."},
}
