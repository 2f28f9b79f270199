"""Say how to permit a device."""

from __future__ import annotations

import difflib
import re

from .._common.modes import VGPU
from .._common.objects import Object, dig
from .._findings.finding import Finding, finding
from .._findings.fix import Fix
from .._findings.subject import Subject
from .._model.snapshot import Snapshot
from . import devices, patches
from .devices import MDEV_LIST, NOT_A_GPU, PCI_LIST
from .source import Device

_NFD_DEVICE = re.compile(r"feature\.node\.kubernetes\.io/pci-(?:030[02]_)?10de_([0-9a-f]{4})\.present")
# Device ids of common cards, by the end of the name that NVIDIA's plugin gives them.
_DEVICE_IDS = {
    "_TESLA_T4": "1EB8",
    "_A10": "2236",
    "_A30_PCIE": "20B7",
    "_A40": "2235",
    "_A100_PCIE_40GB": "20F1",
    "_A100_PCIE_80GB": "20B5",
    "_A100_SXM4_40GB": "20B0",
    "_A100_SXM4_80GB": "20B2",
    "_L4": "27B8",
    "_L40S": "26B9",
    "_H100_PCIE": "2331",
    "_H100_SXM5_80GB": "2330",
    "_H200_SXM_141GB": "2335",
    **{ending: pci_id.removeprefix("10de:") for ending, pci_id in devices.NVSWITCH_IDS_BY_NAME.items()},
}


def not_permitted(snapshot: Snapshot, device: Device, meant: Device | None) -> Finding:
    target = patches.target(snapshot)
    listed = [entry["resourceName"] for _, entry in devices.allow_list(snapshot)]
    evidence = [f"permittedHostDevices has: {', '.join(listed) or 'nothing'}"]
    evidence += [f"{node.name} offers {device.total(node)} of {device.name}" for node in device.nodes[:3]]
    close = [name for name in listed if difflib.SequenceMatcher(None, name.lower(), device.name.lower()).ratio() > 0.9]
    evidence += [f"{name} is close, but names must be equal" for name in close]
    summary = f"{device.name} is not in KubeVirt's permittedHostDevices."
    if meant:
        fix = f"Use the name that is permitted: -e gpu_device_name={meant.name}"
        return finding(
            "device-not-permitted", Subject(name=device.name), f"{summary} Did you mean {meant.name}?", evidence, fix
        )
    return finding("device-not-permitted", Subject(name=device.name), summary, evidence, _how_to_permit(target, device))


def permission(target: patches.ConfigResource, device: Device) -> patches.Edit:
    """Return the edit that permits a device.

    It replaces an entry that is disabled, or that leaves no room for another.
    """
    list_name = MDEV_LIST if device.kind == VGPU else PCI_LIST
    key = "mdevNameSelector" if device.kind == VGPU else target.pci_selector
    path = (*target.parent, "permittedHostDevices", list_name)
    entries: list[Object] = dig(target.item, *path, default=[])
    disabled = next((e for e in entries if e["resourceName"] == device.name and e.get("disabled")), None)
    if disabled:
        return patches.Edit(path, {**disabled, "disabled": False}, in_list=True, replaces=disabled)

    selector = _selector(device)
    if selector is None:
        taken = {entry.get(key, "").upper() for entry in entries}
        selector = next(s for s in (f"10DE:{number:04X}" for number in range(0xFFFF, 0, -1)) if s not in taken)
    # KubeVirt advertises only what it lists, so a device that is offered and not listed has another provider.
    entry = {key: selector, "resourceName": device.name, "externalResourceProvider": True}
    same = next((e for e in entries if e.get(key, "").upper() == selector.upper()), None)
    # HyperConverged allows one entry for each selector.
    return patches.Edit(path, entry, in_list=True, replaces=same if target.is_hyperconverged else None)


def selector_note(target: patches.ConfigResource, device: Device, edit: patches.Edit) -> str:
    if _selector(device):
        return ""
    selector = edit.value[target.pci_selector]
    return f" ({selector} stands for the id that lspci -nn shows; KubeVirt does not match it for an external provider)"


def _how_to_permit(target: patches.ConfigResource, device: Device) -> Fix:
    edit = permission(target, device)
    command = edit.command(target)
    if not edit.replaces:
        return Fix(f"Add it to {target.title}{selector_note(target, device, edit)}:", [command])
    listed_as = edit.replaces["resourceName"]
    if listed_as == device.name and edit.replaces.get("disabled"):
        return Fix(f"Its entry in {target.title} is disabled. Enable it:", [command])
    return Fix(f"This card is listed as {listed_as} in {target.title}. Rename it:", [command])


def _selector(device: Device) -> str | None:
    return device.name.rpartition("/")[2].replace("_", " ") if device.kind == VGPU else _pci_selector(device)


def _pci_selector(device: Device) -> str | None:
    short = device.name.rpartition("/")[2].upper()
    labelled = {match[1] for node in device.nodes for match in map(_NFD_DEVICE.fullmatch, node.labels) if match}
    ids = [short] if re.fullmatch("[0-9A-F]{4}", short) else []  # the plugin's name for a card that it does not know
    ids += [number for ending, number in _DEVICE_IDS.items() if short.endswith(ending)]
    ids += labelled if len(labelled) == 1 and device.kind != NOT_A_GPU else []  # the labels are of the GPUs
    return f"10DE:{ids[0].upper()}" if ids else None
