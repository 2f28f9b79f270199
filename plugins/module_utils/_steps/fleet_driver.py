"""Launch, follow and remove a fleet's runs, all from one process. One run's trouble is never another's."""

from __future__ import annotations

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace

from .._agent.summary import LOAD
from .._cluster import workloads
from .._cluster.client import ApiError, Cluster
from .._cluster.fleet_record import Record
from .._cluster.roll import Roll
from .._data import Object
from .._findings.entry import FAIL
from .._findings.model import PASS, Finding, Stop, errors, finding
from .._fleet import isolation
from .._manifests.run import Run
from .._report.folder import save_result
from .._report.text import clock
from .._results import result
from .._results.judge import judge
from .._results.transcript import Transcript
from .._settings.table import Settings
from . import launch
from . import remove as removal
from .edge import findings_of
from .evidence import folder_of
from .follow import EAGER_POLL, EAGER_SECONDS, PATIENT_POLL, Follower
from .publish import publish

THREADS = 16
# A node that does not answer can hold its own work up for minutes. The others wait only this long for it.
ROUND_SECONDS = 5


@dataclass
class _Job:
    run: Run
    follower: Follower | None = None
    spent: bool = True  # nothing of it has to stay in the cluster
    unrecorded: bool = False  # its result is not in the cluster yet
    deleted: float | None = None
    gone: bool = False
    failing_since: float | None = None


@dataclass
class _Lane:
    """The runs of one node. The first wave is the present one."""

    waves: list[list[_Job]]
    active: bool = False
    work: Future[bool] | None = None


def settings_of(run: Run, settings: Settings) -> Settings:
    return replace(settings, name=run.name, **{name: run.settings[name] for name in ("node", "device_name", "count")})


def outcome_of(follower: Follower) -> Object:
    """Save a run's result in its folder, and return what the fleet keeps of it."""
    document, transcript = follower.conclude(), follower.evidence.transcript
    save_result(follower.evidence.folder.path, document)
    kept = {name: document[name] for name in ("verdict", "findings", "run", "gpus")}
    pace = isolation.pace(transcript.history(), transcript.agent_began()) if follower.run.mode == "vgpu" else []
    return kept | {"proven": not follower.standing.gaps, "pace": pace}


class Driver:
    def __init__(self, cluster: Cluster, record: Record, settings: Settings, remove: bool) -> None:
        plan = record.plan
        self.results = record.results()
        self.troubles: list[Finding] = []  # of the controller's own work, and not of the GPUs
        self._record, self._settings, self._remove = record, settings, remove
        self._parallel = min(settings.fleet_parallel, plan.runs_within_quota or settings.fleet_parallel)
        self._roll = Roll(cluster, plan.id)
        self._lanes = [
            _Lane([[_Job(plan.run(node, member)) for member in wave] for wave in node.waves]) for node in plan.nodes
        ]
        self._jobs = [job for lane in self._lanes for wave in lane.waves for job in wave]

    @property
    def is_spent(self) -> bool:
        return all(job.spent for job in self._jobs)

    def drive(self, say: Callable[[str], None]) -> None:
        began = time.monotonic()
        said, said_at = "", began - 60
        with ThreadPoolExecutor(THREADS) as pool:
            while lanes := self._admit():
                round_began = time.monotonic()
                idle = [lane for lane in lanes if lane.work is None]
                self._roll.call_again()
                for lane in idle:
                    lane.work = pool.submit(self._advance, lane)
                wait([lane.work for lane in idle if lane.work], ROUND_SECONDS)
                now, line = time.monotonic(), self._progress()
                if now - said_at >= (60 if line == said else 2):
                    say(f"[{clock(now - began)}] {line}")
                    said, said_at = line, now
                # A large fleet's round is long, and gives the API server as long a rest.
                pause = EAGER_POLL if now - began < EAGER_SECONDS else PATIENT_POLL
                time.sleep(max(pause, min(now - round_began, PATIENT_POLL)))
        if self._progress() != said:
            say(f"[{clock(time.monotonic() - began)}] {self._progress()}")

    def _admit(self) -> list[_Lane]:
        """Return the nodes to work on. A node's whole wave starts at once, or waits."""
        for lane in self._lanes:
            if lane.work and lane.work.done():
                if lane.work.result():
                    lane.waves, lane.active = lane.waves[1:], False
                lane.work = None
        lanes = [lane for lane in self._lanes if lane.waves]
        room = self._parallel - sum(len(lane.waves[0]) for lane in lanes if lane.active)
        for lane in (lane for lane in lanes if not lane.active):
            if len(lane.waves[0]) > room and room < self._parallel:
                break  # in order, so that an interrupted fleet takes up its running nodes first
            lane.active, room = True, room - len(lane.waves[0])
        return [lane for lane in lanes if lane.active]

    def _advance(self, lane: _Lane) -> bool:
        """Take the node's wave one step on, and return whether it is over."""
        wave = lane.waves[0]
        for job in (job for job in wave if job.run.id not in self.results):
            if error := self._attempt(job, self._follow):
                found = [*(job.follower.standing.findings if job.follower else []), *findings_of(error)]
                self._end(job, _without_evidence(job.run, found), not (job.follower or isinstance(error, ApiError)))
        for job in (job for job in wave if job.unrecorded):
            if error := self._attempt(job, self._record_result):
                job.spent = job.unrecorded = False  # then its log is all that another machine could go by
                self.troubles += findings_of(error)
        # Until every run of the node is over, each keeps its cards from being handed to another.
        if any(job.run.id not in self.results or job.unrecorded for job in wave):
            return False
        leaving = [job for job in wave if job.spent and not job.gone] if self._remove or lane.waves[1:] else []
        for job in leaving:
            if error := self._attempt(job, self._clear):
                job.spent = False
                self.troubles += findings_of(error)
        return all(job.gone or not job.spent for job in leaving)

    def _attempt(self, job: _Job, work: Callable[[_Job], None]) -> Exception | None:
        """Return an error that is final. An API server that does not answer gets its time."""
        try:
            work(job)
            job.failing_since = None
        except Exception as error:
            job.failing_since = job.failing_since or time.monotonic()
            lasted = time.monotonic() - job.failing_since
            if (
                not (isinstance(error, ApiError) and self._roll.may_recover(error))
                or lasted > self._settings.timeouts.outage
            ):
                return error
        return None

    def _follow(self, job: _Job) -> None:
        if not job.follower:
            self._start(job)
        elif job.follower.standing.settled or job.follower.step().settled:
            self._end(job, outcome_of(job.follower), job.follower.standing.spent)

    def _end(self, job: _Job, outcome: Object, spent: bool) -> None:
        self.results[job.run.id], job.spent, job.follower = outcome, spent, None
        # A run that is not spent is looked at again by a later collection, but a fault is a fault for good.
        job.unrecorded = spent or outcome["verdict"] == FAIL

    def _record_result(self, job: _Job) -> None:
        self._record.add_result(job.run.id, self.results[job.run.id])
        job.unrecorded = False

    def _start(self, job: _Job) -> None:
        run, settings = job.run, settings_of(job.run, self._settings)
        if vm := self._workload(run):
            launch.mend_secret(self._roll, vm, run, settings, check_mode=False)
        elif (folder := folder_of(run, settings.results_dir)).path.exists():
            # Starting it again would put a second try in the place of whatever the first had found.
            summaries = Transcript(run.id, folder.console_lines()).summaries()
            gone = finding("vm-stopped", run.subject, "The VM was deleted before the run was over.")
            found = judge(run, summaries, run.thresholds_with(settings.chosen_thresholds))
            self._end(job, _without_evidence(run, [*found, gone]), spent=True)
            return
        else:
            vm = launch.create(self._roll, run, settings)
        self.troubles += publish(self._roll, vm, run, settings, check_mode=False)
        job.follower = Follower(self._roll, vm, run, settings, may_write=True)

    def _clear(self, job: _Job) -> None:
        if job.deleted is None:
            if vm := self._workload(job.run):
                removal.delete(self._roll, vm, job.run)
            job.deleted = time.monotonic()
        if not (left := removal.wait_until_gone(self._roll, job.run, 0)):
            job.gone = True
        elif time.monotonic() - job.deleted > self._settings.timeouts.remove:
            raise Stop(removal.stuck(job.run, left))

    def _workload(self, run: Run) -> Object | None:
        return self._roll.get(workloads.kind_for(run.mode), run.namespace, run.name)

    def _progress(self) -> str:
        results, followers = dict(self.results), [job.follower for job in self._jobs]  # some lanes may be at work
        standings = [follower.standing for follower in followers if follower and follower.run.id not in results]
        loading = sum(standing.stage == LOAD for standing in standings)
        passed = sum(found["verdict"] == PASS for found in results.values())
        counts = {
            "waiting": len(self._jobs) - len(results) - len(standings),
            "starting": len(standings) - loading,
            "under load": loading,
            "showing a fault": sum(bool(errors(standing.findings)) for standing in standings),
            "passed": passed,
            "did not pass": len(results) - passed,
        }
        return f"{len(self._jobs)} runs: " + ", ".join(f"{count} {word}" for word, count in counts.items() if count)


def _without_evidence(run: Run, findings: list[Finding]) -> Object:
    return result.document("stress", findings, run={"id": run.id, "name": run.name})
