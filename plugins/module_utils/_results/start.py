"""Read from a VM's objects how far its start has come, what it waits for, and whether it can still succeed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from .._data import Object, condition, container_statuses, dig, explanation
from .._findings import signatures
from .._findings.model import Finding, finding

# Stages, named as in gpu_timeouts. From BOOT on, the guest tells its own story.
CREATE, DISK, SCHEDULE, START, BOOT = "create", "disk", "schedule", "start", "boot"

_PULL_FAILURES = ("ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull")
# The scheduler's reasons that go away when other pods end, volumes bind or nodes recover.
_MAY_CLEAR = re.compile(
    r"Insufficient|Too many pods|unbound|not.ready|unreachable|pressure|persistentvolumeclaim|free storage",
    re.IGNORECASE,
)


@dataclass
class Sighting:
    """One look at a run's objects."""

    vm: Object | None
    vmi: Object | None = None
    pod: Object | None = None
    provisioning_pod: Object | None = None  # stands in for the launcher while storage waits for a node
    data_volume: Object | None = None
    importer: Object | None = None
    warnings: list[Object] = field(default_factory=list)  # Events about these objects
    missing_secrets: list[str] = field(default_factory=list)
    overcommit: int = 100

    @property
    def phase(self) -> str:
        return str(dig(self.vmi, "status", "phase", default=""))

    @property
    def ended(self) -> bool:
        return self.phase in ("Succeeded", "Failed") or dig(self.pod, "status", "phase") == "Failed"

    def events(self, *reasons: str) -> list[str]:
        """Newest last. A condition's message goes stale while its reason stays the same; Events do not."""
        chosen = [event for event in self.warnings if not reasons or event.get("reason") in reasons]
        return [explanation(event) for event in sorted(chosen, key=lambda event: event.get("lastTimestamp") or "")]


class Diagnosis(NamedTuple):
    stage: str
    waiting_for: str = ""
    # With `fatal`, why the VM will never start. Otherwise, what to report if the stage runs out of time.
    cause: Finding | None = None
    fatal: bool = False


def diagnose(seen: Sighting, subject: str) -> Diagnosis:
    if seen.phase == "Running" and not seen.ended:
        return Diagnosis(BOOT, "the guest's first record")
    for step in (_on_the_node, _creation, _disk, _scheduling, _pod_start):
        if diagnosis := step(seen, subject):
            return diagnosis
    if seen.pod:
        return Diagnosis(START, (seen.events() or ["the launcher pod and QEMU"])[-1])
    return Diagnosis(CREATE, (seen.events() or ["KubeVirt to create the launcher pod"])[-1])


def _on_the_node(seen: Sighting, subject: str) -> Diagnosis | None:
    # When the kubelet refuses a pod, only the pod says why.
    lines = [explanation(dig(seen.pod, "status", default={}))]
    unsynchronized = condition(seen.vmi, "Synchronized", "False")
    if "Domain" in unsynchronized.get("reason", ""):
        lines.append(explanation(unsynchronized))
    lines += seen.events("SyncFailed", "UnexpectedAdmissionError")
    for status in container_statuses(seen.pod):
        ending = dig(status, "state", "terminated", default={})
        if ending.get("exitCode") and status["name"] == "compute":
            lines.append(f"container compute: {explanation(ending)} (exit code {ending['exitCode']})")
    lines = list(filter(None, lines))
    node = dig(seen.pod, "spec", "nodeName")
    where = f"node/{node}" if node else subject

    if known := signatures.recognise(signatures.NODE, lines):
        finding_id, fix = known[0], None
        evidence = [known[1], *lines]
        if finding_id == "locked-memory-limit" and _is_overcommitted(seen):
            finding_id, fix = (
                "memory-overcommit",
                "Take the memory request out of gpu_vm_patch, or return memoryOvercommit to 100.",
            )
            evidence.append(f"developerConfiguration.memoryOvercommit: {seen.overcommit}")
        return Diagnosis(START, cause=finding(finding_id, where, None, evidence, fix), fatal=True)
    if seen.phase == "Succeeded":
        return Diagnosis(
            START,
            cause=finding(
                "vm-stopped", subject, "The guest powered off before the run was over.", ["VMI phase: Succeeded"]
            ),
            fatal=True,
        )
    if seen.ended:
        evidence = [*lines, *seen.events()] or ["VMI phase: Failed"]
        return Diagnosis(
            START,
            cause=finding("vm-start-failed" if seen.events("SyncFailed") else "vm-crashed", where, None, evidence),
            fatal=True,
        )
    if lines:  # virt-handler tries again, and an error that we do not know may pass
        return Diagnosis(START, lines[-1], finding("vm-start-failed", where, None, lines))
    return None


def _is_overcommitted(seen: Sighting) -> bool:
    domain = dig(seen.vmi, "spec", "domain")
    return seen.overcommit > 100 and dig(domain, "resources", "requests", "memory") != dig(domain, "memory", "guest")


def _creation(seen: Sighting, subject: str) -> Diagnosis | None:
    if seen.pod:
        return None  # earlier refusals have been overcome
    states = [condition(seen.vm, "Failure", "True"), condition(seen.vmi, "Synchronized", "False")]
    lines = [explanation(state) for state in states if state.get("reason", "").startswith("Failed")]
    if not seen.data_volume:
        lines += seen.events("UnauthorizedDataVolumeCreate")
    missing_pvc = seen.events("FailedPvcNotFound") or [line for line in lines if "FailedPvcNotFound" in line]
    # The PVC of our own DataVolume is missing for a moment in every start.
    own_disks = [template["metadata"]["name"] for template in dig(seen.vm, "spec", "dataVolumeTemplates", default=[])]
    if foreign := [line for line in missing_pvc if not any(name in line for name in own_disks)]:
        return Diagnosis(
            CREATE,
            cause=finding("disk-source-missing", subject, "A PVC of the VM does not exist.", foreign),
            fatal=True,
        )
    lines = [line for line in lines if line not in missing_pvc and "FailedPvcNotFound" not in line]
    if not lines:
        return None
    lines += seen.events("FailedCreate", "FailedDataVolumeCreate")[-1:]
    cause = finding(signatures.identify(signatures.CREATION, lines, "vm-rejected"), subject, None, lines)
    return Diagnosis(CREATE, lines[-1], cause, fatal=not signatures.is_transient(lines[-1]))


def _disk(seen: Sighting, subject: str) -> Diagnosis | None:
    status = dig(seen.data_volume, "status", default={})
    if not seen.data_volume or status.get("phase") == "Succeeded" or seen.pod:
        return None
    running = condition(seen.data_volume, "Running", "False")
    if running.get("reason") in ("Error", "ImagePullFailed", "CrashLoopBackOff") or status.get("phase") == "Failed":
        endings = [
            dig(s, state, "terminated", default={})
            for s in container_statuses(seen.importer)
            for state in ("state", "lastState")
        ]
        lines = list(filter(None, [explanation(running), *map(explanation, endings)])) or ["phase: Failed"]
        fatal = status.get("phase") == "Failed" or any(map(signatures.is_permanent, lines))
        return Diagnosis(
            DISK, f"CDI to try again: {lines[0]}", finding("disk-import-failed", subject, None, lines), fatal
        )
    if stuck := explanation(condition(seen.importer, "PodScheduled", "False")):
        if "taint" in stuck and not _MAY_CLEAR.search(stuck):
            return Diagnosis(DISK, cause=finding("importer-cannot-reach-node", subject, None, [stuck]), fatal=True)
        return Diagnosis(DISK, f"a node for CDI's importer: {stuck}")
    if condition(seen.provisioning_pod, "PodScheduled", "False"):
        return None  # the disk waits for the scheduler
    if missing := [line for line in seen.events() if re.search(r"storageclass\S* \S+ not found", line, re.IGNORECASE)]:
        return Diagnosis(DISK, cause=finding("storage-class-missing", subject, None, missing), fatal=True)
    state = [
        status.get("phase"),
        status.get("progress", "").replace("N/A", ""),
        *seen.events("ErrClaimNotValid", "ProvisioningFailed")[-1:],
    ]
    return Diagnosis(DISK, " ".join(["the disk:", *filter(None, state)]))


def _scheduling(seen: Sighting, subject: str) -> Diagnosis | None:
    pod = seen.pod or seen.provisioning_pod
    if not pod or dig(pod, "spec", "nodeName"):
        return None
    refusal = condition(pod, "PodScheduled", "False")
    # What follows "preemption:" is about evicting other pods, and repeats the reasons in other words.
    message = refusal.get("message", "").partition("preemption:")[0].strip()
    if refusal.get("reason") != "Unschedulable":
        return Diagnosis(SCHEDULE, message or "the scheduler")
    if not _MAY_CLEAR.search(message):
        return Diagnosis(SCHEDULE, cause=finding("vm-unschedulable", subject, None, [message]), fatal=True)
    busy = finding("gpus-busy", subject, "No node had room for the VM in time.", [message])
    return Diagnosis(SCHEDULE, f"a node: {message}", busy if "Insufficient" in message else None)


def _pod_start(seen: Sighting, subject: str) -> Diagnosis | None:
    if seen.missing_secrets:
        summary = f"The Secret {seen.missing_secrets[0]} that the VM mounts does not exist."
        fix = "Run the same command again, which creates a missing cloud-init Secret. Create any other yourself."
        return Diagnosis(
            START, cause=finding("secret-missing", subject, summary, seen.events("FailedMount"), fix), fatal=True
        )
    states = [dig(status, "state", "waiting", default={}) for status in container_statuses(seen.pod)]
    states.append(condition(seen.vmi, "Synchronized", "False"))
    lines = [explanation(state) for state in states if state.get("reason") in _PULL_FAILURES]
    if not lines:
        return None
    # A back-off's own message does not say why the pull failed.
    lines = [line for line in seen.events("Failed") if "pull" in line.lower()] + lines
    fatal = any(map(signatures.is_permanent, lines))
    return Diagnosis(START, f"an image: {lines[0]}", finding("image-pull-failed", subject, None, lines), fatal)
