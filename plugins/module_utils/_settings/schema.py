"""Every setting, once: its name, type, default, limits and description.

The modules' options and documentation, the role's argument spec and docs/settings.md all come
from here. The role's variable is the name with "gpu_" in front.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar

from .._agent.provision import drivers
from .._common.modes import CONTAINER, HOST, PASSTHROUGH, VGPU, Mode, Traits, traits_of
from .._protocol.time_limits import for_gpus
from .._tools import registry
from .cluster_setup import ClusterSetup
from .declare import DAY, DISK, FLEET, GUEST, LOAD, POD, ROLE, RUN, VM, WATCH, seconds, setting
from .golden_image import GoldenImage
from .limits import GROWING_TIMEOUTS, Thresholds, Timeouts
from .nvswitches import NvSwitches

STOCK_IMAGE = "quay.io/containerdisks/debian:13"
# For the cards that no driver for Debian 13 supports.
OLDER_STOCK_IMAGE = "quay.io/containerdisks/debian:12"
STOCK_POD_IMAGE = "docker.io/library/python:3.13-slim"
# For the kinds of run that cannot be endless.
TIMED_DURATION = 600


@dataclass(frozen=True)
class Settings(GoldenImage, ClusterSetup):
    name: str = setting(RUN, "str", "gpu-compute", "The name of the run and of its VM.", format="label")
    namespace: str | None = setting(
        RUN,
        "str",
        None,
        "The VM's namespace. By default the context's, else the service account's, else `gpuproof`. "
        "It is created if it is missing and that is allowed.",
        format="label",
    )
    owner: str | None = setting(
        RUN, "str", None, "Who the run belongs to. By default the user name that the cluster knows you by."
    )
    results_dir: str = setting(
        RUN,
        "path",
        "gpuproof-results",
        "The folder for results. It gets one folder for each run, and `result.json` for the latest.",
    )

    mode: Mode = setting(
        LOAD,
        "str",
        PASSTHROUGH,
        "Where the load runs: in a VM with whole cards or vGPUs, in a pod, or on hosts with no cluster.",
        choices=[PASSTHROUGH, VGPU, CONTAINER, HOST],
        as_option="Where the load runs: in a VM with whole cards or vGPUs, or in a pod.",
    )
    device_name: str | None = setting(
        LOAD,
        "str",
        None,
        "The GPU's extended resource, such as `nvidia.com/GA102GL_A10`, or with DRA its DeviceClass. "
        "Preflight chooses it when exactly one fits the mode.",
        format="resource",
    )
    cards: list[str] = setting(
        LOAD,
        "list",
        [],
        "With DRA, the cards to test, as a list or joined by commas. Each is a UUID, a PCI address on the host, or "
        "`UUID@ADDRESS`. There must be `gpu_count` of them, on one node.",
        elements="str",
        format="cards",
    )
    count: int = setting(
        LOAD,
        "int",
        1,
        "The number of GPUs. In host mode every GPU is tested, and the host must have at least this many.",
        between=(1, 16),
    )
    tool: str = setting(
        LOAD,
        "str",
        registry.DEFAULT,
        "The program that makes the load. `builtin` needs only the driver. It is the default of a pod without "
        "`gpu_image`, and of a VM that has no gpu-burn and no package of it.",
        choices=list(registry.TOOLS),
        varies=True,
    )
    precision: str = setting(
        LOAD,
        "str",
        "single",
        "The arithmetic of the load. `tf32`, `bf16` and `all` need `builtin`. `all` takes turns through every "
        "precision that the card has. `half` is true FP16 with `builtin`. With gpu-burn it is the tensor mode: the "
        "data stays FP32, and cuBLAS may multiply it in FP16.",
        choices=["single", "double", "half", "tf32", "bf16", "all"],
    )
    profile: str = setting(
        LOAD,
        "str",
        "mixed",
        "What the tool `builtin` loads: the cores, the memory, the PCIe link, or all three.",
        choices=["mixed", "compute", "memory", "pcie"],
    )
    load_shape: str | None = setting(
        LOAD,
        "str",
        None,
        "How busy `builtin` keeps each GPU: a percentage such as `60`, `square:20:80:600` or `ramp:0:100:600`. The "
        "numbers are the first percentage, the last one and the period in seconds. By default the GPU is always busy.",
        format="shape",
    )
    load_vms: int = setting(
        LOAD,
        "int",
        0,
        "Make a load-only run of this many VMs. They wait for busy GPUs, come back after an interruption, and go on "
        "until they are removed. Such a run never passes. With 0 the run is a test.",
        between=(0, 500),
    )
    memory_percent: int = setting(
        LOAD, "int", 90, "The percentage of each GPU's free memory that the load uses.", between=(1, 100)
    )
    duration: int = setting(
        LOAD,
        "int",
        0,
        "Seconds of load in a cycle. gpuproof's playbooks also take `90m`, `24h` or `2d`. With 0 the load never stops. "
        f"Fleets, restarts and hosts are always timed, and default to {TIMED_DURATION}.",
        between=(0, 365 * DAY),
        takes_a_unit=True,
        varies=True,
        as_option="Seconds of load in a cycle.",
    )
    cycles: int = setting(
        LOAD,
        "int",
        1,
        "The number of cycles of a timed run. With 0 the run repeats until it is removed.",
        between=(0, 100000),
    )
    restarts: int = setting(
        LOAD, "int", 0, "How often to stop and start the VM. Every boot runs all the cycles.", between=(0, 30)
    )
    sample_interval: int = setting(
        LOAD,
        "int",
        5,
        "Seconds between nvidia-smi samples. A cycle that is shorter than ten of them samples faster.",
        between=(1, 60),
    )
    allow_mig: bool = setting(
        LOAD,
        "bool",
        False,
        "Let MIG instances pass in place of whole cards. vGPU mode and a `gpu_device_name` with `/mig-` always do.",
    )
    fabric_wait: int = setting(
        LOAD,
        "int",
        60,
        "Seconds to wait for the NVSwitch fabric of SXM cards. The limit is for two GPUs, and grows with more.",
        between=(0, 600),
    )
    keep: bool = setting(
        LOAD, "bool", False, "Leave the VM running, with its GPU, after the run has finished or failed to start."
    )
    linger: int = setting(
        LOAD,
        "int",
        600,
        "Seconds after which a guest that has finished powers off and frees its GPU, unless it is kept. "
        "Its log can still be collected.",
        between=(10, 30 * DAY),
    )

    metrics: bool = setting(
        LOAD, "bool", False, "Serve Prometheus metrics from the guest, and create the objects that get them scraped."
    )
    metrics_address: str = setting(
        LOAD, "str", "0.0.0.0", "The IP address on which the agent serves Prometheus metrics.", format="address"
    )
    metrics_port: int = setting(
        LOAD, "int", 9400, "The TCP port on which the agent serves Prometheus metrics.", between=(1024, 65535)
    )
    metrics_labels: dict[str, str] = setting(
        LOAD,
        "dict",
        {},
        "Labels by which your Prometheus selects ServiceMonitors and rules, such as `release`.",
        format="labels",
    )

    vm_cpus: int | None = setting(
        VM,
        "int",
        None,
        "The VM's number of CPUs. By default 2, and 2 for each GPU; a pod gets half of that.",
        between=(1, 512),
    )
    vm_memory: str | None = setting(
        VM,
        "str",
        None,
        "The VM's memory, such as `16Gi`. By default 4Gi, and 4Gi for each GPU; a pod gets half of that.",
        format="size",
    )
    vm_tuned: bool = setting(
        VM,
        "bool",
        False,
        "Give the VM dedicated CPUs, huge pages of 1Gi and the host's NUMA layout, for speeds nearer to bare metal. "
        "The node needs the kubelet's static CPU manager, and free huge pages for all of the VM's memory.",
    )
    node: str | None = setting(VM, "str", None, "The node on which the VM or pod must run.", format="name")
    node_selector: dict[str, str] = setting(
        VM, "dict", {}, "Labels that the node of the VM or pod must have.", format="labels"
    )
    tolerations: list[dict[str, Any]] = setting(
        VM,
        "list",
        [],
        "Tolerations for the VM or pod. Taints with the key `nvidia.com/gpu` are always tolerated.",
        elements="dict",
        format="tolerations",
    )
    labels: dict[str, str] = setting(
        VM, "dict", {}, "Labels for the VM, its instance and its launcher pod, or for the pod.", format="labels"
    )
    annotations: dict[str, str] = setting(
        VM,
        "dict",
        {},
        "Annotations for the VM, its instance and its launcher pod, or for the pod.",
        format="annotations",
    )
    priority_class: str | None = setting(VM, "str", None, "The PriorityClass of the VM or pod.", format="name")
    scheduler_name: str | None = setting(VM, "str", None, "The scheduler that places the VM or pod.", format="name")
    tolerate_cordon: bool = setting(
        VM, "bool", False, "Let the VM or pod run on a cordoned node, which stays cordoned for other workloads."
    )
    nvswitches: NvSwitches = setting(
        VM,
        "raw",
        False,
        "With `true`, give the VM its node's NVSwitches, so that NVLink is tested. The VM must take all of the node's "
        "GPUs. Preflight finds the switches, or you name them, as in `nvidia.com/GH100_H100_NVSWITCH=4`. A golden "
        "image gets Fabric Manager for them, and `gpu_setup.yml` makes them available.",
        format="nvswitches",
        as_option="The NVSwitches that a VM gets with all of its node's GPUs, so that NVLink is tested. "
        "Their resource and its count are written as in `nvidia.com/GH100_H100_NVSWITCH=4`.",
    )
    vgpu_display: bool = setting(VM, "bool", False, "Give the guest a display backed by its first vGPU.")
    ssh_keys: list[str] = setting(
        VM,
        "list",
        [],
        "Public keys for the image's default user. Without one nobody can log in; there is no password.",
        elements="str",
        format="public keys",
    )
    vm_patch: dict[str, Any] = setting(
        VM,
        "dict",
        {},
        "A JSON merge patch for the VirtualMachine, for fields that have no setting. "
        "Lists are replaced whole, and `null` removes a field.",
    )

    image: str | None = setting(
        DISK,
        "str",
        None,
        "A prepared container disk, which has the driver and the load tool: no package is installed at boot. "
        f"With no image and no other disk source, `{STOCK_IMAGE}` is imported into a DataVolume and set up, "
        "or Debian 12 for a Volta, Pascal or Maxwell card. "
        f"For a pod, its image, which needs `python3` 3.9 or later; by default `{STOCK_POD_IMAGE}`.",
        format="image",
    )
    image_pull_secret: str | None = setting(
        DISK, "str", None, "The Secret with which the node pulls `gpu_image`.", format="name"
    )
    disk_registry: str | None = setting(
        DISK, "str", None, "A container disk to import as the VM's disk.", format="image"
    )
    disk_url: str | None = setting(
        DISK, "str", None, "The URL of a disk image to import. It shows in the VM's spec.", format="url", secret=True
    )
    disk_pvc: str | None = setting(
        DISK, "str", None, "A PVC to clone as the VM's disk, as `name` or `namespace/name`.", format="reference"
    )
    disk_datasource: str | None = setting(
        DISK, "str", None, "A DataSource to clone as the VM's disk, as `name` or `namespace/name`.", format="reference"
    )
    disk_secret: str | None = setting(
        DISK, "str", None, "A Secret with `accessKeyId` and `secretKey`, for a registry or URL import.", format="name"
    )
    disk_size: str = setting(
        DISK, "str", "40Gi", "The size of the VM's disk, when it is imported or cloned.", format="size"
    )
    disk_volume_mode: str | None = setting(
        DISK,
        "str",
        None,
        "The volume mode of the VM's disk. By default an import gets `Filesystem`, which every container runtime "
        "lets CDI write, and a clone gets the storage profile's mode.",
        choices=["Filesystem", "Block"],
    )
    storage_class: str | None = setting(
        DISK, "str", None, "The storage class of the VM's disk. By default the cluster's default class.", format="name"
    )

    driver_source: str = setting(
        GUEST,
        "str",
        "nvidia",
        "Whose driver packages a guest without a driver installs.",
        choices=["nvidia", "distribution"],
    )
    driver_module: str | None = setting(
        GUEST,
        "str",
        None,
        "The kind of NVIDIA kernel module to install. By default `open`, or `proprietary` for Volta and older cards.",
        choices=["open", "proprietary"],
    )
    driver_version: str | None = setting(
        GUEST,
        "str",
        None,
        "A driver branch such as `595`, or a full version. By default 595, or 580 for Volta, Pascal and Maxwell cards.",
        format="version",
    )
    driver_repository: str | None = setting(
        GUEST, "str", None, "A mirror of NVIDIA's folder `compute/cuda/repos`.", format="guest url", secret=True
    )
    driver_url: str | None = setting(
        GUEST,
        "str",
        None,
        "The URL of a driver to install in place of packages, such as the vGPU guest's: "
        "a `.run`, `.deb` or `.rpm` file.",
        format="guest url",
        secret=True,
    )
    driver_sha256: str | None = setting(
        GUEST, "str", None, "The SHA-256 checksum of the file at `gpu_driver_url`.", format="sha256"
    )
    tool_url: str | None = setting(
        GUEST,
        "str",
        None,
        "The URL of a tar or zip archive that holds the load tool, prebuilt.",
        format="guest url",
        secret=True,
    )
    tool_sha256: str | None = setting(
        GUEST, "str", None, "The SHA-256 checksum of the archive at `gpu_tool_url`.", format="sha256"
    )
    guest_setup_script: str | None = setting(
        GUEST,
        "str",
        None,
        "Your own commands, run in the guest as root before anything is installed. "
        "Without a `#!` line, `sh -e` runs them.",
        format="text",
        secret=True,
    )
    guest_post_driver_script: str | None = setting(
        GUEST,
        "str",
        None,
        "Your own commands, run in the guest as root after the driver is installed and before the load tool is. "
        "Without a `#!` line, `sh -e` runs them.",
        format="text",
        secret=True,
    )
    show_script_output: bool = setting(
        GUEST,
        "bool",
        False,
        "When one of your scripts fails, put its last lines in the VM's console log and in the result. "
        "Any secret that the script prints goes with them.",
    )
    subscription_secret: str | None = setting(
        GUEST,
        "str",
        None,
        "A Secret with the keys `org` and `activationkey`, with which a RHEL guest is registered during its set-up.",
        format="name",
    )
    guest_proxy: str | None = setting(
        GUEST,
        "str",
        None,
        "The HTTP proxy through which the guest downloads its driver and tool.",
        format="guest url",
        secret=True,
    )
    guest_no_proxy: str | None = setting(
        GUEST, "str", None, "Hosts and domains that the guest reaches without `gpu_guest_proxy`, joined by commas."
    )
    package_mirror: str | None = setting(
        GUEST,
        "str",
        None,
        "The URL of a mirror of the guest distribution's packages, with the same paths below it.",
        format="guest url",
        secret=True,
    )
    ca_bundle: str | None = setting(
        GUEST, "str", None, "Certificates for the guest to trust, as PEM text.", format="certificates"
    )
    license_secret: str | None = setting(
        GUEST, "str", None, "A Secret with the vGPU client token and, if you like, a `gridd.conf`.", format="name"
    )
    license_wait: int = setting(GUEST, "int", 300, "Seconds to wait for a vGPU's licence.", between=(0, DAY))
    allow_unlicensed: bool = setting(
        GUEST, "bool", False, "Test a vGPU that has no licence, with a warning. NVIDIA slows it after about 20 minutes."
    )

    runtime_class: str | None = setting(
        POD,
        "str",
        None,
        "The pod's RuntimeClass, such as `nvidia`, where that is not the node's default.",
        format="name",
    )
    ephemeral_check: bool = setting(
        POD, "bool", False, "Also check that an ephemeral container that is given the pod's GPU UUIDs sees those GPUs."
    )
    pod_patch: dict[str, Any] = setting(
        POD,
        "dict",
        {},
        "A patch for the Pod. Mappings are merged, `null` removes a field, and lists are added to. "
        "The first of its `containers` is merged into ours.",
    )

    nodes: list[str] = setting(
        FLEET,
        "list",
        [],
        "The nodes to test, or for `gpu_setup.yml` to label, as a list or joined by commas. "
        "A single run goes to the first of them that can take it. "
        "By default a fleet takes every node that `gpu_node_selector` matches, or else every GPU node.",
        elements="str",
        format="names",
        as_option="The names of nodes, as a list or joined by commas.",
    )
    fleet_per: str = setting(
        FLEET,
        "str",
        "node",
        "One VM for each node, with all its free cards or with one vGPU, or one VM for each free GPU.",
        choices=["node", "gpu"],
    )
    fleet_parallel: int = setting(FLEET, "int", 32, "How many VMs may run at once.", between=(1, 1000))
    fleet_id: str | None = setting(
        FLEET, "str", None, "A fleet that is in the cluster, to go on with, to collect or to clean up.", format="id"
    )
    expected_gpus: int | None = setting(
        FLEET,
        "int",
        None,
        "How many GPUs each node of a fleet must have. Where cards are split, this counts vGPUs or MIG instances.",
        between=(1, 1024),
    )
    expected_model: str | None = setting(
        FLEET,
        "str",
        None,
        "The model that each GPU of a fleet must be, in words of the name that nvidia-smi gives, such as `H100 80GB`.",
        format="model",
    )
    retest: str | None = setting(
        FLEET, "path", None, "An earlier fleet's folder or `result.json`. Only its nodes that did not pass are tested."
    )
    quarantine: bool = setting(
        FLEET,
        "bool",
        False,
        "When a fleet is over, write each node's verdict on the node. Taint a node that has a hardware fault, and lift "
        "the taint from one whose GPUs have all passed.",
    )
    quarantine_percent: int = setting(
        FLEET,
        "int",
        20,
        "The largest share of a fleet's nodes that `gpu_quarantine` may taint. One node always may, unless this is 0.",
        between=(0, 100),
    )
    isolation: int = setting(
        FLEET,
        "int",
        0,
        "Test vGPU isolation: on each node one VM alone, and then this many at once.",
        between=(0, 32),
    )

    replace: bool = setting(
        WATCH,
        "bool",
        False,
        "Replace your own run of this name if its settings differ or it is over. Its evidence is saved first.",
    )
    capacity_timeout: int = seconds(0, "Seconds to wait for a busy GPU, or for room in a quota.", low=0)
    observe: int = seconds(120, "Seconds of load after which an endless run is judged. It needs three batches too.")
    if_unfinished: str = setting(
        WATCH,
        "str",
        "fail",
        "What a collection does about a timed run or a fleet that is still going on. With `fail` it fails at once. "
        "With `wait` it waits for the end. With `accept` it succeeds unless a fault has shown, and claims no pass.",
        choices=["fail", "wait", "accept"],
    )
    timeouts: Timeouts = setting(WATCH, Timeouts, None, "The time limits of a run's stages, in seconds.")
    thresholds: Thresholds = setting(
        WATCH,
        Thresholds,
        None,
        "The limits beyond which a reading is a fault. They are stored with the run, for later collections. "
        "For the role, each key is also a variable, such as `gpu_max_temperature`.",
        as_option="The limits beyond which a reading is a fault.",
    )
    baseline: str | None = setting(
        WATCH,
        "path",
        None,
        "An earlier run's folder or `result.json` to compare speeds with. A fleet also takes an earlier fleet's. "
        "Its figures are stored with the run.",
    )
    all: bool = setting(WATCH, "bool", False, "Clean up every run of yours in the namespace, not only the named one.")
    all_owners: bool = setting(WATCH, "bool", False, "Let the clean-up take other owners' runs too.")

    logs: list[str] = setting(
        ROLE,
        "list",
        [],
        "For `gpu_analyze.yml`: a file, a folder, or a list of them.",
        elements="path",
        as_option="The logs to judge: a file, a folder, or a list of them.",
    )
    build_dir: str = setting(
        ROLE,
        "path",
        "gpuproof-image",
        "For `gpu_golden_image.yml`: the folder to write.",
        as_option="The folder to write.",
    )
    hosts: str | None = setting(
        ROLE,
        "str",
        None,
        "For `gpu_mode=host`: a host pattern. By default all of the inventory, or localhost without one.",
    )
    results_host: str | None = setting(
        ROLE, "str", None, "An inventory host that gets a copy of the run's folder before the VM is removed."
    )
    results_host_dir: str = setting(
        ROLE,
        "str",
        "gpuproof-results",
        "The folder on `gpu_results_host` that gets the copy. A relative path starts from the login's home.",
    )
    wait: bool = setting(ROLE, "bool", True, "With `false`, launch the run or the fleet, and return without a verdict.")
    kubeconfig: str | dict[str, Any] | None = setting(
        ROLE,
        "raw",
        None,
        "The path of a kubeconfig file, or a kubeconfig as a mapping. "
        "By default kubernetes.core's: `K8S_AUTH_*`, `KUBECONFIG` and so on.",
        format="kubeconfig",
        secret=True,
    )
    context: str | None = setting(ROLE, "str", None, "The kubeconfig's context.")

    # The thresholds that the user set, as opposed to defaults. Only these override a run's own.
    chosen_thresholds: dict[str, Any] = field(default_factory=dict)
    # The keys of gpu_timeouts that the user set. These hold as they are, however many GPUs there are.
    chosen_timeouts: tuple[str, ...] = ()
    # Whether the user set `tool`. A tool that was named is never replaced.
    tool_is_named: bool = False
    # What the user wrote in front of each name, for refusals. It is no field, so that nothing records or returns it.
    prefix: ClassVar[str] = "gpu_"

    @property
    def fallback_tool(self) -> str | None:
        """The tool that a VM runs if its guest cannot get the default one."""
        if self.tool_is_named or self.load_shape or self.tool_url or not self.traits.in_a_vm:
            return None
        return registry.BUILT_IN

    @property
    def stock_image(self) -> str:
        """The disk to set up if none is named. A driver or a script of the user's own is made for the usual one."""
        is_old = drivers.generation_of(None, self.device_name) == drivers.VOLTA
        return OLDER_STOCK_IMAGE if is_old and not (self.driver_url or self.guest_setup_script) else STOCK_IMAGE

    def time_limit(self, stage: str, passed_through_gpus: int) -> int:
        """Return the seconds that a stage of gpu_timeouts may take."""
        seconds: int = getattr(self.timeouts, stage)
        if stage in GROWING_TIMEOUTS and stage not in self.chosen_timeouts:
            return int(for_gpus(seconds, passed_through_gpus))
        return seconds

    @property
    def imports_a_disk(self) -> bool:
        return self.traits.in_a_vm and not self.image

    @property
    def clones_a_disk(self) -> bool:
        return bool(self.disk_pvc or self.disk_datasource)

    @property
    def traits(self) -> Traits:
        return traits_of(self.mode)

    @property
    def volume_mode(self) -> str | None:
        """The mode to ask for. A clone into another mode than its source's would be a slow copy, so CDI chooses."""
        return self.disk_volume_mode or (None if self.clones_a_disk else "Filesystem")


class TaskOptions(Settings):
    """Settings that a task of the user's own gave to a module, and not the role."""

    prefix = ""
