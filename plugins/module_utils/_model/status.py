"""How a run stands at one moment."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final, Literal

from .._findings.finding import Finding
from .result_types import RunState

# Those up to "setup" are named as in gpu_timeouts.
Stage = Literal["create", "disk", "schedule", "start", "boot", "setup", "load", "paused", "restart", "outage"]
PAUSED: Final = "paused"  # only gpu_timeouts.silence bounds it
OUTAGE: Final = "outage"  # it is only shown, and the run keeps its own stage


@dataclass(frozen=True)
class RunStatus:
    """It decides whether a VM may be deleted, so it is never changed: each step makes a new one."""

    state: RunState
    stage: Stage
    waiting_for: str = ""
    findings: Sequence[Finding] = ()
    missing_proof: Sequence[str] = ("the load has not begun",)
    decided: bool = False  # waiting longer would not change the verdict
    removable: bool = False  # the VM has nothing more to give
    on_timeout: Finding | None = None  # the cause to report if the stage runs out of time
    restart_due: bool = False
    percent_done: str = ""  # apart from waiting_for, because a new figure is no new situation

    @property
    def awaited(self) -> str:
        """What the run is waiting for, and how far that has come."""
        return f"{self.waiting_for} {self.percent_done}" if self.percent_done else self.waiting_for

    @property
    def timeout_cause(self) -> str | None:
        """The id of the finding that the stage would end with."""
        return self.on_timeout.id if self.on_timeout else None

    def with_findings(self, *findings: Finding) -> RunStatus:
        return replace(self, findings=[*self.findings, *findings])

    def with_missing_proof(self, what: str) -> RunStatus:
        return replace(self, missing_proof=[*self.missing_proof, what])

    def ended(self, *findings: Finding, removable: bool) -> RunStatus:
        """Return the status of a run that is waited for no longer, with the findings that say why."""
        return replace(self.with_findings(*findings), decided=True, removable=removable, restart_due=False)

    def aborted(self, *findings: Finding, removable: bool) -> RunStatus:
        """Return the same for a run that is known not to go on."""
        return replace(self.ended(*findings, removable=removable), state="aborted")
