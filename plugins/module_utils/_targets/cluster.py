"""What a VM and a pod have in common: both are objects in a cluster, whose pod's log carries the records."""

from __future__ import annotations

import contextlib
from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, cast

from .._common.objects import Object
from .._common.pauses import LONGEST_PAUSE, pause_after, pause_under_load
from .._common.scrubbing import scrubbed
from .._evidence.files import write_json
from .._evidence.recorder import EvidenceRecorder
from .._findings.finding import Finding, errors, in_terms_of
from .._findings.subject import Subject
from .._judge import boots, place
from .._kube.client import ApiError, Cluster
from .._kube.kinds import Kind
from .._kube.pod_log import ConsoleError, ConsoleLog
from .._model import result
from .._model.run import Run
from .._model.status import RunStatus
from .._model.workload_state import Diagnosis, WorkloadState
from .._protocol import records
from .._protocol.summary import LOAD, Summary
from .._settings.schema import Settings
from . import assessment, incidents, observation, surroundings
from .base import Target

Right = tuple[str, str, str]  # a verb, an API group and a resource


class ClusterTarget(Target):
    """The class says how its workload is made and removed. An instance follows one boot of a workload."""

    outages = (ApiError, ConsoleError)
    server = "the cluster"

    kind: ClassVar[Kind]
    # The kinds that have the run's name, and that must be gone with its pods before the GPU is free.
    kinds_above_pods: ClassVar[tuple[Kind, ...]]
    kubectl_name: ClassVar[str]
    log_container: ClassVar[str]
    # The finding for a workload that is refused for a reason that we do not know.
    rejected: ClassVar[str]

    @staticmethod
    @abstractmethod
    def manifests(run: Run, settings: Settings, cluster: Cluster | None = None) -> list[Object]:
        """Return the run's Secret and its workload. With a cluster, they are fitted to it."""

    @staticmethod
    @abstractmethod
    def required_rights(settings: Settings, fleet: bool) -> list[Right]:
        """Return the rights over the workload without which the run cannot be done."""

    @staticmethod
    @abstractmethod
    def diagnose_start(seen: WorkloadState, subject: Subject) -> Diagnosis:
        """Tell how far the start has come, what it waits for, and whether it can still succeed."""

    @staticmethod
    @abstractmethod
    def interruption(run: Run, seen: WorkloadState, had_records: bool) -> Finding | None:
        """Tell whether someone or something else has ended the run."""

    @staticmethod
    def instance(cluster: Cluster, run: Run) -> Object | None:
        """Return the instance that has the run's name, where the workload has instances."""
        return None

    @staticmethod
    def after_creation(cluster: Cluster, workload: Object) -> None:
        """Record on a new workload what a later collection cannot find out."""

    @staticmethod
    def refusal(run: Run, subject: Subject, error: ApiError, dry_run: bool) -> Finding | None:
        """Explain a refusal to create the workload, if only this kind of workload meets it."""
        return None

    def __init__(self, cluster: Cluster, workload: Object, run: Run, settings: Settings, may_write: bool) -> None:
        super().__init__(EvidenceRecorder(run, settings, boots.of(workload)))
        self.seen = WorkloadState(workload)
        self._cluster = cluster
        self._workload = workload
        self._settings = settings
        self._may_write = may_write
        self._console = ConsoleLog(self.log_container)
        self._pod: Object | None = None  # the last one seen
        self._node: str | None = None
        self._incidents = self.evidence.folder.incidents(self.evidence.boot)
        for line in self.evidence.folder.console_lines(self.evidence.boot):
            self._console.note(line)
            self.evidence.transcript.feed(line)

    def give_up(self, status: RunStatus, outage: Exception, lasted: float) -> RunStatus | None:
        error = cast(ApiError | ConsoleError, outage)
        passing = self._cluster.may_recover(error) if isinstance(error, ApiError) else error.transient
        if passing and lasted < self._settings.timeouts.outage:
            return None
        # Trouble on the controller's side never makes the workload removable.
        return status.ended(error.finding(), removable=False)

    def poll_interval(self, watched: float, summary_age: float) -> float:
        if self.seen.nodes:  # a look that lists the nodes is expensive
            return LONGEST_PAUSE
        pause = pause_after(watched, shortest=0.15)
        summary = self.evidence.summary
        if summary and summary.stage == LOAD:
            goal = self.run.load_goal(self._settings.observe)
            return max(pause, pause_under_load(goal, summary.load_seconds, summary_age))
        return pause

    def present_boot(self) -> boots.Boot:
        evidence = self.evidence
        pod = self._pod or self.seen.pod
        restart = boots.last_restart(self._workload)
        start = (self.seen.vmi or pod) if evidence.boot > 1 else self._workload
        began = evidence.transcript.agent_began()
        timings = result.timings(start, pod, evidence.summary, began) if start else {}
        return boots.Boot(evidence.summary or Summary(), self._node, timings, restart.get("released"))

    def run_fields(self) -> Object:
        return {**result.run_fields(self.run, self._workload), "in_cluster": self.seen.workload is not None}

    def save_diagnostics(self, status: RunStatus) -> None:
        folder = self.evidence.folder
        if not self.seen.objects:
            return  # keep what an earlier collection saved
        write_json(folder.path / "objects.json", scrubbed(self.seen.objects))
        if status.state == result.ABORTED or errors(status.findings):
            with contextlib.suppress(ApiError):
                events = observation.all_events(self._cluster, self.run, self.seen)
                write_json(folder.path / "events.json", scrubbed(events))
                for name, text in self._other_logs().items():
                    folder.save_text(name, scrubbed(text))

    def _other_logs(self) -> dict[str, str]:
        """Return the logs, other than the agent's, that explain a failed start, by file name."""
        return {}

    def _assess(self, seen: WorkloadState) -> RunStatus:
        """Read the pod's new records, and return the status of this boot."""
        run = self.run
        evidence = self.evidence
        self._read_records(seen)
        interruption = self.interruption(run, seen, had_records=bool(evidence.summary))
        if interruption and not (evidence.summary and evidence.summary.final):
            self._read_saved_records()
        start = self.diagnose_start(seen, run.subject)
        now = assessment.assess(evidence, seen, interruption, start, self._settings.observe)
        if evidence.summary:
            for gap in place.unconfirmed(run, evidence.surroundings.get("host_addresses", [])):
                now = now.with_missing_proof(gap)
        wanted = run.settings["node"] or next((boot.node for boot in evidence.earlier), None)
        if wanted and self._node not in (None, wanted):
            now = assessment.on_another_node(run, now, wanted, str(self._node))
        return replace(now, findings=self._with_incidents(list(now.findings)))

    def _read_records(self, seen: WorkloadState) -> None:
        lines = []
        # A replaced instance has a new log. It must not be added to this run's records.
        if not seen.is_replaced:
            self._node = seen.node or self._node
            if self._node:
                self.evidence.folder.name_after(self._node)
            if seen.pod and (seen.phase == "Running" or seen.ended):
                self._pod = seen.pod
                # Read at once, since the launcher's log can rotate, and a cluster can be upgraded during a soak.
                if not self.evidence.surroundings:
                    self.evidence.note_surroundings(surroundings.read(self._cluster, self.run, seen.pod, seen.vmi))
                lines = self._console.read(self._cluster, seen.pod, running=not seen.ended and not seen.is_going)
        self.evidence.add(lines)

    def _read_saved_records(self) -> None:
        """Read the run's folder again. Another playbook may have saved the run's end there, and then removed it."""
        evidence = self.evidence
        for line in evidence.folder.console_lines(evidence.boot):
            if records.MARKER in line:
                evidence.transcript.feed(line)
        evidence.add([])  # takes the newest summary

    def _with_incidents(self, findings: list[Finding]) -> list[Finding]:
        if new := incidents.unsaved(findings, self._incidents):
            self._incidents += in_terms_of(self.run.mode, new)
            self.evidence.folder.save_incidents(self.evidence.boot, self._incidents)
        return incidents.recalled(findings, self._incidents)
