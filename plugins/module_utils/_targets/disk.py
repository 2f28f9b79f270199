"""Read from a VM's DataVolume, its claims and CDI's importer how the filling of its disk goes."""

from __future__ import annotations

import re
from decimal import Decimal

from .._common.objects import condition, container_statuses, dig, explanation
from .._common.quantities import quantity
from .._findings.finding import finding
from .._findings.log_patterns import signatures
from .._findings.subject import Subject
from .._model.workload_state import DISK, Diagnosis, WorkloadState
from . import disruptions, quota, scheduling

FAILING = ("Error", "ImagePullFailed", "CrashLoopBackOff")
# In these phases CDI does nothing until the scheduler has chosen a node.
_WAITING_FOR_A_NODE = ("WaitForFirstConsumer", "PendingPopulation")


def diagnose(seen: WorkloadState, subject: Subject) -> Diagnosis | None:
    """Return None when the disk is not what the VM is waiting for.

    With volume populators, the launcher pod exists from the start, and the scheduler holds it until the disk is full.
    """
    status = dig(seen.data_volume, "status", default={})
    if status.get("phase") == "Failed":  # which fails the instance too
        return _failure(seen, subject)
    if status.get("phase") == "Succeeded" or seen.node or disruptions.launcher_lost(seen, subject):
        return None
    if not seen.data_volume:
        return _by_the_vm_alone(seen, subject)
    for step in (_failure, _missing_prerequisite, _quota, scheduling.importer):
        if diagnosis := step(seen, subject):
            return diagnosis
    if status.get("phase") in _WAITING_FOR_A_NODE and not seen.storage_node:
        return None
    state = [status.get("phase"), *seen.events("ErrClaimNotValid", "ProvisioningFailed")[-1:]]
    percent_done = status.get("progress", "").replace("N/A", "")
    return Diagnosis(DISK, " ".join(["the disk:", *filter(None, state)]), percent_done=percent_done)


def _by_the_vm_alone(seen: WorkloadState, subject: Subject) -> Diagnosis | None:
    """For a user who may not read DataVolumes."""
    said = dig(seen.workload, "status", "printableStatus")
    if said == "Provisioning":
        return Diagnosis(DISK, "the disk")
    if said == "DataVolumeError":
        evidence = ["the VM's status is DataVolumeError", "you may not read the DataVolume, which has the reason"]
        return Diagnosis(DISK, "CDI to try again", finding("disk-import-failed", subject, None, evidence))
    return None


def _failure(seen: WorkloadState, subject: Subject) -> Diagnosis | None:
    running = condition(seen.data_volume, "Running", "False")
    gave_up = dig(seen.data_volume, "status", "phase") == "Failed"
    if not (gave_up or running.get("reason") in FAILING):
        return None
    endings = [
        dig(status, state, "terminated", default={})
        for status in container_statuses(seen.importer)
        for state in ("state", "lastState")
    ]
    lines = list(filter(None, [explanation(running), *map(explanation, endings)])) or ["phase: Failed"]
    # An importer that cannot open its device goes on, and ends by saying that the disk is too small.
    if known := signatures.recognise(signatures.IMPORT, [*lines, *seen.importer_log]):
        return Diagnosis(DISK, cause=signatures.finding_of(known, subject, lines), fatal=True)
    fatal = gave_up or any(map(signatures.is_permanent, lines))
    return Diagnosis(DISK, f"CDI to try again: {lines[0]}", finding("disk-import-failed", subject, None, lines), fatal)


def _missing_prerequisite(seen: WorkloadState, subject: Subject) -> Diagnosis | None:
    if _is_under_way(seen):
        return None
    if missing := [line for line in seen.events() if re.search(r"storageclass\S* \S+ not found", line, re.IGNORECASE)]:
        return Diagnosis(DISK, cause=finding("storage-class-missing", subject, None, missing), fatal=True)
    if missing := seen.events("CloneWithoutSource"):
        cause = finding("disk-source-missing", subject, "The disk's source does not exist.", missing)
        return Diagnosis(DISK, cause=cause, fatal=True)
    return None


def _quota(seen: WorkloadState, subject: Subject) -> Diagnosis | None:
    if _is_under_way(seen):  # an Event stays after the quota has made room
        return None
    states = dig(seen.data_volume, "status", "conditions", default=[])
    lines = [explanation(state) for state in states if state.get("reason") == "ErrExceededQuota"]
    of_claims = seen.events(kind="PersistentVolumeClaim")
    lines += [line for line in of_claims if re.search("exceeded ?quota", line, re.IGNORECASE)][-1:]
    if not lines:
        return None
    sizes = [quantity(dig(claim, "spec", "resources", "requests", "storage", default=0)) for claim in seen.claims]
    own_use = {"requests.storage": sum(sizes, Decimal(0)), "persistentvolumeclaims": Decimal(len(sizes))}
    if quota.is_too_small(lines[-1], own_use):
        summary = "A ResourceQuota has no room for the claims that CDI needs to fill the disk."
        return Diagnosis(DISK, cause=finding("quota-exceeded", subject, summary, lines), fatal=True)
    summary = "A ResourceQuota has no room now for a claim or the pod that CDI needs to fill the disk."
    return Diagnosis(DISK, f"room in a quota: {lines[-1]}", finding("quota-in-use", subject, summary, lines))


def _is_under_way(seen: WorkloadState) -> bool:
    return str(dig(seen.data_volume, "status", "phase")).endswith("InProgress")
