"""The ResourceClaimTemplate from which Kubernetes makes a claim for each of a run's pods."""

from __future__ import annotations

from .._common.dra import CLASSES, DRIVER, GROUP, VM_CLASS, CardName, card_names
from .._common.objects import Object
from .._devices.dra import request_name
from .._findings.finding import FindingsError
from .._model.recorded_settings import canonical
from .._model.run import Run
from .._settings.schema import Settings
from .._settings.validation import invalid

CARD_ADDRESSES = "gpuproof.io/card-addresses"
# KubeVirt uses the legacy VFIO interface, and libvirt needs /dev/vfio/vfio beside the card's own device.
_FOR_KUBEVIRT = {
    "apiVersion": "resource.nvidia.com/v1beta1",
    "iommu": {"backendPolicy": "LegacyOnly", "enableAPIDevice": True},
    "kind": "VfioDeviceConfig",
}


def claim_template(run: Run, settings: Settings, addresses: dict[str, str] | None = None) -> Object | None:
    """Return the template, or None for a run that needs none. `addresses` are those of the cards, by their UUIDs."""
    device_class = str(settings.device_name)
    cards = card_names(settings.cards)
    if run.is_preparation:
        return None
    if device_class not in CLASSES:
        if cards:
            summary = f"Only DRA can ask for a particular card, and {device_class} is a device plugin's."
            raise FindingsError(invalid(f"{settings.prefix}cards", summary))
        return None
    # KubeVirt takes exactly one device from each request.
    requests: list[Object] = [
        {"name": request_name(index), "exactly": {"deviceClassName": device_class}} for index in range(settings.count)
    ]
    for request, card in zip(requests, cards, strict=False):
        request["exactly"]["selectors"] = [{"cel": {"expression": _selector(card, device_class, settings)}}]
    devices: Object = {"requests": requests}
    if device_class == VM_CLASS:
        devices["config"] = [{"opaque": {"driver": DRIVER, "parameters": _FOR_KUBEVIRT}}]
    metadata: Object = {"name": run.object_name, "namespace": run.namespace, "labels": run.labels()}
    if addresses:
        metadata["annotations"] = {CARD_ADDRESSES: canonical(addresses)}
    return {
        "apiVersion": f"{GROUP}/v1",
        "kind": "ResourceClaimTemplate",
        "metadata": metadata,
        "spec": {"metadata": {"labels": run.labels()}, "spec": {"devices": devices}},
    }


def _selector(card: CardName, device_class: str, settings: Settings) -> str:
    """A device for VMs does not have its card's UUID, and an address means one card only on one node."""
    if card.uuid and device_class != VM_CLASS:
        return f'device.attributes["{DRIVER}"].uuid == "{card.uuid}"'
    if not (card.address and settings.node):
        prefix = settings.prefix
        summary = (
            f"To claim {card}, {prefix}cards must have its PCI address and {prefix}node its node. "
            "The gpu_preflight module returns both, if it may list nodes and ResourceSlices."
        )
        raise FindingsError(invalid(f"{prefix}cards", summary))
    return f'device.attributes["resource.kubernetes.io"].pciBusID == "{card.address}"'
