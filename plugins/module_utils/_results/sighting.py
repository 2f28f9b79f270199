"""One look at a run's objects, and what can be concluded from it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .._data import Object, condition, dig, explanation
from .._findings.model import Finding
from .._preflight.snapshot import Node

# Stages, named as in gpu_timeouts. From BOOT on, the guest tells its own story.
CREATE, DISK, SCHEDULE, START, BOOT = "create", "disk", "schedule", "start", "boot"


@dataclass
class Sighting:
    vm: Object | None  # or the pod of gpu_mode=container, which is `pod` too
    vmi: Object | None = None
    pod: Object | None = None
    provisioning_pod: Object | None = None  # stands in for the launcher while storage waits for a node
    data_volume: Object | None = None
    importer: Object | None = None
    warnings: list[Object] = field(default_factory=list)  # Events about these objects
    missing_secrets: list[str] = field(default_factory=list)
    overcommit: int = 100
    nodes: list[Node] | None = None  # read only while a pod is unschedulable, and only if we may
    storage_node: str | None = None  # the node that the disk was placed on

    @property
    def in_pod(self) -> bool:
        return self.pod is not None and self.pod is self.vm

    @property
    def phase(self) -> str:
        return str(dig(self.pod if self.in_pod else self.vmi, "status", "phase", default=""))

    @property
    def ended(self) -> bool:
        return self.phase in ("Succeeded", "Failed") or dig(self.pod, "status", "phase") == "Failed"

    @property
    def unschedulable(self) -> bool:
        return any(condition(pod, "PodScheduled", "False") for pod in (self.pod, self.provisioning_pod, self.importer))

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
