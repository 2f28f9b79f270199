"""Follow one boot of a run in the cluster until it can be judged."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable

from .._agent.summary import LOAD, REBOOTING, SETUP, Summary
from .._cluster import kinds, sightings
from .._cluster.client import ApiError, Cluster
from .._cluster.console import CONSOLE, ConsoleError, ConsoleLog
from .._data import Object, dig, iso_time, scrubbed
from .._findings.model import Finding, errors, finding
from .._manifests.pod import AGENT
from .._manifests.run import FIRST_VMI, RETRY, Run
from .._report.files import write_json
from .._results import boots, incidents, result, standing
from .._results.sighting import CREATE, Sighting
from .._results.standing import Standing
from .._settings.table import Settings
from .evidence import Evidence
from .probe import Probe

# The kubelet reads the whole log file for each request, so a long wait asks less often.
# So does one that lists the nodes.
EAGER_SECONDS, EAGER_POLL, PATIENT_POLL = 180, 0.5, 2
# How far a node's clock may be behind ours.
CLOCK_SKEW = 60
# KubeVirt doubles its pause after each refusal, up to 17 minutes. A change to the object makes it try at once.
QUOTA_RETRY_SECONDS = 5
_CAPACITY = ("quota-in-use", "gpus-busy")

Watcher = Callable[[Standing, Summary | None], None]


class Follower:
    def __init__(self, cluster: Cluster, vm: Object, run: Run, settings: Settings, may_write: bool = False) -> None:
        self.run, self.evidence = run, Evidence(run, settings, boots.of(vm))
        self.seen = Sighting(vm)
        self.standing = Standing(result.STARTING, CREATE)
        self._cluster, self._vm, self._settings = cluster, vm, settings
        self._may_write, self._has_looked = may_write, False
        self._console = ConsoleLog(AGENT if run.in_pod else CONSOLE)
        self._probe = Probe(cluster, run.subject, may_write, settings.timeouts.start)
        self._pod: Object | None = None  # the last one seen
        self._node: str | None = None
        self._first_vmi: str | None = dig(vm, "metadata", "annotations", FIRST_VMI)
        self._incidents = self.evidence.folder.incidents(self.evidence.boot)
        self._stage, self._summaries = "", 0
        self._stage_began = self._heard = self._answered = self._retried = time.monotonic()
        self._seconds_paused = self._seconds_queued = 0.0
        for line in self.evidence.folder.console_lines(self.evidence.boot):
            self._console.note(line)
            self.evidence.transcript.feed(line)

    @property
    def was_over(self) -> bool:
        """Whether the run had ended before this collection began."""
        return bool(self.evidence.first_seen and self.evidence.first_seen.final)

    def look(self) -> Standing:
        run, evidence = self.run, self.evidence
        seen = sightings.look(self._cluster, run)
        if boots.is_between(seen.vm):  # what is left of the last boot is no part of this one
            now = standing.restarting(evidence.boot)
        else:
            self._read(seen)
            now = standing.assess(
                run, seen, evidence.transcript, evidence.first_seen, self._settings.observe, evidence.limits
            )
            wanted = run.settings["node"] or next((boot.node for boot in evidence.earlier), None)
            if wanted and self._node not in (None, wanted):
                now = standing.on_another_node(run, now, wanted, str(self._node))
            now.findings = self._with_incidents(now.findings)
        if run.settings["restarts"]:
            untouched = not standing.interrupted(run, seen, had_records=True)
            standing.across_boots(run, now, evidence.earlier, evidence.summary, evidence.limits, untouched)
        if run.settings["ephemeral_check"] and self._pod and evidence.summary and evidence.summary.gpus:
            self._probe.look(self._pod, evidence.summary, now)
        self.seen, self.standing = seen, now
        return now

    def glance(self) -> Standing:
        """Look once. With no time to hear a guest's silence, the age of its last summary stands in."""
        self.look()
        if not self.standing.settled and (heard := self.evidence.transcript.last_heard()):
            self._apply_time_limits(0, time.time() - heard - CLOCK_SKEW)
        return self.standing

    def step(self) -> Standing:
        """Look, and let a time limit settle the run. Return what there is to tell."""
        try:
            self.look()
        except (ApiError, ConsoleError) as error:
            self._heard = time.monotonic()  # the guest is not to blame for this silence
            if self._give_up(error, self._heard - self._answered):
                return self.standing
            return Standing(self.standing.state, "outage", f"the cluster to answer: {error}")
        now = time.monotonic()
        self._advance_stage_clock(now, now - self._answered)
        self._answered = now
        if self.evidence.transcript.summaries_seen != self._summaries:
            self._summaries, self._heard = self.evidence.transcript.summaries_seen, now
        if not self.standing.settled:
            self._apply_time_limits(now - self._stage_began, now - self._heard)
        if not self.standing.settled and now - self._retried > QUOTA_RETRY_SECONDS:
            self._retry_after_a_quota()
        return self.standing

    def wait(self, watcher: Watcher) -> None:
        """Return when the boot is settled."""
        began = time.monotonic()
        while True:
            news = self.step()
            watcher(news, self.evidence.summary)
            if news.settled:
                return
            eager = time.monotonic() - began < EAGER_SECONDS and not self.seen.nodes and news is self.standing
            time.sleep(EAGER_POLL if eager else PATIENT_POLL)

    def present_boot(self) -> boots.Boot:
        evidence, pod = self.evidence, self._pod or self.seen.pod
        restart = boots.last_restart(self._vm)
        start = (self.seen.vmi or pod) if evidence.boot > 1 else self._vm
        began = evidence.transcript.agent_began()
        timings = result.timings(start, pod, evidence.summary, began) if start else {}
        return boots.Boot(evidence.summary or Summary(), self._node, timings, restart.get("released"))

    def conclude(self) -> Object:
        """Save the evidence, and return the result."""
        self._save_objects()
        fields = {**result.run_fields(self.run, self._vm), "in_cluster": self.seen.vm is not None}
        return self.evidence.conclude(self.standing, fields, self.present_boot())

    def settle(self, *findings: Finding, spent: bool) -> None:
        self.standing.findings += findings
        self.standing.settled, self.standing.spent, self.standing.restart_due = True, spent, False

    def _read(self, seen: Sighting) -> None:
        self._remember_first_vmi(seen, is_first_look=not self._has_looked)
        self._has_looked = True
        if seen.node and not standing.is_replaced(seen):
            self._node = seen.node
        lines = []
        # A new instance's log is another story, and must not be mixed into this one.
        if seen.pod and (seen.phase == "Running" or seen.ended) and not standing.is_replaced(seen):
            self._pod = seen.pod
            lines = self._console.read(self._cluster, seen.pod, running=not seen.ended and not standing.is_going(seen))
        self.evidence.add(lines)

    def _advance_stage_clock(self, now: float, passed: float) -> None:
        """A pause does not count against a stage, nor does as much waiting for capacity as the user allows.

        Each has one allowance for the whole boot, since both can come and go: KubeVirt resumes a VM with a full disk.
        """
        if self.standing.stage == standing.PAUSED:
            self._seconds_paused += passed
            self._stage_began += passed
            self._heard += passed
        elif self.standing.stage != self._stage:
            self._stage, self._stage_began = self.standing.stage, now
        elif self._waiting_for() in _CAPACITY and self._seconds_queued < self._settings.capacity_timeout:
            self._seconds_queued += passed
            self._stage_began += passed

    def _with_incidents(self, findings: list[Finding]) -> list[Finding]:
        if new := incidents.unsaved(findings, self._incidents):
            self._incidents += new
            self.evidence.folder.save_incidents(self.evidence.boot, self._incidents)
        return incidents.recalled(findings, self._incidents)

    def _retry_after_a_quota(self) -> None:
        refused = self.seen.vmi or self.seen.vm
        if self._may_write and refused and self.standing.stage == CREATE and self._waiting_for() == "quota-in-use":
            self._retried = time.monotonic()
            with contextlib.suppress(ApiError):  # then KubeVirt tries in its own time
                self._cluster.annotate(
                    kinds.VMI if self.seen.vmi else kinds.VM, refused, {RETRY: iso_time(time.time())}
                )

    def _waiting_for(self) -> str | None:
        """The id of the finding that the stage would end with."""
        return self.standing.on_timeout["id"] if self.standing.on_timeout else None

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
        passing = self._cluster.may_recover(error) if isinstance(error, ApiError) else error.transient
        if passing and lasted < self._settings.timeouts.outage:
            return False
        self.settle(error.finding(), spent=False)
        return True

    def _apply_time_limits(self, in_stage: float, silent: float) -> None:
        now, limits, subject = self.standing, self._settings.timeouts, self.run.subject
        patience = max(limits.silence, limits.boot) if now.waiting_for == REBOOTING else limits.silence
        if now.stage in (SETUP, LOAD) and silent > patience:
            summary = f"The guest has sent nothing for {patience} s, in the stage {now.stage}."
            evidence = [*now.gaps, *self.evidence.transcript.last_lines]
            self.settle(finding("guest-went-silent", subject, summary, evidence), spent=False)
        elif now.stage == standing.PAUSED:
            if now.on_timeout and max(self._seconds_paused, silent) > limits.silence:
                now.state = result.ABORTED
                self.settle(now.on_timeout, spent=False)
        elif now.stage != LOAD and in_stage > (limit := getattr(limits, now.stage)):
            summary = f"The stage {now.stage} ran out of time after {limit} s."
            fix = f"Remove what it was waiting for, or raise gpu_timeouts.{now.stage}."
            timeout = finding("stage-timeout", subject, summary, [f"waiting for {now.waiting_for}"], fix)
            now.state = result.ABORTED
            explained = now.on_timeout and now.on_timeout["id"] == timeout["id"]
            self.settle(*filter(None, [now.on_timeout, None if explained else timeout]), spent=True)

    def _save_objects(self) -> None:
        objects, folder = sightings.objects(self.seen), self.evidence.folder
        if not objects:
            return  # keep what an earlier collection saved
        write_json(folder.path / "objects.json", scrubbed(objects))
        if self.standing.state == result.ABORTED or errors(self.standing.findings):
            with contextlib.suppress(ApiError):
                write_json(
                    folder.path / "events.json", scrubbed(sightings.all_events(self._cluster, self.run, self.seen))
                )
                for name, text in sightings.side_logs(self._cluster, self.seen).items():
                    folder.save_text(name, scrubbed(text))
