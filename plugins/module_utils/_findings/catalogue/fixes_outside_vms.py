"""The fixes that are different for a pod or a host, by finding. A finding's own fix comes before them."""

from __future__ import annotations

from ..._common.terms import OF_A_HOST, OF_A_POD

FIXES = {
    OF_A_POD: {
        "tool-missing": "Use -e gpu_tool=builtin, which needs only Python, or an image that has the tool on its PATH.",
        "log-unread": "A pod may not read the kernel log, so Xids were not seen. Look for them in the node's dmesg.",
        "guest-never-reported": "Read console.log in the run's folder. If it is only slow, raise gpu_timeouts.boot.",
        "console-unreadable": "Check that kubectl logs works for the pod.",
        "guest-went-silent": "Read the end of console.log in the run's folder, and the node's dmesg.",
        "driver-unsuitable": "Give the node a driver that supports the card: branch 580 with the proprietary module "
        "for Volta, Pascal and Maxwell, and the open module for Blackwell. With the GPU Operator, set driver.version "
        "and driver.kernelModuleType in the ClusterPolicy.",
        "driver-build-failed": "Give the node a driver that supports its kernel. With the GPU Operator, set "
        "driver.version in the ClusterPolicy.",
        "secure-boot-refused-driver": "Turn Secure Boot off in the node's firmware, or use signed modules. With the "
        "GPU Operator, set driver.usePrecompiled in the ClusterPolicy for those.",
        "driver-version-mismatch": "Reboot the node after a driver upgrade, and use an image with no driver in it.",
        "driver-not-working": "Run nvidia-smi on the node. If it works there, restart the device plugin and run again.",
        "fabric-not-ready": "Start Fabric Manager on the node, at the driver's version. The GPU Operator runs it in "
        "the node's driver pod, whose log says why it is not running.",
        "nvlink-off": "To test NVLink, take NVreg_NvLinkDisable out of the node's module options, and reboot it.",
        "nvlink-missing": "Check that Fabric Manager runs on the node, whose driver must not have NVreg_NvLinkDisable.",
    },
    OF_A_HOST: {
        "tool-missing": "Use -e gpu_tool=builtin, which needs only the driver, or put the tool on the host's PATH.",
        "log-unread": "Run with --become, so that the agent can read the kernel log and see Xids.",
        "driver-missing": "Install the NVIDIA driver on the host; gpuproof installs nothing there. A card that is "
        "bound to vfio-pci must be given back to it first.",
        "gpu-missing-in-guest": "Check with lspci -d 10de: that the host has its cards, and gpu_count against that.",
        "driver-unsuitable": "Install a driver that supports the card: branch 580 with the proprietary module for "
        "Volta, Pascal and Maxwell, and the open module for Blackwell.",
        "driver-build-failed": "Install a driver that supports the host's kernel, or boot an older kernel.",
        "secure-boot-refused-driver": "Turn Secure Boot off in the host's firmware, or use signed modules.",
        "driver-version-mismatch": "Reboot the host after a driver upgrade, or install one driver version throughout.",
        "driver-not-working": "Check that the cards are bound to nvidia and not to vfio-pci (lspci -nnk -d 10de:), "
        "and that the module was built for the running kernel (dkms status).",
        "guest-went-silent": "Read the end of console.log in the run's folder, and the host's dmesg.",
        "tool-crashed": "Read its messages in journal.log in the run's folder, and the host's dmesg. If it ran out of "
        "memory, lower gpu_memory_percent.",
        "pinned-memory-refused": "Free some of the host's memory, and check the login's limit on locked memory.",
        "setup-failed": "Read journal.log in the run's folder, which has the failed step's output.",
        "evidence-incomplete": "Read console.log in the run's folder, and run again.",
        "run-interrupted": "Run it again. The load on a host stops with its playbook, and leaves nothing to collect.",
        "agent-error": "Run again. If it stays, report the evidence to the maintainers.",
        "vgpu-unlicensed": "Give nvidia-gridd on this machine its client token, or set gpu_allow_unlicensed.",
        "cuda-not-licensed": "Give nvidia-gridd on this machine its client token, and let it reach the licence server.",
        "fabric-not-ready": "Install Fabric Manager at the driver's version: systemctl start nvidia-fabricmanager",
        "nvlink-off": "To test NVLink, take NVreg_NvLinkDisable out of the host's module options, and reboot it.",
        "nvlink-missing": "Check that Fabric Manager runs on the host, whose driver must not have NVreg_NvLinkDisable.",
    },
}
