"""What NVIDIA's services say: the vGPU Manager, the licence client nvidia-gridd, and nvidia-persistenced.

The first two are closed, so their messages come from captured output and from open programs that watch for them.
"""

from __future__ import annotations

from ..pattern import HARMLESS, Layer, Pattern
from . import dcgm, nvlink_fabric

_LICENSED = """
    License acquired successfully
    License renewed successfully
    """

VGPU = [
    # Wrappers of the manager log each thing that it asks for and that the card lacks, whenever it starts a vGPU.
    Pattern(HARMLESS, "The vGPU Manager and its kernel module, as captured", """
        [nvidia-vgpu-vfio] {12ab}: Failed to notify migration state
        [nvidia-vgpu-vfio] {12ab}: Failed to set stop-and-copy state
        nvidia-vgpu-mgr{[812]}: op_type: {0x2080012f} failed
        nvidia-vgpu-mgr{[812]}: cmd: {0x2080012f} failed
        """),
    Pattern("driver-unsuitable", "open-gpu-kernel-modules src/nvidia/src/kernel/vgpu/rpc.c; the vGPU Manager", """
        Incompatible Guest/Host drivers{: Guest VGX version is newer than the maximum version supported by the Host.}
        {NVRM_RPC: }SetGuestSystemInfo: The host version {(2.3) }is too old
        """,
        "Install the guest driver from the same vGPU release as the host's vGPU Manager, or from an earlier one that "
        "it supports.", "The guest's vGPU driver does not suit the host's vGPU Manager."),
    Pattern("vgpu-start-failed", "nvml.h; nvidia-ml-py", """
        NVML_ERROR_VGPU_ECC_NOT_SUPPORTED
        vGPU ECC not supported
        """, "Turn ECC off on the card with nvidia-smi -e 0, and reboot the host.",
        "This type of vGPU does not work while the card has ECC on."),
    Pattern("vgpu-start-failed", "The vGPU Manager, as captured", """
        vGPU is supported only on VGX capable boards
        """, "Use a card from NVIDIA's list for this vGPU release, or pass the whole card through.",
        "The card does not support vGPUs."),
    Pattern("vgpu-start-failed", "nvidia-vgpu-mgr and nvidia-vgpud, as captured", """
        {error: }vmiop_env_log: Failed to initialize RM client
        nvidia-vgpud{[812]: }error: failed to attach device
        {error: }failed to read pGPU information
        {error: }failed to send vGPU configuration info to RM
        """,
        "Check that nvidia-smi works on the host, and that the loaded module is the vGPU Manager's, of the same "
        "version. The NVRM lines in dmesg say why a card does not start.",
        "The vGPU Manager's services cannot use the host's driver or its card."),
    Pattern("vgpu-start-failed", "The vGPU Manager's kernel module, as captured", """
        [nvidia-vgpu-vfio] {12ab}: start failed. status: 0x0 {Timeout Occured}
        """, "Start nvidia-vgpu-mgr on the host. If it runs or stops again, read its journal.",
        "The vGPU did not start, because the host's nvidia-vgpu-mgr did not answer."),
    Pattern("vgpu-start-failed", "The vGPU Manager, as captured", """
        {vmiop_env_log: }Failed to get VM UUID from QEMU command-line
        """, "Start QEMU with -uuid, as libvirt and KubeVirt do.", "The vGPU Manager needs the VM to have a UUID."),
    Pattern("vgpu-start-failed", "The vGPU Manager, as captured", """
        multiple vGPUs in a VM not supported
        """, "Give the VM one vGPU, or use a type that the release notes list under Multiple vGPU Support.",
        "A VM cannot have several vGPUs of this type."),
    Pattern("vgpu-config-failed", "open-gpu-kernel-modules src/nvidia/src/kernel/virtualization/", """
        NVRM{: _kvgpumgrUpdateHomogeneousCreatablePlacementIds: }Failed to find creatable placement id for vGPU type
        NVRM{: kvgpumgrSetSupportedPlacementIds: }Required FB for heterogeneous vGPU
        NVRM{: kvgpumgrGetSwizzId: }No valid GPU instance with SwizzId
        NVRM{: kvgpumgrGetPartitionFlag: }Invalid SMC vGpu TypeId
        """,
        "Choose a type that nvidia-smi vgpu -c lists, or remove other vGPUs. A MIG-backed type needs a free GPU "
        "instance of its size, from nvidia-smi mig -cgi.", "The card has no place for a vGPU of this type."),
    Pattern("vgpu-config-failed", "open-gpu-kernel-modules src/nvidia/src/kernel/virtualization/", """
        NVRM{: kvgpumgrSetHostVgpuVersion: }vGPU version range being set {(0x1, 0x2) }is outside the range
        NVRM{: kvgpumgrSetHostVgpuVersion: }Maximum vGPU version {(0x1) }being set is less than minimum
        """, "Give nvmlSetVgpuVersion a range within the one that nvmlGetVgpuVersion reports as supported.",
        "The vGPU Manager refused the range of guest drivers that it was told to allow.", warning=True),
    Pattern("vgpu-start-failed", "The vGPU Manager and its kernel module, as captured", """
        [nvidia-vgpu-vfio] {12ab}: start failed{. status: 0x1}
        vmiop_log: {(0x0): }init_device_instance failed
        vmiop_log: {(0x0): }Initialization: {init_device_instance} failed
        vmiop_log: {display_init} failed for inst{: 0}
        """),
    Pattern("vgpu-config-failed", "The vGPU Manager's kernel module, as captured", """
        {[nvidia-vgpu-vfio] }vGPU creation failed on device {0x4104. -5}
        NVRM: Failed to add vgpu create request
        """,
        "A card takes vGPUs of one size, and only as many as fit. Remove its other vGPUs, and check the type's "
        "available_instances.", "The vGPU Manager could not create a vGPU."),
]  # fmt: skip

LICENCE = [
    Pattern(HARMLESS, "nvidia-persistenced; nvidia-gridd, nvidia-imex and nvidia-powerd, as captured", """
        nvidia-gridd{[812]}: Configuration parameter {( ServerAddress )} not set
        nvidia-gridd{[812]}: Unable to open directory /etc/nvidia/license
        nvidia-gridd{[812]}: Failed to open file /etc/nvidia/gridd.conf
        {WARNING: }failed to {open} IMEX log file
        nvidia-powerd{[812]}: {ERROR! UnSupported System}
        nvidia-persistenced{[812]}: Failed to unlink {PID file}
        nvidia-persistenced{[812]}: The daemon no longer has permission to remove
        """),
    Pattern("vgpu-unlicensed", "nvidia-gridd, as captured", """
        {Failed to acquire license from api.cls.licensing.nvidia.com (Error: }Clock windback has been detected
        """,
        "Set this machine's clock right, and the licence server's, and restart nvidia-gridd.",
        "The licence server refuses the vGPU, because their clocks disagree.", until=_LICENSED),
    Pattern("vgpu-unlicensed", "nvidia-gridd, as captured", """
        Failed to acquire license {from api.cls.licensing.nvidia.com (Error: feature limits} exhausted
        """,
        "Add licences of this vGPU's edition to the server's pool, or release the leases of VMs that are gone.",
        "The licence server has no licence free for this kind of vGPU.", until=_LICENSED),
    Pattern("vgpu-unlicensed", "nvidia-gridd, as captured", """
        {Unable to fetch the }client configuration token {file}
        Failed to decode signature from token received
        """,
        "Put a new client token from the licence server in /etc/nvidia/ClientConfigToken, readable by root, and "
        "restart nvidia-gridd. In gpuproof's VM, it comes from the Secret that gpu_license_secret names.",
        "The vGPU has no licence, because its client token is missing or not valid.", until=_LICENSED,
        generic=True, unless=("success",)),
    Pattern("vgpu-unlicensed", "nvidia-gridd, as captured", """
        nvidia-gridd{[812]}: Invalid feature type requested
        """, "Set FeatureType in /etc/nvidia/gridd.conf, to 1 for a vGPU, and restart nvidia-gridd.",
        "nvidia-gridd is not told which licence to ask for.", until=_LICENSED),
    Pattern("vgpu-unlicensed", "nvidia-gridd, as captured", """
        Failed to update local trusted store
        """, "Stop nvidia-gridd, empty /var/lib/nvidia/vGPULicensing, check that the disk has room, and start it.",
        "The vGPU has no licence, because nvidia-gridd cannot write its store of licences.", until=_LICENSED),
    Pattern("vgpu-unlicensed", "nvidia-gridd, as captured", """
        Failed to acquire{/renew} license from {api.cls.licensing.nvidia.com (Error: Couldn't connect to server)}
        Valid GRID license not found
        """, generic=True, until=_LICENSED),
    # Each vGPU starts as "Unlicensed (Unrestricted)". The host's log is of many VMs, so this only warns.
    Pattern("vgpu-unlicensed", "The vGPU Manager, as captured, with the state as nvidia-smi names it", """
        {vmiop_log: (0x0): }vGPU license state: Unlicensed (Restricted)
        """, "Find the VM with nvidia-smi vgpu -q on the host, and read the journal of nvidia-gridd in it.",
        "The host has slowed a vGPU that has no licence.", warning=True),
]  # fmt: skip

PERSISTENCE = [
    # The driver's packages start it twice, from udev and from systemd.
    Pattern(HARMLESS, "nvidia-persistenced nvidia-persistenced.c", """
        nvidia-persistenced{[812]}: Failed to lock PID file
        """),
    Pattern("driver-misconfigured", "nvidia-persistenced nvidia-numa.c", """
        {device 0009:01:00.0 - }NUMA: {Probing} memory failed
        device {0009:01:00.0} - NUMA: Failed to {probe memory address 0x400000000000}
        device {0009:01:00.0} - failed to online memory
        {device 0009:01:00.0 - }NUMA: Changing node{2} state to {online} failed
        {device 0009:01:00.0 - }NUMA: No memory nodes in node{2} directory
        {device 0009:01:00.0 - }NUMA: {Onlining range is }not aligned to memblock size
        """,
        "Add memhp_default_state=online_movable to the kernel's command line, disable any udev rule that onlines "
        "memory, and reboot.", "nvidia-persistenced could not bring the GPU's memory online as a NUMA node."),
    Pattern("driver-in-use", "nvidia-persistenced nvidia-persistenced.c", """
        device {0009:01:00.0} - failed to offline memory
        """, summary="The GPU's memory could not be taken offline, because something still uses it.", warning=True),
    Pattern("fabric-not-ready", "nvidia-persistenced nvidia-persistenced.c", """
        Could not Enable UVM Persistence mode because{}the NVLink fabric is not ready
        """, "Start nvidia-fabricmanager, wait until nvidia-smi -q shows the fabric's state as Completed, and restart "
        "nvidia-persistenced.", "nvidia-persistenced gave up waiting for the NVSwitch fabric.", warning=True),
    Pattern("driver-misconfigured", "nvidia-persistenced nvidia-persistenced.c", """
        Could not Enable UVM Persistence mode : {0x59}
        """, "Load nvidia-uvm with nvidia-modprobe -u -c 0, and restart nvidia-persistenced.",
        "nvidia-persistenced could not keep the GPU registered with nvidia-uvm.", warning=True),
    Pattern("driver-misconfigured", "nvidia-persistenced nvidia-persistenced.c", """
        nvidia-persistenced{[812]}: Failed to open libnvidia-cfg.so.1
        nvidia-persistenced{[812]}: Failed to load symbol {nvCfgOpenPciDevice} from libnvidia-cfg.so.1
        """, "Install the package with libnvidia-cfg.so.1 at the driver's version, and run ldconfig.",
        "nvidia-persistenced does not run, because it lacks the driver's libnvidia-cfg.", warning=True),
    Pattern("driver-misconfigured", "nvidia-persistenced nvidia-persistenced.c and options.c", """
        nvidia-persistenced{[812]}: Unable to access /var/run/nvidia-persistenced
        nvidia-persistenced{[812]}: Failed to {open} PID file
        nvidia-persistenced{[812]}: Failed to change ownership of {/var/run/nvidia-persistenced}
        nvidia-persistenced{[812]}: Failed to set {user} ID
        nvidia-persistenced{[812]}: Failed to create {RPC }service
        nvidia-persistenced{[812]}: Failed to create socket
        nvidia-persistenced{[812]: ERROR}: Failed to find user ID of user
        """, "Start it as root, create the user that its --user names, and let that user write to "
        "/var/run/nvidia-persistenced.", "nvidia-persistenced does not run, because it lacks its user or its folder.",
        warning=True, unless=("unlock", "close")),
    Pattern("driver-not-working", "nvidia-persistenced nvidia-persistenced.c", """
        Failed to query NVIDIA devices{. Please ensure that the NVIDIA device files exist}
        """, until="nvidia-persistenced{[812]}: device {0000:3b:00.0} - registered"),
    Pattern("gpu-init-failed", "nvidia-persistenced nvidia-persistenced.c", """
        nvidia-persistenced{[812]}: device {0000:3b:00.0} - failed to open
        """, "Read the NVRM lines of that time in dmesg, where RmInitAdapter gives the reason.",
        until="nvidia-persistenced{[812]}: device {0000:3b:00.0} - persistence mode enabled"),
]  # fmt: skip

LAYER = Layer(
    "An NVIDIA service",
    "Read that service's journal (journalctl -u), and /var/log/fabricmanager.log for Fabric Manager.",
    [*nvlink_fabric.SERVICES, *VGPU, *LICENCE, *PERSISTENCE, *dcgm.HEALTH],
    marks="""
        nv-fabricmanager{[812]}:
        [ERROR] [tid {841}]
        nvidia-gridd{[812]}:
        nvidia-vgpu-mgr{[812]}:
        nvidia-vgpud{[812]}:
        [nvidia-vgpu-vfio]
        vmiop_log:
        vmiop_env_log:
        nvidia-imex{[812]}:
        nvidia-fabricmanager-start.sh{[812]}:
        """,
)
