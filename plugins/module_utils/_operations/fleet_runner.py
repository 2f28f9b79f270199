"""Launch, follow and remove a fleet's runs, all from one process. One run's trouble is never another's."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace

from .._common.clock import clock
from .._common.objects import Object
from .._common.pauses import LONGEST_PAUSE, pause_after
from .._evidence.run_folder import folder_of
from .._evidence.transcript import Transcript
from .._findings.catalogue.entry import FAIL
from .._findings.finding import Finding, FindingsError, errors, finding, findings_in
from .._fleet import outcome
from .._fleet.outcome import RunOutcome
from .._fleet.store import FleetStore
from .._judge.proof import judge
from .._kube.client import ApiError, Cluster
from .._kube.list_cache import ListCache
from .._model import result
from .._model.run import Run
from .._settings.schema import Settings
from .._targets.registry import cluster_target
from . import launch
from .errors import findings_of
from .fleet_runs import QUIET_SECONDS, THREADS, outcome_of, progress_line, settings_of
from .monitoring import publish
from .remove import delete, stuck, wait_until_gone
from .watch import ClusterWatcher, watch

# A node that does not answer can hold its own work up for minutes. The others wait only this long for it.
ROUND_SECONDS = 5


@dataclass(frozen=True)
class _Disposal:
    """What is to become of a run. Until it has a result, it stays."""

    removable: bool = False  # nothing of it has to stay in the cluster
    unrecorded: bool = False  # its result has yet to be stored in the cluster


_STAYS = _Disposal()
_MAY_GO = _Disposal(removable=True)


@dataclass
class _Job:
    run: Run
    disposal: _Disposal
    watcher: ClusterWatcher | None = None
    deleted: float | None = None
    gone: bool = False
    failing_since: float | None = None


@dataclass
class _NodeQueue:
    """The runs of one node. The first wave is the present one."""

    waves: list[list[_Job]]
    active: bool = False
    work: Future[bool] | None = None


class FleetRunner:
    def __init__(self, cluster: Cluster, fleet: FleetStore, settings: Settings, remove: bool) -> None:
        plan = fleet.plan
        self.results = fleet.results()
        self.troubles: list[Finding] = []  # of the controller's own work, and not of the GPUs
        self._cluster = cluster
        self._fleet = fleet
        self._faults_of_results: dict[str, list[Finding]] = {}
        self._settings = settings
        self._remove = remove
        self._parallel = min(settings.fleet_parallel, plan.runs_within_quota or settings.fleet_parallel)
        self._cache = ListCache(cluster, plan.id)
        self._queues = [
            _NodeQueue([[self._job_for(plan.run(node, member)) for member in wave] for wave in node.waves])
            for node in plan.nodes
        ]
        self._jobs = [job for queue in self._queues for wave in queue.waves for job in wave]

    def _job_for(self, run: Run) -> _Job:
        return _Job(run, _MAY_GO if run.id in self.results else _STAYS)

    @property
    def is_removable(self) -> bool:
        return all(job.disposal.removable for job in self._jobs)

    def run(self, say: Callable[[str], None], on_faults: Callable[[list[Finding]], None]) -> None:
        """See every run to its end. `on_faults` gets all the errors so far, whenever there is a new one."""
        told: set[object] = set()
        began = time.monotonic()
        said = ""
        said_at = began - QUIET_SECONDS
        with ThreadPoolExecutor(THREADS) as pool:
            while queues := self._admit():
                round_began = time.monotonic()
                idle = [queue for queue in queues if queue.work is None]
                self._cache.invalidate()
                for queue in idle:
                    queue.work = pool.submit(self._advance, queue)
                wait([queue.work for queue in idle if queue.work], ROUND_SECONDS)
                now = time.monotonic()
                line = self._progress()
                faults = self._faults()
                if new := {(item.node, item.id, item.subject) for item in faults} - told:
                    told |= new
                    on_faults(faults)
                    for item in (item for item in faults if (item.node, item.id, item.subject) in new):
                        say(f"[{clock(now - began)}] {item.id}: {item.summary}")
                if now - said_at >= (QUIET_SECONDS if line == said else 2):
                    say(f"[{clock(now - began)}] {line}")
                    said = line
                    said_at = now
                # A large fleet's round is long, and gives the API server as long a rest.
                pause = pause_after(now - began, shortest=0.5)
                time.sleep(max(pause, min(now - round_began, LONGEST_PAUSE)))
        if self._progress() != said:
            say(f"[{clock(time.monotonic() - began)}] {self._progress()}")

    def launch(self) -> None:
        """Start every run, and follow none of them."""
        with ThreadPoolExecutor(THREADS) as pool:
            while True:
                self._cache.invalidate()
                list(pool.map(self._step, self._unstarted()))
                if not self._unstarted():
                    break
                time.sleep(LONGEST_PAUSE)
            # Nobody is there to notice a VM whose instance is replaced.
            targets = [job.watcher.target for job in self._jobs if job.watcher]
            list(pool.map(lambda target: target.after_creation(self._cluster, target.seen.workload or {}), targets))

    def _unstarted(self) -> list[_Job]:
        return [job for job in self._jobs if job.disposal.unrecorded or not (job.watcher or job.run.id in self.results)]

    def _admit(self) -> list[_NodeQueue]:
        """Return the nodes to work on. A node's whole wave starts at once, or waits."""
        for queue in self._queues:
            if queue.work and queue.work.done():
                if queue.work.result():
                    queue.waves = queue.waves[1:]
                    queue.active = False
                queue.work = None
        queues = [queue for queue in self._queues if queue.waves]
        room = self._parallel - sum(len(queue.waves[0]) for queue in queues if queue.active)
        for queue in (queue for queue in queues if not queue.active):
            if len(queue.waves[0]) > room and room < self._parallel:
                break  # in order, so that an interrupted fleet takes up its running nodes first
            queue.active = True
            room = room - len(queue.waves[0])
        return [queue for queue in queues if queue.active]

    def _advance(self, queue: _NodeQueue) -> bool:
        """Take the node's wave one step on, and return whether it is over."""
        wave = queue.waves[0]
        for job in wave:
            self._step(job)
        # Until every run of the node is over, each keeps its cards from being handed to another.
        if any(job.run.id not in self.results or job.disposal.unrecorded for job in wave):
            return False
        if not (self._remove or queue.waves[1:]):
            return True
        leaving = [job for job in wave if job.disposal.removable and not job.gone]
        for job in leaving:
            if error := self._attempt(job, self._clear):
                job.disposal = _STAYS
                self.troubles += findings_of(error)
        return all(job.gone or not job.disposal.removable for job in leaving)

    def _step(self, job: _Job) -> None:
        """Start the run or look at it, and record its result once it has one."""
        if job.run.id not in self.results and (error := self._attempt(job, self._follow)):
            found = [*(job.watcher.status.findings if job.watcher else []), *findings_of(error)]
            self._end(job, _without_evidence(job.run, found), not (job.watcher or isinstance(error, ApiError)))
        if job.disposal.unrecorded and (error := self._attempt(job, self._record_result)):
            # Then its log is all that another machine could go by.
            job.disposal = _STAYS
            self.troubles += findings_of(error)

    def _attempt(self, job: _Job, work: Callable[[_Job], None]) -> Exception | None:
        """Return an error that is final. An API server that does not answer gets its time."""
        try:
            work(job)
            job.failing_since = None
        except Exception as error:
            job.failing_since = job.failing_since or time.monotonic()
            lasted = time.monotonic() - job.failing_since
            if (
                not (isinstance(error, ApiError) and self._cache.may_recover(error))
                or lasted > self._settings.timeouts.outage
            ):
                return error
        return None

    def _follow(self, job: _Job) -> None:
        if not job.watcher:
            self._start(job)
        elif job.watcher.status.decided or job.watcher.poll().decided:
            self._end(job, outcome_of(job.watcher), job.watcher.status.removable)

    def _end(self, job: _Job, found: RunOutcome, removable: bool) -> None:
        self.results[job.run.id] = found
        job.watcher = None
        # A run that is not removable is looked at again by a later collection, but a fault is a fault for good.
        job.disposal = _Disposal(removable, unrecorded=removable or found["verdict"] == FAIL)

    def _record_result(self, job: _Job) -> None:
        self._fleet.add_result(job.run.id, self.results[job.run.id])
        job.disposal = replace(job.disposal, unrecorded=False)

    def _start(self, job: _Job) -> None:
        run = job.run
        settings = settings_of(job.run, self._settings)
        if vm := self._workload(run):
            launch.restore_dependents(self._cache, vm, run, settings, check_mode=False)
        elif (folder := folder_of(run, settings.results_dir)).path.exists():
            # Starting it again would put a second try in the place of whatever the first had found.
            summaries = Transcript(run.id, folder.console_lines()).summaries()
            gone = finding("vm-stopped", run.subject, f"The {run.terms.workload} was deleted before the run was over.")
            found = judge(run, summaries, run.thresholds_with(settings.chosen_thresholds))
            self._end(job, _without_evidence(run, [*found, gone]), removable=True)
            return
        else:
            vm = launch.create(self._cache, run, settings)
        self.troubles += publish(self._cache, vm, run, settings, check_mode=False)
        job.watcher = watch(self._cache, vm, run, settings, may_write=True)

    def _clear(self, job: _Job) -> None:
        if job.deleted is None:
            if vm := self._workload(job.run):
                delete(self._cache, vm, job.run)
            job.deleted = time.monotonic()
        if not (left := wait_until_gone(self._cache, job.run, 0)):
            job.gone = True
        elif time.monotonic() - job.deleted > self._settings.timeouts.remove:
            raise FindingsError(stuck(job.run, left))

    def _workload(self, run: Run) -> Object | None:
        return self._cache.get(cluster_target(run.mode).kind, run.namespace, run.name)

    def _faults(self) -> list[Finding]:
        faults = []
        for job in self._jobs:
            watcher = job.watcher  # its queue may be at work
            if watcher:
                faults += _on_its_node(job.run, watcher.status.findings)
            elif job.run.id in self.results:
                # Read once, or each round of a large fleet would read all the results of the rounds before.
                if job.run.id not in self._faults_of_results:
                    self._faults_of_results[job.run.id] = _on_its_node(job.run, findings_in(self.results[job.run.id]))
                faults += self._faults_of_results[job.run.id]
        return faults

    def _progress(self) -> str:
        results = dict(self.results)
        watchers = [job.watcher for job in self._jobs]  # some queues may be at work
        statuses = [watcher.status for watcher in watchers if watcher and watcher.run.id not in results]
        return progress_line(len(self._jobs), results, statuses)


def _on_its_node(run: Run, findings: Sequence[Finding]) -> list[Finding]:
    return [replace(item, node=run.settings["node"] or "") for item in errors(findings)]


def _without_evidence(run: Run, findings: list[Finding]) -> RunOutcome:
    known = {"id": run.id, "name": run.name, "mode": run.mode}
    return outcome.of_result(result.document("stress", findings, run=known))
