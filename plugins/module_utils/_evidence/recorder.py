"""A run's records, from wherever they come: saved as they arrive, and at last made into a result."""

from __future__ import annotations

from dataclasses import replace

from .._common.dra import card_names
from .._common.objects import Object, iso_time
from .._findings.finding import Finding, errors, finding, in_terms_of, ordered
from .._judge import baseline, boots, checks, speed
from .._judge.claim import Conditions
from .._judge.place import unconfirmed
from .._judge.proof import claims_of, did_the_whole_load, judge
from .._model import cards, result
from .._model.result_types import CheckResult, GpuResult, Result, Versions
from .._model.run import Run
from .._model.status import RunStatus
from .._protocol.history import History
from .._protocol.sanitize import plain
from .._protocol.summary import SETUP, Gpu, Summary
from .._settings.schema import Settings
from .._telemetry.kernel_log import pci_address
from . import baseline_file, vendor_archive
from .run_folder import folder_of
from .transcript import Transcript


class EvidenceRecorder:
    def __init__(self, run: Run, settings: Settings, earlier: list[boots.Boot]) -> None:
        """`earlier` are the boots before the present one."""
        self.folder = folder_of(run, settings.results_dir)
        self.earlier = earlier
        self.boot = len(earlier) + 1
        self.limits = run.thresholds_with(settings.chosen_thresholds)
        self.transcript = Transcript(run.id)
        self.summary: Summary | None = None
        self.first_seen: Summary | None = None
        self.findings: list[Finding] = []  # those of the result, once it is concluded
        self.run = run
        self.surroundings = self.folder.surroundings(self.boot)
        self._observe = settings.observe
        self._accepts_unfinished = settings.if_unfinished == "accept"
        self._baseline = baseline_file.read(settings.baseline, settings.prefix) or run.baseline

    def add(self, lines: list[str], save: bool = True) -> None:
        """Take the lines of a live read, each with the time that it was logged in front."""
        if lines and save:
            self.folder.add_console_lines(lines, self.boot)
        for line in lines:
            self.transcript.feed(line)
        self.summary = next(reversed(self.transcript.summaries()), None)
        # Taken after a live read, so that progress made before this collection does not count as rising.
        self.first_seen = self.first_seen or self.summary

    def note_surroundings(self, found: Object) -> None:
        """Keep the host's addresses of this boot's GPUs, and the versions around them, for later collections too."""
        self.surroundings = found
        self.folder.save_surroundings(self.boot, found)

    def conclude(self, now: RunStatus, fields: Object, present: boots.Boot) -> Result:
        """Write the folder's files, and return the result."""
        run = self.run
        summary = self.summary
        every = [*self.earlier, present]
        findings = [*now.findings, *boots.failure_to_resume(run, self.boot, summary, now.findings)]
        if run.load_name:
            findings.append(finding("load-only", run.subject))
        elif now.missing_proof and not errors(findings):
            doing = now.waiting_for if now.stage == SETUP else f"waiting for {now.awaited}"
            waiting = [f"stage: {now.stage}, {doing}"] if now.state == result.STARTING else []
            finding_id = "evidence-incomplete" if now.decided and not now.restart_due else "run-in-progress"
            is_accepted = finding_id == "run-in-progress" and self._accepts_unfinished and not now.restart_due
            findings.append(finding(finding_id, run.subject, None, [*waiting, *now.missing_proof], warning=is_accepted))

        whole = boots.combined(run, [boot.summary for boot in every])
        # The guest may have turned to the fallback tool. The result and the comparison follow what ran.
        fallbacks = {boot.summary.fallback_tool for boot in every}
        fallback = run.settings["fallback_tool"]
        tool = fallback if fallback and fallback in fallbacks else run.settings["tool"]
        compared = None
        if self._baseline and not now.missing_proof:
            each = [result.gpus_of(boot.summary) for boot in every]  # a mean would hide one slow boot
            compared, shortfalls = baseline.compare_worst(
                self._baseline, {**run.settings, "tool": tool}, each, self.limits
            )
            findings += shortfalls
        gpus = self._gpus(whole, every)
        # Another boot may have had another card under the same number.
        present_gpus = gpus if len(gpus) <= len(present.summary.gpus) else self._gpus(present.summary, every)
        findings = [cards.identified(item, present_gpus, run.settings["count"]) for item in findings]
        self.findings = ordered(in_terms_of(run.mode, findings))
        began = self.transcript.agent_began()
        over = summary and summary.final and not now.restart_due
        document = result.document(
            "stress",
            self.findings,
            proven=not now.missing_proof,
            run={
                **fields,
                "tool": tool,
                "node": present.node or every[0].node,
                "state": now.state,
                "ended": iso_time(began + present.summary.elapsed) if began and over else None,
                "load_seconds": whole.load_seconds,
                "folder": str(self.folder.path),
            },
            gpus=gpus,
            versions=self._versions(present.summary),
            checks=[] if run.load_name else self._checks(every),
            timings=every[0].timings,
            boots=boots.rows(every) if run.settings["restarts"] else [],
            baseline=compared,
            **self.folder.export([(boot.summary, self._history(number)) for number, boot in enumerate(every, 1)]),
        )
        self.folder.save_diagnostics(self.transcript.diagnostics())
        vendor_archive.save(self.folder.path, document["run"], document["versions"], gpus, self.findings)
        return document

    def _gpus(self, whole: Summary, every: list[boots.Boot]) -> list[GpuResult]:
        conditions = Conditions.of(self.run, self.limits)
        gpus = result.gpus_of(whole)
        for fields, gpu in zip(gpus, whole.gpus, strict=True):
            fields["percent_of_expected"] = speed.percent_of_expected(gpu, whole, conditions)
            fields["host_addresses"] = self._host_addresses(gpu, every)
        return gpus

    def _host_addresses(self, gpu: Gpu, every: list[boots.Boot]) -> list[str]:
        """Return the addresses on the host at which the GPU may be.

        A guest need not number its GPUs in the launcher's order, and only DRA says which UUID is at which address.
        """
        if not self.run.traits.in_a_vm:
            return [plain(f"{pci_address(gpu.bus_id)}.0")] if gpu.bus_id else []
        for number, boot in reversed(list(enumerate(every, 1))):
            if any(other.uuid == gpu.uuid for other in boot.summary.gpus):
                around = self.folder.surroundings(number)
                named = {card.uuid: card.address for card in card_names(self.run.settings["cards"]) if card.uuid}
                exact = (around.get("card_addresses", {}) | named).get(gpu.uuid)
                addresses = list(around.get("host_addresses", []))
                return [exact] if exact and (exact in addresses or not addresses) else addresses
        return []

    def _versions(self, summary: Summary) -> Versions:
        side = "guest" if self.run.traits.in_a_vm else "host"
        driver = next((gpu.driver for gpu in summary.gpus), "")
        own = {f"{side}_kernel": plain(summary.kernel), f"{side}_driver": plain(driver)}
        return result.versions({**self.surroundings.get("versions", {}), **{k: v for k, v in own.items() if v}})

    def _checks(self, every: list[boots.Boot]) -> list[CheckResult]:
        rows = []
        for number, boot in enumerate(every, 1):
            is_last = number == len(every)
            findings = self.findings if is_last else judge(self.run, [boot.summary], self.limits)
            for gpu in boot.summary.gpus:
                rows += self._checks_of(gpu, boot, findings)
        return rows

    def _checks_of(self, gpu: Gpu, boot: boots.Boot, findings: list[Finding]) -> list[CheckResult]:
        run = self.run
        place, *others = claims_of(run, gpu, boot.summary, self.limits)
        wanted = f", on {run.settings['node']}" if run.settings["node"] else ""
        place = replace(place, seen=f"{place.seen}, on {boot.node}", limit=place.limit + wanted)
        gaps = unconfirmed(run, self.surroundings.get("host_addresses", [])) if boot.summary is self.summary else []
        place = replace(place, gaps=[*place.gaps, *gaps])
        is_whole = did_the_whole_load(run, gpu, boot.summary, self.first_seen, self._observe)
        rows = checks.rows(gpu.index, [place, *others], findings, is_whole)
        return [{**row, "boot": boot.summary.boot} for row in rows] if run.settings["restarts"] else rows

    def _history(self, boot: int) -> History | None:
        if boot == self.boot:
            return self.transcript.history()
        # There are no lines if another machine followed that boot.
        return Transcript(self.run.id, self.folder.console_lines(boot)).history()
