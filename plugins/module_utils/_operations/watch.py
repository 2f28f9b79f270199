"""Follow one boot of a run in the cluster until it can be judged."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace

from .._common.objects import Object, dig, iso_time, scrubbed
from .._evidence.files import write_json
from .._evidence.recorder import EvidenceRecorder
from .._findings.finding import Finding, errors, finding
from .._judge import boots
from .._kube import kinds
from .._kube.client import ApiError, Cluster
from .._kube.pod_log import CONSOLE, ConsoleError, ConsoleLog
from .._manifests.pod import AGENT
from .._model import result
from .._model.run import FIRST_VMI, RETRY, Run
from .._model.status import RunStatus
from .._model.workload_state import CREATE, WorkloadState
from .._protocol.summary import LOAD, REBOOTING, SETUP, Summary
from .._settings.schema import Settings
from .._targets import assessment, incidents, observation
from .._targets.ephemeral_check import EphemeralCheck

# The kubelet reads the whole log file for each request, so a long wait asks less often.
# So does one that lists the nodes.
EAGER_SECONDS = 180
EAGER_POLL = 0.5
PATIENT_POLL = 2
# How far a node's clock may be behind ours.
CLOCK_SKEW = 60
# KubeVirt doubles its pause after each refusal, up to 17 minutes. A change to the object makes it try at once.
QUOTA_RETRY_SECONDS = 5
_CAPACITY = ("quota-in-use", "gpus-busy")

StatusListener = Callable[[RunStatus, Summary | None], None]


class RunWatcher:
    """Reads one boot's objects and console log, saves the records, and keeps the run's status."""

    def __init__(self, cluster: Cluster, vm: Object, run: Run, settings: Settings, may_write: bool = False) -> None:
        self.run = run
        self.evidence = EvidenceRecorder(run, settings, boots.of(vm))
        self.seen = WorkloadState(vm)
        self.status = RunStatus(result.STARTING, CREATE)
        self._cluster = cluster
        self._vm = vm
        self._settings = settings
        self._may_write = may_write
        self._has_looked = False
        self._console = ConsoleLog(AGENT if run.in_pod else CONSOLE)
        self._ephemeral_check = EphemeralCheck(cluster, run.subject, may_write, settings.timeouts.start)
        self._pod: Object | None = None  # the last one seen
        self._node: str | None = None
        self._first_vmi: str | None = dig(vm, "metadata", "annotations", FIRST_VMI)
        self._incidents = self.evidence.folder.incidents(self.evidence.boot)
        self._stage = ""
        self._summaries = 0
        self._stage_began = self._heard = self._answered = self._retried = time.monotonic()
        self._seconds_paused = self._seconds_queued = 0.0
        for line in self.evidence.folder.console_lines(self.evidence.boot):
            self._console.note(line)
            self.evidence.transcript.feed(line)

    @property
    def was_over(self) -> bool:
        """Whether the run had ended before this collection began."""
        return bool(self.evidence.first_seen and self.evidence.first_seen.final)

    def refresh(self) -> RunStatus:
        """Read the cluster once, and return the new status. No time limit is applied."""
        run = self.run
        evidence = self.evidence
        seen = observation.observe(self._cluster, run)
        if boots.is_between(seen.vm):  # what is left of the last boot is no part of this one
            now = assessment.restarting(evidence.boot)
        else:
            self._read(seen)
            now = assessment.assess(
                run, seen, evidence.transcript, evidence.first_seen, self._settings.observe, evidence.limits
            )
            wanted = run.settings["node"] or next((boot.node for boot in evidence.earlier), None)
            if wanted and self._node not in (None, wanted):
                now = assessment.on_another_node(run, now, wanted, str(self._node))
            now = replace(now, findings=self._with_incidents(list(now.findings)))
        if run.settings["restarts"]:
            untouched = not assessment.interrupted(run, seen, had_records=True)
            now = assessment.across_boots(run, now, evidence.earlier, evidence.summary, evidence.limits, untouched)
        if run.settings["ephemeral_check"] and self._pod and evidence.summary and evidence.summary.gpus:
            now = self._ephemeral_check.apply(self._pod, evidence.summary, now)
        self.seen = seen
        self.status = now
        return now

    def check_once(self) -> RunStatus:
        """Refresh once. There is no time to notice a silent guest, so the age of its last summary is judged."""
        self.refresh()
        if not self.status.decided and (heard := self.evidence.transcript.last_heard()):
            self._apply_time_limits(0, time.time() - heard - CLOCK_SKEW)
        return self.status

    def poll(self) -> RunStatus:
        """Refresh, and apply the time limits. Return the status to show, which during an outage is the outage."""
        try:
            self.refresh()
        except (ApiError, ConsoleError) as error:
            self._heard = time.monotonic()  # the guest is not to blame for this silence
            if self._give_up(error, self._heard - self._answered):
                return self.status
            return RunStatus(self.status.state, "outage", f"the cluster to answer: {error}")
        now = time.monotonic()
        self._advance_stage_clock(now, now - self._answered)
        self._answered = now
        if self.evidence.transcript.summaries_seen != self._summaries:
            self._summaries = self.evidence.transcript.summaries_seen
            self._heard = now
        if not self.status.decided:
            self._apply_time_limits(now - self._stage_began, now - self._heard)
        if not self.status.decided and now - self._retried > QUOTA_RETRY_SECONDS:
            self._retry_after_a_quota()
        return self.status

    def wait(self, listener: StatusListener) -> None:
        """Poll until the boot's status is decided."""
        began = time.monotonic()
        while True:
            news = self.poll()
            listener(news, self.evidence.summary)
            if news.decided:
                return
            eager = time.monotonic() - began < EAGER_SECONDS and not self.seen.nodes and news is self.status
            time.sleep(EAGER_POLL if eager else PATIENT_POLL)

    def present_boot(self) -> boots.Boot:
        evidence = self.evidence
        pod = self._pod or self.seen.pod
        restart = boots.last_restart(self._vm)
        start = (self.seen.vmi or pod) if evidence.boot > 1 else self._vm
        began = evidence.transcript.agent_began()
        timings = result.timings(start, pod, evidence.summary, began) if start else {}
        return boots.Boot(evidence.summary or Summary(), self._node, timings, restart.get("released"))

    def conclude(self) -> Object:
        """Save the evidence, and return the result."""
        self._save_objects()
        fields = {**result.run_fields(self.run, self._vm), "in_cluster": self.seen.vm is not None}
        return self.evidence.conclude(self.status, fields, self.present_boot())

    def end(self, *findings: Finding, removable: bool) -> None:
        """Stop waiting, for the reasons that the findings give."""
        self.status = self.status.ended(*findings, removable=removable)

    def _read(self, seen: WorkloadState) -> None:
        self._remember_first_vmi(seen, is_first_look=not self._has_looked)
        self._has_looked = True
        if seen.node and not assessment.is_replaced(seen):
            self._node = seen.node
        lines = []
        # A replaced instance has a new log. It must not be added to this run's records.
        if seen.pod and (seen.phase == "Running" or seen.ended) and not assessment.is_replaced(seen):
            self._pod = seen.pod
            lines = self._console.read(
                self._cluster, seen.pod, running=not seen.ended and not assessment.is_going(seen)
            )
        self.evidence.add(lines)

    def _advance_stage_clock(self, now: float, passed: float) -> None:
        """A pause does not count against a stage, nor does as much waiting for capacity as the user allows.

        Each has one allowance for the whole boot, since both can come and go: KubeVirt resumes a VM with a full disk.
        """
        if self.status.stage == assessment.PAUSED:
            self._seconds_paused += passed
            self._stage_began += passed
            self._heard += passed
        elif self.status.stage != self._stage:
            self._stage = self.status.stage
            self._stage_began = now
        elif self._timeout_cause() in _CAPACITY and self._seconds_queued < self._settings.capacity_timeout:
            self._seconds_queued += passed
            self._stage_began += passed

    def _with_incidents(self, findings: list[Finding]) -> list[Finding]:
        if new := incidents.unsaved(findings, self._incidents):
            self._incidents += new
            self.evidence.folder.save_incidents(self.evidence.boot, self._incidents)
        return incidents.recalled(findings, self._incidents)

    def _retry_after_a_quota(self) -> None:
        refused = self.seen.vmi or self.seen.vm
        if self._may_write and refused and self.status.stage == CREATE and self._timeout_cause() == "quota-in-use":
            self._retried = time.monotonic()
            with contextlib.suppress(ApiError):  # then KubeVirt tries in its own time
                self._cluster.annotate(
                    kinds.VMI if self.seen.vmi else kinds.VM, refused, {RETRY: iso_time(time.time())}
                )

    def _timeout_cause(self) -> str | None:
        """The id of the finding that the stage would end with."""
        return self.status.on_timeout["id"] if self.status.on_timeout else None

    def _remember_first_vmi(self, seen: WorkloadState, is_first_look: bool) -> None:
        """The launch notes it, unless the instance had to wait for its disk or the note was refused."""
        if seen.vm and seen.vmi and not self._first_vmi:
            self._first_vmi = (
                "not recorded" if is_first_look and assessment.is_late(seen) else seen.vmi["metadata"]["uid"]
            )
            if self._may_write:
                with contextlib.suppress(ApiError):
                    self._cluster.annotate(kinds.VM, seen.vm, {FIRST_VMI: str(self._first_vmi)})
        if seen.vm and self._first_vmi:
            seen.vm["metadata"].setdefault("annotations", {})[FIRST_VMI] = self._first_vmi

    def _give_up(self, error: ApiError | ConsoleError, lasted: float) -> bool:
        """Return whether the error ends the wait. Trouble on the controller's side never makes the VM removable."""
        passing = self._cluster.may_recover(error) if isinstance(error, ApiError) else error.transient
        if passing and lasted < self._settings.timeouts.outage:
            return False
        self.end(error.finding(), removable=False)
        return True

    def _apply_time_limits(self, in_stage: float, silent: float) -> None:
        now = self.status
        limits = self._settings.timeouts
        subject = self.run.subject
        patience = max(limits.silence, limits.boot) if now.waiting_for == REBOOTING else limits.silence
        if now.stage in (SETUP, LOAD) and silent > patience:
            summary = f"The {self.run.terms.guest} has sent nothing for {patience} s, in the stage {now.stage}."
            evidence = [*now.missing_proof, *self.evidence.transcript.last_lines]
            self.end(finding("guest-went-silent", subject, summary, evidence), removable=False)
        elif now.stage == assessment.PAUSED:
            if now.on_timeout and max(self._seconds_paused, silent) > limits.silence:
                self.status = now.aborted(now.on_timeout, removable=False)
        elif now.stage != LOAD and in_stage > (limit := getattr(limits, now.stage)):
            summary = f"The stage {now.stage} ran out of time after {limit} s."
            fix = f"Remove what it was waiting for, or raise gpu_timeouts.{now.stage}."
            timeout = finding("stage-timeout", subject, summary, [f"waiting for {now.waiting_for}"], fix)
            explained = now.on_timeout and now.on_timeout["id"] == timeout["id"]
            self.status = now.aborted(*filter(None, [now.on_timeout, None if explained else timeout]), removable=True)

    def _save_objects(self) -> None:
        objects = observation.objects(self.seen)
        folder = self.evidence.folder
        if not objects:
            return  # keep what an earlier collection saved
        write_json(folder.path / "objects.json", scrubbed(objects))
        if self.status.state == result.ABORTED or errors(self.status.findings):
            with contextlib.suppress(ApiError):
                write_json(
                    folder.path / "events.json", scrubbed(observation.all_events(self._cluster, self.run, self.seen))
                )
                for name, text in observation.side_logs(self._cluster, self.seen).items():
                    folder.save_text(name, scrubbed(text))
