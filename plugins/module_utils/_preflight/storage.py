"""Checks of what a DataVolume needs."""

from __future__ import annotations

import re

from .._data import Object, condition, dig, explanation, name_of
from .._findings.model import Finding, finding
from .._settings.table import Settings
from . import patches, placement
from .snapshot import Node, Snapshot

_DEFAULT_MARKS = ("storageclass.kubevirt.io/is-default-virt-class", "storageclass.kubernetes.io/is-default-class")
# Volumes of these provisioners can be filled from another node.
_NETWORKED = re.compile(r"ebs|pd\.csi|azure|rbd|ceph|cinder|nfs|vsphere|trident|longhorn|portworx")


def check(snapshot: Snapshot, settings: Settings, fitting: list[Node]) -> list[Finding]:
    if settings.image:
        return []
    if snapshot.cdis == []:
        return [finding("cdi-missing", "cluster", evidence=["the cluster has no CDI resource"])]
    findings = _source(snapshot, settings)
    if snapshot.storage_classes is None:
        return findings
    chosen = _storage_class(snapshot.storage_classes, settings.storage_class)
    if chosen:
        return findings + _importer(snapshot, chosen, fitting)
    names = [name_of(item) for item in snapshot.storage_classes]
    wanted = f"storage class {settings.storage_class}" if settings.storage_class else "default storage class"
    fix = (
        f"Name one, for example -e gpu_storage_class={names[0]}, or set gpu_image, which needs none." if names else None
    )
    evidence = [f"storage classes: {', '.join(names) or 'none'}"]
    return [*findings, finding("storage-class-missing", "cluster", f"The cluster has no {wanted}.", evidence, fix)]


def _storage_class(classes: list[Object], name: str | None) -> Object | None:
    if name:
        return next((item for item in classes if name_of(item) == name), None)
    marked = (
        item for mark in _DEFAULT_MARKS for item in classes if dig(item, "metadata", "annotations", mark) == "true"
    )
    return next(marked, None)


def _source(snapshot: Snapshot, settings: Settings) -> list[Finding]:
    source, reference = snapshot.disk_source, settings.disk_datasource or settings.disk_pvc
    kind = "DataSource" if settings.disk_datasource else "PVC"
    subject = f"{kind.lower()}/{reference}"
    if source == {}:
        return [finding("disk-source-missing", subject, f"The {kind} {reference} does not exist.", ["HTTP 404"])]
    if unready := condition(source, "Ready", "False"):
        return [
            finding("disk-source-missing", subject, f"The {kind} {reference} is not ready.", [explanation(unready)])
        ]
    return []


def _importer(snapshot: Snapshot, storage_class: Object, fitting: list[Node]) -> list[Finding]:
    waits = storage_class.get("volumeBindingMode") == "WaitForFirstConsumer"
    if not snapshot.cdis or not waits or _NETWORKED.search(storage_class["provisioner"]):
        return []
    cdi, path = snapshot.cdis[0], ("spec", "workload", "tolerations")
    barred = [
        (node, taint) for node in fitting for taint in placement.untolerated(node.taints, dig(cdi, *path, default=[]))
    ]
    if not barred:
        return []
    fix = None
    if not patches.target(snapshot).is_hyperconverged:
        tolerations = [{"key": key, "operator": "Exists"} for key in sorted({taint["key"] for _, taint in barred})]
        fix = f"Let the importer tolerate it:\n{patches.append('cdi', cdi, path, *tolerations)}"
    summary = f"If {name_of(storage_class)} is local storage, CDI's importer cannot reach it on {barred[0][0].name}."
    evidence = [f"{node.name}: CDI does not tolerate {placement.spelled_taint(taint)}" for node, taint in barred]
    return [finding("importer-cannot-reach-node", f"cdi/{name_of(cdi)}", summary, evidence, fix, warning=True)]
