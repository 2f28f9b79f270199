"""What keeps a pod from its GPUs, as changes to the scenario `containers`."""

from tests.changes import both, crashing, on, operand

GPU = "nvidia.com/gpu"
NO_HANDLER = 'Failed to create pod sandbox: failed to get sandbox runtime: no runtime for "nvidia" is configured'
NO_CDI_DEVICE = "failed to inject CDI devices: unresolvable CDI devices management.nvidia.com/gpu=0"
OTHER_FABRIC_MANAGER = (
    "fabric manager NVIDIA GPU driver interface version 570.86.15 don't match with driver version 580.95.05."
)
KIND = on("gpu-1", provider="kind://docker/kind/kind-worker")


def policy(**spec):
    return {"operator": {"spec": spec}}


# Changes to the scenario, settings, the finding, what it must quote, and part of its fix.
PREFLIGHT = {
    "kind without NVIDIA's runtime": (
        both(
            KIND,
            policy(driver={"enabled": False}, toolkit={"enabled": False}),
            operand("gpu-1", "device-plugin", reason="ContainerCreating", event=["FailedCreatePodSandBox", NO_HANDLER]),
        ),
        {},
        ("runtime-handler-missing", 'no runtime for "nvidia"', "toolkit enabled"),
    ),
    "a driver pod whose Fabric Manager is of another version": (
        crashing("gpu-1", "driver", OTHER_FABRIC_MANAGER),
        {},
        ("fabric-not-ready", "570.86.15", "deleting the pod restarts it. Install Fabric Manager at exactly"),
    ),
    "a driver pod that cannot unload nouveau": (
        crashing("gpu-1", "driver", "failed to unload nouveau driver"),
        {},
        ("driver-blocked", "cannot install its driver on gpu-1", "Blacklist nouveau on the node"),
    ),
    "a device plugin that is newer than the driver": (
        crashing("gpu-1", "device-plugin", "nvidia-device-plugin: undefined symbol: nvmlEventSetWait_v2"),
        {},
        ("driver-unsuitable", "driver is too old", "Upgrade the node's driver"),
    ),
    "kind with the Operator's own driver": (
        both(KIND, crashing("gpu-1", "driver", "Could not resolve Linux kernel version")),
        {},
        ("operator-misconfigured", "kind://", '"driver": {"enabled": false}'),
    ),
    "an operand's CDI device is unresolvable": (
        operand("gpu-1", "device-plugin", reason="RunContainerError", message=NO_CDI_DEVICE),
        {},
        ("cdi-device-unresolvable", "management.nvidia.com/gpu=0", "nvidia-ctk cdi generate"),
    ),
    "the driver's pod crashes": (
        crashing("gpu-1", "driver", "ERROR: Unable to load the kernel module"),
        {},
        ("operand-unhealthy", "Unable to load the kernel module", "kubectl logs nvidia-driver-daemonset"),
    ),
    "no such RuntimeClass": (
        {},
        {"runtime_class": "nvida"},
        ("runtime-class-missing", "nvidia", "kubectl get runtimeclass"),
    ),
    "a RuntimeClass without its handler": (
        on("gpu-1", runtime_handlers=["", "runc"]),
        {"runtime_class": "nvidia"},
        ("runtime-handler-missing", "gpu-1 has: runc", "nvidia-ctk runtime configure"),
    ),
    "a taint": (
        on("gpu-1", taints=[{"key": "team", "effect": "NoSchedule"}]),
        {},
        ("no-suitable-node", "can take the pod", "gpu_tolerations"),
    ),
    "busy": (
        {"holders": {"training": {"node": "gpu-1", "requests": {GPU: 2}}}},
        {},
        ("gpus-busy", "the pod needs 1 of nvidia.com/gpu", "gpu_capacity_timeout"),
    ),
    "no device plugin": ({"operator": None}, {}, ("device-not-advertised", "No node offers", "gpu_setup.yml")),
    "whole GPUs and MIG": (
        on("gpu-1", resources={"nvidia.com/mig-1g.5gb": 7}),
        {},
        ("device-ambiguous", "mig-1g.5gb", "gpu_device_name"),
    ),
    "two MIG instances": (
        on("gpu-1", resources={"nvidia.com/mig-1g.5gb": 7}),
        {"device_name": "nvidia.com/mig-1g.5gb", "count": 2},
        ("combination-unsupported", "Two MIG instances", "gpu_count=1"),
    ),
    "two time slices": (
        on("gpu-1", labels={"nvidia.com/gpu.replicas": "4"}),
        {"count": 2},
        ("combination-unsupported", "Two time slices", "gpu_count=1"),
    ),
    "an ephemeral check under MIG's single strategy": (
        on("gpu-1", labels={"nvidia.com/gpu.product": "A100-SXM4-40GB-MIG-1g.5gb"}),
        {"ephemeral_check": True},
        ("combination-unsupported", "not MIG instances", "gpu_ephemeral_check"),
    ),
    "gpu-burn without an image": ({}, {"tool": "gpu-burn"}, ("combination-unsupported", "no gpu-burn", "builtin")),
}
