"""Follow one boot of a run, in a VM, a pod or a host, until it can be judged."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from .._common.objects import Object, timestamp
from .._common.pauses import LONGEST_PAUSE
from .._findings.finding import Finding, finding
from .._kube.client import Cluster
from .._model import result
from .._model.result_types import Result
from .._model.run import Run
from .._model.status import OUTAGE, PAUSED, RunStatus
from .._model.workload_state import BOOT, CREATE
from .._protocol.summary import LOAD, SETUP, Summary
from .._settings.schema import Settings
from .._targets.base import Target
from .._targets.cluster import ClusterTarget
from .._targets.load_only import LoadOnlyTarget
from .._targets.registry import cluster_target

# How far a node's clock may be behind ours.
CLOCK_SKEW = 60
_CAPACITY = ("quota-in-use", "gpus-busy")
_START_STAGES = ("create", "disk", "schedule", "start", "boot", "setup")

StatusListener = Callable[[RunStatus, Summary | None, float], None]
T = TypeVar("T", bound=Target)


class RunWatcher(Generic[T]):
    """Looks at a target again and again, keeps the run's status, and applies the time limits."""

    def __init__(self, target: T, settings: Settings) -> None:
        self.target = target
        self.run = target.run
        self.evidence = target.evidence
        self.status = RunStatus(result.STARTING, CREATE)
        self._settings = settings
        self._stage = ""
        self._summaries = 0
        self._seconds_paused = 0.0
        self._seconds_queued = 0.0
        now = time.monotonic()
        self._stage_began = now
        self._heard = now  # when the agent last sent a summary
        self._answered = now  # when a look last succeeded

    @property
    def was_over(self) -> bool:
        """Whether the run had ended before this collection began."""
        return bool(self.evidence.first_seen and self.evidence.first_seen.final)

    @property
    def start_time_limit(self) -> int:
        """The seconds that all the stages before the load may take together."""
        return sum(self._settings.time_limit(stage, self.run.settings["count"]) for stage in _START_STAGES)

    def refresh(self) -> RunStatus:
        """Look once, and return the new status. No time limit is applied."""
        self.status = self.target.look()
        return self.status

    def check_once(self) -> RunStatus:
        """Refresh once. There is no time to notice a silent guest, so the age of its last summary is judged."""
        self.refresh()
        if not self.status.decided and (heard := self.evidence.transcript.last_heard()):
            self._apply_time_limits(0, time.time() - heard - CLOCK_SKEW, watched=False)
        if not self.status.decided and self._settings.if_unfinished == "accept":
            self._refuse_an_overdue_start()
        return self.status

    def poll(self) -> RunStatus:
        """Refresh, and apply the time limits. Return the status to show, which during an outage is the outage."""
        try:
            self.refresh()
        except self.target.outages as outage:
            self._heard = time.monotonic()  # the guest is not to blame for this silence
            if last := self.target.give_up(self.status, outage, self._heard - self._answered):
                self.status = last
                return last
            return RunStatus(self.status.state, OUTAGE, f"{self.target.server} to answer: {outage}")
        now = time.monotonic()
        self._advance_stage_clock(now, now - self._answered)
        self._answered = now
        if self.evidence.transcript.summaries_seen != self._summaries:
            self._summaries = self.evidence.transcript.summaries_seen
            self._heard = now
        if not self.status.decided:
            self._apply_time_limits(now - self._stage_began, now - self._heard, watched=True)
        if not self.status.decided:
            self.target.hasten(self.status)
        return self.status

    def wait(self, listener: StatusListener | None = None, until: Callable[[], bool] = lambda: False) -> None:
        """Poll until the boot's status is decided, or until the caller has seen enough."""
        began = time.monotonic()
        while True:
            shown = self.poll()
            silence = self._silence()
            if listener:
                listener(shown, self.evidence.summary, silence)
            if shown.decided or until():
                return
            pause = self.target.poll_interval(time.monotonic() - began, silence)
            time.sleep(LONGEST_PAUSE if shown.stage == OUTAGE else pause)

    def conclude(self) -> Result:
        """Save the evidence, and return the result."""
        self.target.save_diagnostics(self.status)
        return self.evidence.conclude(self.status, self.target.run_fields(), self.target.present_boot())

    def end(self, *findings: Finding, removable: bool) -> None:
        """Stop waiting, for the reasons that the findings give."""
        self.status = self.status.ended(*findings, removable=removable)

    def abort(self, *findings: Finding) -> None:
        """Stop waiting for a run that is known not to go on."""
        self.status = self.status.aborted(*findings, removable=False)

    def _silence(self) -> float:
        """Return the age of the newest summary. One that was there at the first look is dated by its node's clock."""
        since_heard = time.monotonic() - self._heard
        logged = self.evidence.transcript.last_heard()
        if logged and self.evidence.summary == self.evidence.first_seen:
            return max(since_heard, time.time() - logged - CLOCK_SKEW)
        return since_heard

    def _refuse_an_overdue_start(self) -> None:
        """One look cannot time a stage. A start that has outlasted all stages together is no healthy run, though."""
        if self.status.state != result.STARTING or self.evidence.boot > 1:
            return
        allowed = self._settings.capacity_timeout + self.start_time_limit
        waited = time.time() - timestamp(self.target.run_fields()["started"])
        if waited > allowed:
            summary = f"The load has not begun after {waited:.0f} s."
            late = finding("stage-timeout", self.run.subject, summary, [f"waiting for {self.status.awaited}"])
            self.end(*filter(None, [self.status.on_timeout, late]), removable=False)

    def _advance_stage_clock(self, now: float, passed: float) -> None:
        """Count the stage's time, leaving out a pause and as much waiting for capacity as the user allows.

        Each has one allowance for the whole boot, since both can come and go: KubeVirt resumes a VM with a full disk.
        """
        if self.status.stage == PAUSED:
            self._seconds_paused += passed
            self._stage_began += passed
            self._heard += passed
        elif self.status.stage != self._stage:
            self._stage = self.status.stage
            self._stage_began = now
        elif self.status.timeout_cause in _CAPACITY and self._seconds_queued < self._settings.capacity_timeout:
            self._seconds_queued += passed
            self._stage_began += passed

    def _apply_time_limits(self, in_stage: float, silent: float, watched: bool) -> None:
        """`watched` is false if the silence is inferred from two machines' clocks, which is no ground for a removal."""
        now = self.status
        limits = self._settings.timeouts
        subject = self.run.subject
        cards = self.run.settings["count"] if self.run.traits.passes_cards_through else 0
        reboot = self._settings.time_limit(BOOT, cards)
        is_rebooting = self.evidence.summary is not None and self.evidence.summary.is_rebooting
        patience = max(limits.silence, reboot) if is_rebooting else limits.silence
        if now.stage in (SETUP, LOAD) and silent > patience:
            summary = f"The {self.run.terms.guest} has sent nothing for {patience} s, in the stage {now.stage}."
            evidence = [*now.missing_proof, *self.evidence.transcript.last_lines]
            silence = finding("guest-went-silent", subject, summary, evidence)
            if watched and not self.run.endless:  # a hung guest never powers off, and would hold its GPU for good
                self.status = now.aborted(silence, removable=True)
            else:
                self.end(silence, removable=False)
        elif now.stage == PAUSED:
            if now.on_timeout and max(self._seconds_paused, silent) > limits.silence:
                self.abort(now.on_timeout)
        elif now.stage != LOAD and in_stage > (limit := self._settings.time_limit(now.stage, cards)):
            causes = [now.on_timeout] if now.on_timeout else []
            if now.timeout_cause != "stage-timeout":
                summary = f"The stage {now.stage} ran out of time after {limit} s."
                fix = f"Read events.json in the run's folder. If it is only slow, raise gpu_timeouts.{now.stage}."
                causes.append(finding("stage-timeout", subject, summary, [f"waiting for {now.awaited}"], fix))
            self.status = now.aborted(*causes, removable=True)


ClusterWatcher = RunWatcher[ClusterTarget]


def watch(cluster: Cluster, workload: Object, run: Run, settings: Settings, may_write: bool = False) -> ClusterWatcher:
    """Return a watcher for the present boot of a VM or a pod."""
    target = LoadOnlyTarget if run.load_name else cluster_target(run.mode)
    return RunWatcher(target(cluster, workload, run, settings, may_write), settings)
