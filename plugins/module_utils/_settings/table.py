"""Every setting, once: its name, type, default, limits and description.

The modules' options and documentation, the role's argument spec and docs/settings.md all come
from here. The role's variable is the name with "gpu_" in front.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

DAY = 86400
STOCK_IMAGE = "quay.io/containerdisks/debian:13"

# Sections, which decide the modules that take a setting.
RUN = "The run"
LOAD = "The load"
VM = "The VM"
DISK = "The disk"
GUEST = "The guest"
WATCH = "Waiting and judging"
ROLE = "The role"
# A change to any of these makes a different run.
DEFINING = (LOAD, VM, DISK, GUEST)


def setting(section: str, kind: str | type, default: Any, description: str, **rules: Any) -> Any:
    """Declare a field. Rules: choices, elements, between (low, high), format (see check.py), secret."""
    metadata = {"section": section, "kind": kind, "default": default, "description": description, **rules}
    if isinstance(kind, type):
        return field(default_factory=kind, metadata=metadata)
    if isinstance(default, (list, dict)):
        return field(default_factory=type(default), metadata=metadata)
    return field(default=default, metadata=metadata)


def _seconds(default: int, description: str, low: int = 1) -> Any:
    return setting(WATCH, "int", default, description, between=(low, 30 * DAY))


def _amount(default: int, description: str, high: int = 10**9) -> Any:
    return setting(WATCH, "int", default, description, between=(0, high))


@dataclass(frozen=True)
class Timeouts:
    create: int = _seconds(120, "For KubeVirt to create the VM's instance and launcher pod.")
    disk: int = _seconds(1800, "For the disk to be imported or cloned.")
    schedule: int = _seconds(300, "For the launcher pod to get a node.")
    start: int = _seconds(900, "For the node to pull the images and start the VM.")
    boot: int = _seconds(600, "For the guest to send its first record.")
    setup: int = _seconds(3600, "For the guest to be set up and start the load.")
    silence: int = _seconds(180, "For a guest that has reported to report again.")
    outage: int = _seconds(600, "For the API server to answer again while a run is followed.")
    remove: int = _seconds(300, "For a deleted VM and its launcher pod to be gone.")


@dataclass(frozen=True)
class Thresholds:
    first_batch_seconds: int = _seconds(600, "A GPU that completes no batch in this time did no work.")
    stall_seconds: int = _seconds(30, "A pause between batches is a stall only if it is longer than this.")
    stall_batches: int = setting(
        WATCH, "int", 4, "A pause is a stall only if it is also longer than this many batches.", between=(2, 1000)
    )
    min_utilization: int = _amount(80, "A sample under this percentage counts as not busy.", 100)
    busy_samples_percent: int = _amount(90, "The share of samples after warm-up that must be busy.", 100)
    max_temperature: int = _amount(90, "The highest allowed GPU temperature, in degrees Celsius.", 200)
    slowdown_seconds: int = _seconds(30, "A thermal, power-brake or hardware slowdown that lasts this long fails.")
    max_corrected_ecc: int = _amount(100, "The allowed growth of corrected ECC errors. Uncorrected ones always fail.")
    degraded_link_seconds: int = _seconds(30, "A PCIe link under its maximum for this long under load is reported.")
    degraded_link_fails: bool = setting(
        WATCH, "bool", False, "Whether such a link fails the run. Many slots are narrower than their card by design."
    )
    slower_percent: int = _amount(15, "How much slower than the median of its siblings a GPU may be.", 100)
    min_throughput: int = _amount(
        0, "The lowest allowed mean of each GPU, in Gflop/s (hashcat: MH/s). 0 sets no floor."
    )
    boot_to_load_seconds: int = _seconds(120, "A prepared image that takes longer from boot to load gets a warning.")


@dataclass(frozen=True)
class Settings:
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
        RUN, "path", "gpuproof-results", "Gets one folder a run, and `result.json` for the latest."
    )

    mode: str = setting(
        LOAD, "str", "passthrough", "Whether the VM gets whole cards or vGPUs.", choices=["passthrough", "vgpu"]
    )
    device_name: str | None = setting(
        LOAD,
        "str",
        None,
        "The GPU's extended resource, such as `nvidia.com/GA102GL_A10`. "
        "Preflight chooses it when exactly one fits the mode.",
        format="resource",
    )
    count: int = setting(LOAD, "int", 1, "The number of GPUs in the VM.", between=(1, 16))
    tool: str = setting(LOAD, "str", "gpu-burn", "The program that makes the load.", choices=["gpu-burn", "hashcat"])
    precision: str = setting(
        LOAD,
        "str",
        "single",
        "The arithmetic. `half` is gpu-burn's tensor mode: the data stays FP32, and cuBLAS may multiply it in "
        "FP16 on tensor cores. gpu-burn has no true FP16 mode.",
        choices=["single", "double", "half"],
    )
    memory_percent: int = setting(LOAD, "int", 90, "The share of each GPU's free memory to use.", between=(1, 100))
    duration: int = setting(
        LOAD, "int", 0, "Seconds of load in a cycle. With 0 the load never stops.", between=(0, 365 * DAY)
    )
    cycles: int = setting(LOAD, "int", 1, "Cycles of a timed run. 0 repeats until removed.", between=(0, 100000))
    sample_interval: int = setting(LOAD, "int", 5, "Seconds between nvidia-smi samples.", between=(1, 60))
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

    vm_cpus: int | None = setting(VM, "int", None, "Virtual CPUs. By default 2, and 2 for each GPU.", between=(1, 512))
    vm_memory: str | None = setting(
        VM, "str", None, "Guest memory, such as `16Gi`. By default 4Gi, and 4Gi for each GPU.", format="size"
    )
    node: str | None = setting(VM, "str", None, "The node to run on.", format="name")
    node_selector: dict[str, str] = setting(VM, "dict", {}, "Labels that the node must have.", format="labels")
    tolerations: list[dict[str, Any]] = setting(
        VM,
        "list",
        [],
        "Further tolerations. Taints with the key `nvidia.com/gpu` are always tolerated.",
        elements="dict",
        format="tolerations",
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
        f"With no image and no other disk source, `{STOCK_IMAGE}` is imported into a DataVolume and set up.",
        format="image",
    )
    image_pull_secret: str | None = setting(DISK, "str", None, "The container disk's pull secret.", format="name")
    disk_registry: str | None = setting(
        DISK, "str", None, "A container disk to import into a DataVolume.", format="image"
    )
    disk_url: str | None = setting(
        DISK, "str", None, "The URL of a disk image to import. It shows in the VM's spec.", format="url", secret=True
    )
    disk_pvc: str | None = setting(
        DISK, "str", None, "A PVC to clone, as `name` or `namespace/name`.", format="reference"
    )
    disk_datasource: str | None = setting(
        DISK, "str", None, "A DataSource to clone, as `name` or `namespace/name`.", format="reference"
    )
    disk_secret: str | None = setting(
        DISK, "str", None, "A Secret with `accessKeyId` and `secretKey`, for a registry or URL import.", format="name"
    )
    disk_size: str = setting(DISK, "str", "40Gi", "The size of the DataVolume.", format="size")
    storage_class: str | None = setting(
        DISK, "str", None, "The DataVolume's storage class. By default the cluster's.", format="name"
    )

    driver_source: str = setting(
        GUEST, "str", "nvidia", "Whose packages a guest without a driver installs.", choices=["nvidia", "distribution"]
    )
    driver_module: str = setting(
        GUEST,
        "str",
        "open",
        "The kernel module. Volta and older need `proprietary`, and Blackwell `open`.",
        choices=["open", "proprietary"],
    )
    driver_version: str | None = setting(
        GUEST, "str", None, "A driver branch such as `580`, or a full version. By default the newest.", format="version"
    )
    driver_repository: str | None = setting(
        GUEST, "str", None, "A mirror of NVIDIA's folder `compute/cuda/repos`.", format="guest url", secret=True
    )
    driver_url: str | None = setting(
        GUEST,
        "str",
        None,
        "A driver to install instead, such as the vGPU guest driver: a `.run`, `.deb` or `.rpm` file.",
        format="guest url",
        secret=True,
    )
    driver_sha256: str | None = setting(GUEST, "str", None, "That driver's checksum.", format="sha256")
    tool_url: str | None = setting(
        GUEST, "str", None, "A tar or zip archive that holds the load tool, prebuilt.", format="guest url", secret=True
    )
    tool_sha256: str | None = setting(GUEST, "str", None, "That archive's checksum.", format="sha256")
    guest_setup_script: str | None = setting(
        GUEST,
        "str",
        None,
        "Your own commands, run as root before anything is installed. Without a `#!` line, `sh -e` runs them.",
        format="text",
        secret=True,
    )
    guest_proxy: str | None = setting(
        GUEST, "str", None, "The HTTP proxy for the set-up.", format="guest url", secret=True
    )
    guest_no_proxy: str | None = setting(GUEST, "str", None, "Hosts and domains to reach without it, joined by commas.")
    package_mirror: str | None = setting(
        GUEST,
        "str",
        None,
        "A URL that stands for the distribution's own hosts, with the same paths below it.",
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

    replace: bool = setting(
        WATCH,
        "bool",
        False,
        "Replace your own run of this name if its settings differ or it is over. Its evidence is saved first.",
    )
    capacity_timeout: int = _seconds(0, "Seconds to wait for a busy GPU to become free.", low=0)
    observe: int = _seconds(120, "Seconds of load after which an endless run is judged. It needs three batches too.")
    timeouts: Timeouts = setting(WATCH, Timeouts, None, "Time limits of the stages, in seconds.")
    thresholds: Thresholds = setting(
        WATCH, Thresholds, None, "What counts as a fault. They are stored with the run, for later collections."
    )
    all: bool = setting(WATCH, "bool", False, "Clean up every run of yours in the namespace, not only the named one.")
    all_owners: bool = setting(WATCH, "bool", False, "Let the clean-up take other owners' runs too.")

    logs: list[str] = setting(
        ROLE, "list", [], "For `gpu_analyze.yml`: a file, a folder, or a list of them.", elements="path"
    )
    build_dir: str = setting(ROLE, "path", "gpuproof-image", "For `gpu_golden_image.yml`: the folder to write.")
    wait: bool = setting(ROLE, "bool", True, "With `false`, launch the run and return without a verdict.")
    kubeconfig: str | None = setting(
        ROLE, "path", None, "The kubeconfig file. By default kubernetes.core's: `K8S_AUTH_*`, `KUBECONFIG` and so on."
    )
    context: str | None = setting(ROLE, "str", None, "The kubeconfig's context.")

    # The thresholds that the user set, as opposed to defaults. Only these override a run's own.
    chosen_thresholds: dict[str, Any] = field(default_factory=dict)
