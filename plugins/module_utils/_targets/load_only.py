"""A VM of a load-only run. KubeVirt replaces its instance whenever that ends, so an interruption is only news."""

from __future__ import annotations

from dataclasses import replace

from .._common.objects import Object, condition, dig, explanation, timestamp
from .._findings.finding import Finding, errors, finding, softened
from .._judge.proof import judge
from .._kube.client import Cluster
from .._model.result import ABORTED, RUNNING, STARTING
from .._model.run import FIRST_VMI, Run
from .._model.status import PAUSED, RunStatus
from .._model.workload_state import CREATE, SCHEDULE, Diagnosis, WorkloadState
from .._protocol.summary import LOAD, SETUP, Summary
from .._settings.schema import Settings
from . import claims, disruptions, observation
from .vm import VmTarget

_NO_PROOF = ["a load-only run proves nothing"]
_INTERRUPTIONS = ("vm-evicted", "vm-stopped", "vm-crashed")


class LoadOnlyTarget(VmTarget):
    """The records of all the VM's instances go to one transcript, in which each has a summary of its own."""

    def __init__(self, cluster: Cluster, workload: Object, run: Run, settings: Settings, may_write: bool) -> None:
        super().__init__(cluster, workload, run, settings, may_write)
        self.is_queued = False
        self.is_loading = False
        self.was_interrupted = False

    def look(self) -> RunStatus:
        seen = observation.observe_vm(self._cluster, self.run)
        self._remember_first_vmi(seen)
        has_lost_its_first = seen.is_replaced or bool(self._first_vmi and seen.workload and not seen.vmi)
        # Without this note, every instance counts as the run's own, and its log is read.
        dig(seen.workload, "metadata", "annotations", default={}).pop(FIRST_VMI, None)
        self._read_records(seen)
        self.seen = seen
        self._node = seen.node

        summaries = self.evidence.transcript.summaries()
        present = summaries.pop() if summaries and self._is_reporting(seen) else None
        diagnosis = self.diagnose_start(seen, self.run.subject)
        ending = diagnosis.cause if diagnosis.cause and diagnosis.cause.id in _INTERRUPTIONS else None
        self.is_queued = _is_queued(seen, diagnosis)
        self.was_interrupted = bool(has_lost_its_first or ending or summaries or (present and present.interruptions))
        findings = [item for summary in summaries for item in self._earlier_faults(summary)]
        if self.was_interrupted:
            findings.append(self._interruption_finding(seen, ending, present))
        if present:
            findings += judge(self.run, [present], self.evidence.limits)
            findings += self._remembered_faults(present)
        status = self._status(seen, diagnosis, None if ending else present, findings)
        self.is_loading = bool(present and status.state == RUNNING and not any(gpu.warming_up for gpu in present.gpus))
        return replace(status, missing_proof=_NO_PROOF)

    def _status(
        self, seen: WorkloadState, diagnosis: Diagnosis, present: Summary | None, findings: list[Finding]
    ) -> RunStatus:
        subject = self.run.subject
        cause = diagnosis.cause
        if seen.is_deleted or dig(seen.workload, "spec", "runStrategy") == "Halted":
            stopped = finding("vm-stopped", subject, "The VM was stopped or deleted, so it does not come back.")
            return RunStatus(ABORTED, diagnosis.stage, "", [*findings, stopped], decided=True)
        if self.is_queued:
            evidence = cause.evidence if cause else [diagnosis.waiting_for]
            queued = finding("load-queued", subject, None, evidence)
            return RunStatus(STARTING, diagnosis.stage, diagnosis.waiting_for or "a node", [*findings, queued])
        if diagnosis.fatal and cause and cause.id not in _INTERRUPTIONS:
            return RunStatus(ABORTED, diagnosis.stage, "", [*findings, cause], decided=True)
        if diagnosis.fatal:
            return RunStatus(STARTING, CREATE, "KubeVirt to start the VM again", findings)
        if paused := disruptions.pause(seen, subject):
            findings = [*disruptions.explained_by_a_pause(findings), softened(paused)]
            return RunStatus(STARTING, PAUSED, "the paused VM to resume", findings, on_timeout=paused)
        if present is None:
            waiting = RunStatus(STARTING, diagnosis.stage, diagnosis.waiting_for, findings, on_timeout=cause)
            return replace(waiting, percent_done=diagnosis.percent_done)
        if present.final:
            return RunStatus(ABORTED, LOAD, present.activity, findings, decided=True)
        if present.stage == SETUP:
            return RunStatus(STARTING, SETUP, present.activity, findings)
        if pause := disruptions.earlier_pause(seen, self.evidence.transcript, subject):
            findings = [*disruptions.explained_by_a_pause(findings), softened(pause)]
        return RunStatus(RUNNING, LOAD, present.activity, findings)

    def _is_reporting(self, seen: WorkloadState) -> bool:
        """Return whether the newest summary is the present launcher pod's. Its time is rounded down to a second."""
        heard = self.evidence.transcript.last_heard()
        created = dig(seen.pod, "metadata", "creationTimestamp")
        return bool(heard and created and seen.node and heard >= timestamp(created) + 1)

    def _earlier_faults(self, summary: Summary) -> list[Finding]:
        """Return an earlier instance's errors. They name its cards, since the VM may have other cards by now."""
        faults = []
        for item in errors(judge(self.run, [summary], self.evidence.limits)):
            cards = [f"GPU {gpu.index} was {gpu.uuid}" for gpu in summary.gpus if gpu.index in item.subject.gpus]
            words = f"Before an interruption: {item.summary}"
            faults.append(finding(item.id, self.run.subject, words, [*cards, *item.evidence], item.fix))
        return faults

    def _remembered_faults(self, present: Summary) -> list[Finding]:
        """Return what the VM's disk remembers of instances whose logs are gone, without the mere notices."""
        evidence = []
        for fault in present.earlier_faults:
            alone = Summary(faults=[replace(fault, subjects=[])])
            if fault.kind == "mismatch" or errors(judge(self.run, [alone], self.evidence.limits)):
                cards = ", ".join(fault.subjects) or "no GPU"
                evidence.append(f"{fault.kind} with {cards}: {next(iter(fault.evidence), fault.detail)}")
        return [finding("load-faults-earlier", self.run.subject, None, evidence)] if evidence else []

    def _interruption_finding(self, seen: WorkloadState, ending: Finding | None, present: Summary | None) -> Finding:
        evidence = [ending.summary, *ending.evidence] if ending else []
        for event in observation.launcher_evictions(self._cluster, self.run):
            evidence.append(f"{dig(event, 'metadata', 'creationTimestamp')} {explanation(event)}")
        if present and present.interruptions:
            evidence.append(f"interruptions that the VM's disk remembers: {present.interruptions}")
        if failures := dig(seen.workload, "status", "startFailure", "consecutiveFailCount"):
            evidence.append(f"starts that have failed in a row: {failures}")
        if created := dig(seen.vmi, "metadata", "creationTimestamp"):
            evidence.append(f"the present instance was created at {created}")
        return finding("load-interrupted", self.run.subject, None, evidence)


def _is_queued(seen: WorkloadState, diagnosis: Diagnosis) -> bool:
    """A node that a drain has cordoned comes back too, so any refusal by the scheduler is a place in the queue."""
    if claims.is_no_wait_for_cards(diagnosis):
        return False
    reason = condition(seen.pod or seen.provisioning_pod, "PodScheduled", "False").get("reason")
    is_refused = diagnosis.stage == SCHEDULE and reason in ("Unschedulable", "SchedulingGated")
    return is_refused or bool(diagnosis.cause and diagnosis.cause.id == "quota-in-use")
