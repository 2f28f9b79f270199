"""The VirtualMachine."""

from __future__ import annotations

from typing import Any

from .._common.modes import VGPU
from .._common.objects import Object, dig, merge_patch, nested
from .._devices.sources import source_of
from .._findings.finding import FindingsError
from .._model.run import Run
from .._settings.nvswitches import Attachment, attachment_of
from .._settings.schema import Settings
from .._settings.validation import invalid
from .scheduling import affinity_to, own_metadata, scheduling_fields, tolerations

LICENSE_LABEL = "GPUPROOF_LICENSE"
SUBSCRIPTION_LABEL = "GPUPROOF_RHSM"
HUGE_PAGE = "1Gi"


def virtual_machine(run: Run, settings: Settings, checked: bool = True) -> Object:
    """Turn `checked` off only to see the rest of the VM while its device is not chosen yet."""
    spec: Object = {
        # Every strategy but Once deletes a finished instance, and its console log with it. RerunOnFailure would leave
        # a load-only VM down after a preemption, because a guest that shuts down in time has succeeded.
        "runStrategy": "Always" if settings.load_vms else "Once",
        "template": {**own_metadata(settings), "spec": _instance(run, settings) | scheduling_fields(settings)},
    }
    if not settings.image:
        spec["dataVolumeTemplates"] = [_data_volume(run, settings)]
    identity = {
        "apiVersion": "kubevirt.io/v1",
        "kind": "VirtualMachine",
        "metadata": {
            "name": run.name,
            "namespace": run.namespace,
            "labels": run.labels(),
            "annotations": run.annotations(),
        },
        "spec": {"template": {"metadata": {"labels": run.labels()}}},
    }
    # The identity goes on last, so that no patch can make the VM unrecognisable.
    vm: Object = merge_patch(merge_patch({**own_metadata(settings), "spec": spec}, settings.vm_patch), identity)
    if attachment := attachment_of(settings.nvswitches):
        vm = _with_nvswitches(vm, attachment)
    elif settings.nvswitches and checked:
        name = f"{settings.prefix}nvswitches"
        summary = f"{name} must name the resource and its count here. The gpu_preflight module returns them."
        raise FindingsError(invalid(name, summary))
    if checked:
        check_patched(vm, run, settings)
    return vm


def _instance(run: Run, settings: Settings) -> Object:
    memory = settings.vm_memory or f"{4 + 4 * settings.count}Gi"
    instance: Object = {
        "domain": {
            # EFI sizes its MMIO window from the CPU's address width, and large cards need the host's.
            "cpu": {"cores": settings.vm_cpus or 2 + 2 * settings.count, "model": "host-passthrough"},
            # Secure Boot would refuse an unsigned NVIDIA module. The agent knows its own VM by the serial.
            "firmware": {"bootloader": {"efi": {"secureBoot": False}}, "serial": run.object_name},
            "memory": {"guest": memory},
            # VFIO locks all guest memory, so the cluster's overcommit must not lower the request.
            "resources": {"requests": {"memory": memory}},
            "devices": {
                "gpus": [_gpu(index, settings) for index in range(settings.count)],
                "disks": [{"name": name, "disk": {"bus": "virtio"}} for name in ("root", "cloudinit")],
                "interfaces": [{"name": "default", "masquerade": {}}],
                "rng": {},
                "logSerialConsole": True,
            },
        },
        "networks": [{"name": "default", "pod": {}}],
        "volumes": [
            {"name": "root", **_root_volume(run, settings)},
            {"name": "cloudinit", "cloudInitNoCloud": {"secretRef": {"name": run.object_name}}},
        ],
        # A GPU VM cannot migrate, so any other strategy blocks node drains.
        "evictionStrategy": "None",
        "tolerations": tolerations(settings),
    }
    if settings.count:
        instance |= source_of(str(settings.device_name)).workload_fields(run.object_name)
    if settings.vm_tuned:  # KubeVirt refuses the NUMA layout without the other two
        instance["domain"]["cpu"] |= {"dedicatedCpuPlacement": True, "numa": {"guestMappingPassthrough": {}}}
        instance["domain"]["memory"]["hugepages"] = {"pageSize": HUGE_PAGE}
    for name, secret, label in (
        ("license", settings.license_secret, LICENSE_LABEL),
        ("subscription", settings.subscription_secret, SUBSCRIPTION_LABEL),
    ):
        if secret:  # as a disk, so that what it holds passes through nothing of ours
            instance["domain"]["devices"]["disks"].append({"name": name, "disk": {"bus": "virtio"}})
            instance["volumes"].append({"name": name, "secret": {"secretName": secret, "volumeLabel": label}})
    if settings.node_selector:
        instance["nodeSelector"] = settings.node_selector
    if settings.node:
        instance["affinity"] = affinity_to(settings.node)
    return instance


def _gpu(index: int, settings: Settings) -> Object:
    name = str(settings.device_name)
    gpu: Object = {"name": f"gpu{index}", **source_of(name).vm_request(name, index)}
    if settings.mode == VGPU:
        # Left unsaid, the first vGPU gets a display. libvirt allows one boot framebuffer.
        gpu["virtualGPUOptions"] = {"display": {"enabled": settings.vgpu_display and index == 0}}
    return gpu


def _with_nvswitches(vm: Object, attachment: Attachment) -> Object:
    """Add the switches after the patch, whose own list of host devices would replace them."""
    path = ("spec", "template", "spec", "domain", "devices", "hostDevices")
    present = dig(vm, *path)
    others = present if isinstance(present, list) else []
    attached = sum(dig(device, "deviceName") == attachment.resource for device in others)
    added = [{"name": f"nvswitch{n}", "deviceName": attachment.resource} for n in range(attached, attachment.number)]
    extended: Object = merge_patch(vm, nested(path, [*others, *added]))
    return extended


def _root_volume(run: Run, settings: Settings) -> Object:
    if not settings.image:
        return {"dataVolume": {"name": run.object_name}}
    disk = {"image": settings.image.removeprefix("docker://"), "imagePullSecret": settings.image_pull_secret}
    return {"containerDisk": _without_blanks(disk)}


def _data_volume(run: Run, settings: Settings) -> Object:
    storage = {
        "accessModes": ["ReadWriteOnce"],  # CDI cannot work this out for provisioners that it does not know
        "resources": {"requests": {"storage": settings.disk_size}},
        "storageClassName": settings.storage_class,
        "volumeMode": settings.volume_mode,
    }
    return {
        "metadata": {"name": run.object_name, "labels": run.labels()},
        "spec": {**_disk_source(run, settings), "storage": _without_blanks(storage)},
    }


def _disk_source(run: Run, settings: Settings) -> Object:
    def reference(text: str) -> Object:
        namespace, _, name = text.rpartition("/")
        return {"namespace": namespace or run.namespace, "name": name}

    if settings.disk_datasource:
        return {"sourceRef": {"kind": "DataSource", **reference(settings.disk_datasource)}}
    if settings.disk_pvc:
        return {"source": {"pvc": reference(settings.disk_pvc)}}
    login = _without_blanks({"secretRef": settings.disk_secret})
    if settings.disk_url:
        return {"source": {"http": {"url": settings.disk_url, **login}}}
    image = (settings.disk_registry or settings.stock_image).removeprefix("docker://")
    return {"source": {"registry": {"url": f"docker://{image}", **login}}}


def check_patched(vm: Object, run: Run, settings: Settings) -> None:
    """Refuse a patch under which the result would be missing, or be about other GPUs."""

    def entries(*path: str) -> list[Any]:
        found = dig(vm, "spec", "template", "spec", *path)
        return found if isinstance(found, list) else []

    devices = dig(vm, "spec", "template", "spec", "domain", "devices")
    name = str(settings.device_name)
    source = source_of(name)
    requests = [source.vm_request(name, index) for index in range(max(1, settings.count))]
    attached = [
        item
        for key in ("gpus", "hostDevices")
        for item in entries("domain", "devices", key)
        if isinstance(item, dict) and any(request.items() <= item.items() for request in requests)
    ]
    claims = source.workload_fields(run.object_name) if settings.count else {}
    keeps_claims = all(claim in entries(key) for key, own in claims.items() for claim in own)
    secrets = [dig(volume, "cloudInitNoCloud", "secretRef", "name") for volume in entries("volumes")]
    if len(attached) != settings.count or not keeps_claims:
        problem = f"must leave the VM {settings.count} of {settings.device_name}, as {settings.prefix}count says"
    elif run.object_name not in secrets:
        problem = "must not replace the volumes: the cloud-init volume carries the agent"
    elif not dig(devices, "logSerialConsole") or dig(devices, "autoattachSerialConsole") is False:
        problem = "must leave the serial console and its log on: they carry the results"
    else:
        return
    raise FindingsError(invalid(f"{settings.prefix}vm_patch", f"{settings.prefix}vm_patch {problem}."))


def _without_blanks(mapping: Object) -> Object:
    return {key: value for key, value in mapping.items() if value is not None}
