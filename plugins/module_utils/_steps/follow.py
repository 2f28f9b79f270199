"""Follow a run until it can be judged, saving what it says on the way."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable

from .._agent.summary import LOAD, REBOOTING, SETUP, Summary
from .._cluster import kinds, sightings
from .._cluster.client import ApiError, Cluster
from .._cluster.console import ConsoleError, ConsoleLog
from .._data import Object, dig, iso_time, scrubbed
from .._findings.model import Finding, Stop, errors, finding
from .._manifests.run import FIRST_VMI, Run
from .._report.folder import RunFolder, write_json
from .._results import result, standing
from .._results.sighting import CREATE, Sighting
from .._results.standing import Standing
from .._results.transcript import Transcript
from .._settings.table import Settings

# The kubelet reads the whole log file for each request, so a long wait asks less often.
# So does one that lists the nodes.
EAGER_SECONDS, EAGER_POLL, PATIENT_POLL = 180, 0.5, 2
# How far a node's clock may be behind ours.
CLOCK_SKEW = 60

Watcher = Callable[[Standing, Summary | None], None]


class Follower:
    def __init__(self, cluster: Cluster, vm: Object, run: Run, settings: Settings, may_write: bool = False) -> None:
        self.folder = RunFolder(settings.results_dir, run)
        self.seen = Sighting(vm)
        self.summary: Summary | None = None
        self._cluster, self._vm, self._run, self._settings = cluster, vm, run, settings
        self._may_write, self._has_looked = may_write, False
        self._limits = run.thresholds_with(settings.chosen_thresholds)
        self._transcript = Transcript(run.id)
        self._console = ConsoleLog()
        self._pod: Object | None = None  # the last one seen
        self._first_vmi: str | None = dig(vm, "metadata", "annotations", FIRST_VMI)
        self._first_seen: Summary | None = None
        for line in self.folder.console_lines():
            self._console.note(line)
            self._transcript.feed(line)
        self.standing = Standing(result.STARTING, CREATE)

    @property
    def was_over(self) -> bool:
        """Whether the run had ended before this collection began."""
        return bool(self._first_seen and self._first_seen.final)

    def look(self) -> Standing:
        seen = sightings.look(self._cluster, self._run)
        self._remember_first_vmi(seen, is_first_look=not self._has_looked)
        self._has_looked = True
        lines = []
        # A new instance's log is another story, and must not be mixed into this one.
        if seen.pod and (seen.phase == "Running" or seen.ended) and not standing.is_replaced(seen):
            self._pod = seen.pod
            lines = self._console.read(self._cluster, seen.pod, running=not seen.ended and not standing.is_going(seen))
        self.seen = seen
        if lines:
            self.folder.add_console_lines(lines)
        for line in lines:
            self._transcript.feed(line)
        self.summary = next(reversed(self._transcript.summaries()), None)
        # Taken after a live read, so that progress made before this collection does not count as rising.
        self._first_seen = self._first_seen or self.summary
        self.standing = standing.assess(
            self._run, seen, self._transcript, self._first_seen, self._settings.observe, self._limits
        )
        return self.standing

    def glance(self) -> Standing:
        """Look once. With no time to hear a guest's silence, the age of its last summary stands in."""
        self.look()
        if not self.standing.settled and (heard := self._transcript.last_heard()):
            self._apply_time_limits(0, time.time() - heard - CLOCK_SKEW)
        return self.standing

    def wait(self, watcher: Watcher) -> None:
        """Return when the run is settled, or a time limit has settled it."""
        began = stage_began = heard = answered = time.monotonic()
        stage, summaries = "", 0
        while True:
            try:
                self.look()
                answered = time.monotonic()
            except (ApiError, ConsoleError) as error:
                if self._give_up(error, time.monotonic() - answered):
                    return
                watcher(Standing(self.standing.state, "outage", f"the cluster to answer: {error}"), None)
                time.sleep(PATIENT_POLL)
                heard = time.monotonic()  # the guest is not to blame for this silence
                continue
            if self.standing.stage != stage:
                stage, stage_began = self.standing.stage, answered
            if self._transcript.summaries_seen != summaries:
                summaries, heard = self._transcript.summaries_seen, answered
            if not self.standing.settled:
                self._apply_time_limits(answered - stage_began, answered - heard)
            watcher(self.standing, self.summary)
            if self.standing.settled:
                return
            time.sleep(EAGER_POLL if answered - began < EAGER_SECONDS and not self.seen.nodes else PATIENT_POLL)

    def conclude(self) -> Object:
        """Save the evidence, and return the result."""
        now, summary, began = self.standing, self.summary, self._transcript.agent_began()
        findings = list(now.findings)
        if now.gaps and not errors(findings):
            waiting = [f"stage: {now.stage}, waiting for {now.waiting_for}"] * (now.state == result.STARTING)
            findings.append(
                finding(
                    "evidence-incomplete" if now.settled else "run-in-progress",
                    self._run.subject,
                    None,
                    waiting + now.gaps,
                )
            )
        self._save_objects()
        if summary:
            self.folder.save_timeline([(summary, self._transcript.history())])
        run = {
            **result.run_fields(self._run, self._vm),
            "node": dig(self._pod or self.seen.pod, "spec", "nodeName"),
            "state": now.state,
            "in_cluster": self.seen.vm is not None,
            "ended": iso_time(began + summary.elapsed) if began and summary and summary.final else None,
            "load_seconds": summary.load_seconds if summary else 0,
            "folder": str(self.folder.path),
        }
        return result.document(
            "stress",
            findings,
            proven=not now.gaps,
            run=run,
            gpus=result.gpus_of(summary) if summary else [],
            timings=result.timings(self._vm, self._pod or self.seen.pod, summary, began),
            **self.folder.export(summary.csv_header if summary else ""),
        )

    def _remember_first_vmi(self, seen: Sighting, is_first_look: bool) -> None:
        """The launch notes it, unless the instance had to wait for its disk or the note was refused."""
        if seen.vm and seen.vmi and not self._first_vmi:
            self._first_vmi = (
                "not recorded" if is_first_look and standing.is_late(seen) else seen.vmi["metadata"]["uid"]
            )
            if self._may_write:
                with contextlib.suppress(ApiError):
                    self._cluster.annotate(kinds.VM, seen.vm, {FIRST_VMI: str(self._first_vmi)})
        if seen.vm and self._first_vmi:
            seen.vm["metadata"].setdefault("annotations", {})[FIRST_VMI] = self._first_vmi

    def _give_up(self, error: ApiError | ConsoleError, lasted: float) -> bool:
        """Trouble on our side settles the result, and never costs the VM."""
        expired = isinstance(error, ApiError) and error.status == 401
        if expired:
            with contextlib.suppress(Stop):
                self._cluster.reconnect()
        if (error.transient or expired) and lasted < self._settings.timeouts.outage:
            return False
        self._settle(error.finding(), spent=False)
        return True

    def _apply_time_limits(self, in_stage: float, silent: float) -> None:
        now, limits, subject = self.standing, self._settings.timeouts, self._run.subject
        patience = max(limits.silence, limits.boot) if now.waiting_for == REBOOTING else limits.silence
        if now.stage in (SETUP, LOAD) and silent > patience:
            summary = f"The guest has sent nothing for {patience} s, in the stage {now.stage}."
            self._settle(
                finding("guest-went-silent", subject, summary, [*now.gaps, *self._transcript.last_lines]), spent=False
            )
        elif now.stage != LOAD and in_stage > getattr(limits, now.stage):
            summary = f"The stage {now.stage} ran out of time after {getattr(limits, now.stage)} s."
            fix = f"Remove what it was waiting for, or raise gpu_timeouts.{now.stage}."
            timeout = finding("stage-timeout", subject, summary, [f"waiting for {now.waiting_for}"], fix)
            now.state = result.ABORTED
            explained = now.on_timeout and now.on_timeout["id"] == timeout["id"]
            self._settle(*filter(None, [now.on_timeout, None if explained else timeout]), spent=True)

    def _settle(self, *findings: Finding, spent: bool) -> None:
        self.standing.findings += findings
        self.standing.settled, self.standing.spent = True, spent

    def _save_objects(self) -> None:
        objects = sightings.objects(self.seen)
        if not objects:
            return  # keep what an earlier collection saved
        write_json(self.folder.path / "objects.json", scrubbed(objects))
        if self.standing.state == result.ABORTED or errors(self.standing.findings):
            with contextlib.suppress(ApiError):
                write_json(
                    self.folder.path / "events.json",
                    scrubbed(sightings.all_events(self._cluster, self._run, self.seen)),
                )
                for name, text in sightings.side_logs(self._cluster, self.seen).items():
                    self.folder.save_text(name, scrubbed(text))
