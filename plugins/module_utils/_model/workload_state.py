"""One look at a run's objects, and what can be concluded from it."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from typing import ClassVar, Final, NamedTuple

from .._common.objects import Object, condition, dig, explanation, timestamp
from .._common.terms import OF_A_POD, OF_A_VM, Terms
from .._findings.finding import Finding
from .._findings.subject import Subject
from .run import FIRST_VMI
from .snapshot import Node
from .status import Stage

# Stages, named as in gpu_timeouts. From BOOT on, the guest tells its own story.
CREATE: Final = "create"
DISK: Final = "disk"
SCHEDULE: Final = "schedule"
START: Final = "start"
BOOT: Final = "boot"

# An Event outlasts its cause. A pod that has a node has got past these.
_BEFORE_A_NODE = {"FailedScheduling", "FailedResourceClaimCreation"}


@dataclass
class WorkloadState:
    """A VM, with its instance, its launcher pod and its disk."""

    terms: ClassVar[Terms] = OF_A_VM

    workload: Object | None  # None when it is gone
    vmi: Object | None = None
    pod: Object | None = None
    provisioning_pod: Object | None = None  # stands in for the launcher while storage waits for a node
    data_volume: Object | None = None
    claims: list[Object] = field(default_factory=list)  # the disk's, and its populator's
    importer: Object | None = None
    importer_log: list[str] = field(default_factory=list)  # read only while it fails
    compute_log: list[str] = field(default_factory=list)  # the end of the launcher's, read only once it has failed
    warnings: list[Object] = field(default_factory=list)  # Events about these objects
    missing_secrets: list[str] = field(default_factory=list)
    overcommit: int = 100
    nodes: list[Node] | None = None  # read only while a pod is unschedulable, and only if we may
    storage_node: str | None = None  # the node that the disk was placed on
    eviction_events: list[Object] = field(default_factory=list)  # read only when the pod is gone
    cordon: Object | None = None  # likewise: the taint of a cordoned node, or {} until it has one
    time: float = field(default_factory=time.time)  # of this look

    @property
    def objects(self) -> list[Object]:
        of_the_disk = (self.data_volume, *self.claims, self.importer)
        return list(filter(None, (self.workload, self.vmi, self.pod, self.provisioning_pod, *of_the_disk)))

    @property
    def phase(self) -> str:
        return str(dig(self.vmi, "status", "phase", default=""))

    @property
    def is_deleted(self) -> bool:
        return self.workload is None or bool(dig(self.workload, "metadata", "deletionTimestamp"))

    @property
    def is_going(self) -> bool:
        """Whether the workload or a part of it is being deleted."""
        return any(dig(item, "metadata", "deletionTimestamp") for item in (self.workload, self.vmi, self.pod))

    @property
    def is_replaced(self) -> bool:
        """Whether the instance is another than the run's first."""
        first = dig(self.workload, "metadata", "annotations", FIRST_VMI)
        return bool(first and self.vmi and self.vmi["metadata"]["uid"] != first)

    @property
    def device_name(self) -> str:
        """The extended resource that the workload asks for. It is empty for GPUs that come through a claim."""
        devices = dig(self.vmi, "spec", "domain", "devices", default={})
        return str((devices.get("gpus") or devices.get("hostDevices") or [{}])[0].get("deviceName", ""))

    @property
    def ended(self) -> bool:
        return self.phase in ("Succeeded", "Failed") or dig(self.pod, "status", "phase") == "Failed"

    @property
    def node(self) -> str | None:
        name: str | None = dig(self.pod, "spec", "nodeName") or dig(self.vmi, "status", "nodeName")
        return name

    @property
    def launcher_is_gone(self) -> bool:
        """Whether the instance has had a launcher pod, and has it no more."""
        if self.pod or (self.provisioning_pod and not dig(self.provisioning_pod, "metadata", "deletionTimestamp")):
            return False
        # An instance also fails when it loses the pod that stands in for the launcher while storage waits for a node.
        return bool(self.node) or bool(self.entered("Scheduling")) or self.phase == "Failed"

    @property
    def unschedulable(self) -> bool:
        pods = (self.pod, self.provisioning_pod, self.importer)
        return any(condition(pod, "PodScheduled", "False").get("reason") == "Unschedulable" for pod in pods)

    def entered(self, phase: str) -> float | None:
        """Return when the instance entered that phase, if it has."""
        for step in dig(self.vmi, "status", "phaseTransitionTimestamps", default=[]):
            if step.get("phase") == phase and step.get("phaseTransitionTimestamp"):
                return timestamp(step["phaseTransitionTimestamp"])
        return None

    def place(self, subject: Subject) -> Subject:
        """Return the subject of a finding about the node: that, or the run's own while it has none."""
        return Subject("node", self.node) if self.node else subject

    def events(self, *reasons: str, kind: str | None = None) -> list[str]:
        """Return the Events, newest last. A condition's message goes stale while its reason stays; Events do not."""
        chosen = [event for event in self.warnings if not reasons or event.get("reason") in reasons]
        chosen = [event for event in chosen if kind in (None, dig(event, "involvedObject", "kind"))]
        return [explanation(event) for event in sorted(chosen, key=lambda event: event.get("lastTimestamp") or "")]

    @property
    def last_complaint(self) -> str | None:
        """The newest Event that may still hold up the start."""
        reasons = {event.get("reason", "") for event in self.warnings}
        if dig(self.pod, "spec", "nodeName"):
            reasons -= _BEFORE_A_NODE
        lines = self.events(*reasons) if reasons else []
        return lines[-1] if lines else None


class PodState(WorkloadState):
    """The pod of gpu_mode=container, which is both the workload and its pod."""

    terms = OF_A_POD

    @property
    def objects(self) -> list[Object]:
        return [self.pod] if self.pod else []

    @property
    def phase(self) -> str:
        return str(dig(self.pod, "status", "phase", default=""))

    @property
    def device_name(self) -> str:
        limits = dig(self.pod, "spec", "containers")[0]["resources"]["limits"]
        return str(next((name for name in limits if "/" in name), ""))


class Diagnosis(NamedTuple):
    stage: Stage
    waiting_for: str = ""
    # With `fatal`, why the VM will never start. Otherwise, what to report if the stage runs out of time.
    cause: Finding | None = None
    fatal: bool = False
    percent_done: str = ""  # of a disk's import or clone, as CDI gives it
