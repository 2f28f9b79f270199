"""kubectl commands that change the object which the user must really edit, and keep what it holds."""

from __future__ import annotations

import json
import shlex
from typing import Any, NamedTuple

from .._data import Object, dig, labels_of, name_of
from .snapshot import Snapshot


class Target(NamedTuple):
    """Where KubeVirt's configuration is edited."""

    resource: str  # as kubectl names it
    item: Object
    parent: tuple[str, ...]  # of permittedHostDevices
    pci_selector: str

    @property
    def is_hyperconverged(self) -> bool:
        return self.resource.startswith("hyperconverged")

    @property
    def title(self) -> str:
        return "the HyperConverged resource" if self.is_hyperconverged else "the KubeVirt resource"


def target(snapshot: Snapshot) -> Target:
    """HyperConverged overwrites direct edits of the KubeVirt resource that it manages."""
    hco = snapshot.hyperconverged
    if hco is None and _is_managed(snapshot.kubevirt):
        # We may not read it, but what it has written into KubeVirt shows which lists it has.
        metadata = {"name": "kubevirt-hyperconverged", "namespace": snapshot.kubevirt["metadata"]["namespace"]}
        hco = {"apiVersion": "hco.kubevirt.io/v1beta1", "metadata": metadata, "spec": snapshot.configured(default={})}
    if hco is None:
        return Target("kubevirt", snapshot.kubevirt, ("spec", "configuration"), "pciVendorSelector")
    version = hco["apiVersion"].split("/")[1]
    parent = ("spec", "virtualization") if version == "v1" else ("spec",)
    # The version is spelt out, because the two lay the object out differently.
    return Target(f"hyperconvergeds.{version}.hco.kubevirt.io", hco, parent, "pciDeviceSelector")


def set_field(resource: str, item: Object, path: tuple[str, ...], value: Any) -> str:
    for key in reversed(path):
        value = {key: value}
    return _command(resource, item, "merge", value)


def append(resource: str, item: Object, path: tuple[str, ...], *values: Any) -> str:
    """A merge patch would replace a list, and a JSON patch cannot make the missing parents of one."""
    if not dig(item, *path):
        return set_field(resource, item, path, list(values))
    return _command(resource, item, "json", [{"op": "add", "path": f"{_pointer(path)}/-", "value": v} for v in values])


def replace_entry(resource: str, item: Object, path: tuple[str, ...], old: Any, new: Any) -> str:
    """Replace one entry of a list, or do nothing if the list has changed since it was read."""
    pointer = f"{_pointer(path)}/{dig(item, *path).index(old)}"
    operations = [{"op": "test", "path": pointer, "value": old}, {"op": "replace", "path": pointer, "value": new}]
    return _command(resource, item, "json", operations)


def kubectl(*words: str) -> str:
    return shlex.join(["kubectl", *words])


def _command(resource: str, item: Object, kind: str, patch: Any) -> str:
    namespace = item["metadata"].get("namespace")
    where = ["-n", namespace] if namespace else []
    return kubectl("patch", resource, name_of(item), *where, f"--type={kind}", "-p", json.dumps(patch))


def _pointer(path: tuple[str, ...]) -> str:
    return "/" + "/".join(path)


def _is_managed(kubevirt: Object) -> bool:
    owners = [owner.get("kind") for owner in dig(kubevirt, "metadata", "ownerReferences", default=[])]
    return "HyperConverged" in owners or labels_of(kubevirt).get("app.kubernetes.io/managed-by") == "hco-operator"
