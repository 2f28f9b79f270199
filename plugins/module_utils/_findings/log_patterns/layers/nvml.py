"""What nvidia-smi and other users of NVML say."""

from __future__ import annotations

from ..pattern import Layer, Pattern

_SOURCE = "nvml.h; the texts in libnvidia-ml and nvidia-smi of drivers 470 and 550"
UNKNOWN_ERROR_FIX = (
    "Look for Xids in that machine's dmesg, and reboot it. After Xid 119 or 120, which come from the GSP firmware, "
    "update the driver, or load the proprietary module with NVreg_EnableGpuFirmware=0."
)

PATTERNS = [
    Pattern("driver-version-mismatch", _SOURCE + "; nvidia-ml-py", """
        {Failed to initialize NVML: Driver/}library version mismatch
        ERROR_LIB_RM_VERSION_MISMATCH
        NVMLError_LibRmVersionMismatch
        RM has detected an NVML/RM version mismatch
        Mismatch in versions between nvidia-smi and NVML
        Mismatch in expected NVML version
        """),
    Pattern("gpu-power-missing", _SOURCE, """
        {Unable to communicate with GPU because }it is insufficiently powered
        {Unable to determine the device handle for GPU 0000:3B:00.0}: Insufficient External Power
        ERROR_INSUFFICIENT_POWER
        """),
    Pattern("gpu-interrupts-failed", _SOURCE, """
        {The NVIDIA kernel module }detected an issue with GPU interrupts
        {Failed to initialize NVML}: Interrupt Request Issue
        ERROR_IRQ_ISSUE
        """),
    Pattern("gpu-lost", _SOURCE, """
        {Unable to determine the device handle for GPU 0000:3B:00.0: }GPU is lost
        Unable to determine the device handle for {GPU0: 0000:3B:00.0: }Unknown Error
        ERROR_GPU_IS_LOST
        NVMLError_GpuIsLost
        {Failed to initialize NVML: }GPU requires reset
        NVML_ERROR_RESET_REQUIRED
        """, unless=("[gpu requires reset]", "[gpu is lost]")),
    Pattern("gpu-reset-failed", _SOURCE, """
        {1 device }did not complete reset successfully, and may be in an unstable state
        """, "Power-cycle the host. If the GPU then fails to start, read the NVRM lines in dmesg."),
    Pattern("inforom-corrupted", _SOURCE, """
        {WARNING: }infoROM is corrupted {at gpu 0000:0B:00.0}
        {Failed to initialize NVML}: Corrupted infoROM
        ERROR_CORRUPTED_INFOROM
        """),
    Pattern("cuda-not-permitted", _SOURCE, """
        {Failed to initialize }NVML: Insufficient Permissions
        Unable to determine the device handle for {GPU 0000:3B:00.0: }Insufficient Permissions
        Unable to communicate with GPU {0000:3B:00.0}. Check permissions
        GPU access blocked by the operating system
        NVML_ERROR_OPERATING_SYSTEM
        """,
        "Check the owner and mode of /dev/nvidia*, and the node's SELinux denials (ausearch -m avc). A container must "
        "get the GPU from NVIDIA's runtime or by CDI, since its cgroup refuses files that are only mounted.",
        "The operating system keeps this user or container from the GPU."),
    Pattern("cuda-library-missing", _SOURCE, """
        NVIDIA-SMI couldn't find libnvidia-ml.so
        {Failed to initialize NVML: }ERROR_LIBRARY_NOT_FOUND
        NVML Shared Library Not Found
        libnvidia-ml.so{.1}: cannot open shared object file
        """,
        "Install the driver's libraries. In a container, use NVIDIA's runtime, with utility in "
        "NVIDIA_DRIVER_CAPABILITIES.", "The driver's libnvidia-ml.so.1 is absent."),
    Pattern("driver-in-use", _SOURCE, """
        {GPU 00000000:3B:00.0 }is currently in use by another process
        {GPU 00000000:3B:00.0: }In use by another client
        {1 device is }currently being used by one or more other processes
        NVML_ERROR_IN_USE
        """),
    Pattern("driver-not-working", "The NVIDIA Container Toolkit's troubleshooting guide", """
        Failed to initialize NVML: Unknown Error
        """,
        "A container loses its GPUs like this when systemd reloads, or its cgroup is updated. Start it again, and "
        "hand GPUs over with CDI, or run nvidia-ctk system create-dev-char-symlinks. On a host, read dmesg."),
    Pattern("driver-not-working", "The Go bindings of NVML, as the device plugins and exporters quote them", """
        {error creating nvml.Device 0: }nvml: Unknown Error
        error getting device {handle for index '0'}: Unknown Error
        """, UNKNOWN_ERROR_FIX, "The driver cannot describe one of the GPUs."),
    Pattern("driver-not-working", _SOURCE, """
        No devices were found
        No supported GPUs were found
        NVML_ERROR_GPU_NOT_FOUND
        Unable to determine the device handle for {GPU 0000:3B:00.0: }Not Found
        Unable to determine the number of {available }GPUs
        """,
        "The module is loaded, and has started no GPU. Read the NVRM lines in dmesg, where RmInitAdapter gives the "
        "reason. If there are none, check with lspci -nnk -d 10de: that the card is there and has the driver nvidia."),
    Pattern("driver-not-working", _SOURCE, """
        NVIDIA-SMI has failed {because it couldn't communicate with the NVIDIA driver.}
        Failed to initialize NVML{: Driver Not Loaded}
        {Unable to initialize }NVML: Driver Not Loaded
        ERROR_DRIVER_NOT_LOADED
        NVMLError_DriverNotLoaded
        """,
        "Run modprobe nvidia, and read its answer and dmesg. The usual causes are a module that was not built for the "
        "running kernel (dkms status), Secure Boot (mokutil --sb-state), and nouveau or vfio-pci on the card. For a "
        "pod, do so on its node, and restart the device plugin if nvidia-smi works there."),
]  # fmt: skip

# These answer someone's own command. CUDA's layer lists them, with the other errors that are one program's affair.
COMMANDS = [
    Pattern("driver-missing", "bash; dash; Ubuntu's command-not-found", """
        nvidia-smi: command not found
        nvidia-smi: not found
        Command 'nvidia-smi' not found
        """,
        "Install the driver with its utilities. A container gets nvidia-smi from NVIDIA's runtime, with utility in "
        "NVIDIA_DRIVER_CAPABILITIES.", "nvidia-smi is not installed, or is not on the PATH."),
    Pattern("gpu-command-refused", _SOURCE, """
        {Unable to set ECC config }for GPU {00000000:3B:00.0}: Insufficient Permissions
        Failed to {display compute} instances: Insufficient Permissions
        Unable to {create a GPU} instance {on GPU 0 using profile 9}: Insufficient Permissions
        The current user does not have permission to change clocks
        NVML_ERROR_NO_PERMISSION
        NVMLError_NoPermission
        """,
        "Run it as root. A container needs to be privileged, and for MIG needs NVIDIA_MIG_CONFIG_DEVICES=all or "
        "NVIDIA_MIG_MONITOR_DEVICES=all.", "This user or container may not do that to the GPU."),
    Pattern("mig-config-failed", _SOURCE, """
        Unable to create a {GPU} instance on GPU {0 using profile 9}: Insufficient Resources
        Failed to create {GPU} instances: Insufficient Resources
        """,
        "Destroy the instances that are in the way with nvidia-smi mig -dci and -dgi, and create the largest first. "
        "nvidia-smi mig -lgipp shows where each size can go.", "The GPU has no room left for that MIG instance."),
    Pattern("mig-config-failed", _SOURCE, """
        {Warning: }MIG mode is in pending {enable} state
        {Reboot the system or try nvidia-smi --gpu-reset }to make MIG mode effective on GPU
        No MIG-enabled devices found
        """,
        "Run nvidia-smi -mig 1, stop what uses the GPU, and reset it with nvidia-smi -r. In a VM, reboot instead.",
        "MIG mode is not in effect on the GPU."),
    Pattern("gpu-command-refused", _SOURCE, """
        GPU Reset couldn't {run because GPU 00000000:3B:00.0 is the primary GPU.}
        {GPU 00000000:3B:00.0 }is the primary GPU and cannot be reset
        Resetting GPU {00000000:3B:00.0 }is not supported
        Unable to reset GPU {00000000:3B:00.0: Not Supported}
        """,
        "Reset GPUs that share NVLinks together, by nvidia-smi -r without -i. The display's GPU, a vGPU and most "
        "passed-through cards need a reboot instead.", "nvidia-smi cannot reset this GPU."),
    Pattern("gpu-command-refused", _SOURCE, """
        {Unable to enable MIG Mode }for GPU 00000000:{3B:00.0}: Not Supported
        {Changing power management limit is }not supported for GPU{:} 00000000:{3B:00.0.}
        Provided power limit {900.00 W }is not a valid power limit
        No MIG-supported devices found
        No supported devices in vGPU mode
        NVML_ERROR_NOT_SUPPORTED
        NVML_ERROR_FREQ_NOT_SUPPORTED
        NVML_ERROR_RESET_TYPE_NOT_SUPPORTED
        NVMLError_NotSupported
        """),
    Pattern("tool-incompatible", _SOURCE, """
        NVML_ERROR_FUNCTION_NOT_FOUND
        NVML_ERROR_ARGUMENT_VERSION_MISMATCH
        NVMLError_FunctionNotFound
        undefined symbol: {nvmlDeviceGetGpuFabricInfo, in }libnvidia-ml
        libnvidia-ml.so{.1}: undefined symbol
        """, "Upgrade the driver, or use an older release of that program.",
        "A program needs a newer NVML than the driver has. This says nothing against the GPU."),
]  # fmt: skip

LAYER = Layer(
    "nvidia-smi or NVML",
    "Run nvidia-smi -q on that machine, and read the NVRM lines in its dmesg.",
    PATTERNS,
    marks="""
        NVML_ERROR_{UNKNOWN}
        NVMLError{_Unknown}
        nvml error:
        for GPU 00000000:{3B:00.0:}
        Unable to determine the device handle
        """,
)
