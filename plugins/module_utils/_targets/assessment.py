"""Decide, from one look at a run, whether to keep waiting and what to say."""

from __future__ import annotations

from dataclasses import replace

from .._common.objects import dig
from .._evidence import firmware
from .._evidence.recorder import EvidenceRecorder
from .._findings.finding import Finding, errors, finding
from .._judge import agreement, boots, steadiness
from .._judge.claim import Conditions
from .._judge.proof import judge, missing_proof
from .._judge.work import ENOUGH_BATCHES
from .._model.result import ABORTED, FINISHED, RUNNING, STARTING
from .._model.run import Run
from .._model.status import PAUSED, RunStatus, Stage
from .._model.workload_state import BOOT, Diagnosis, WorkloadState
from .._protocol import summary as agent
from .._protocol.summary import LOAD, SETUP, Summary
from .._settings.limits import Thresholds
from . import disruptions


def assess(
    evidence: EvidenceRecorder, seen: WorkloadState, interruption: Finding | None, diagnosis: Diagnosis, observe: int
) -> RunStatus:
    """Return the status of one boot in a cluster. `diagnosis` is that of its start."""
    run = evidence.run
    transcript = evidence.transcript
    first_seen = evidence.first_seen
    limits = evidence.limits
    summaries = transcript.summaries()
    summary = summaries[-1] if summaries else None
    findings = judge(run, summaries, limits)
    gaps = missing_proof(run, summary, first_seen, observe)
    stage: Stage = LOAD if summary and summary.stage != SETUP else SETUP
    paused = None if summary and summary.final else disruptions.pause(seen, run.subject)
    if summary and stage == LOAD and (pause := paused or disruptions.earlier_pause(seen, transcript, run.subject)):
        findings = [*disruptions.explained_by_a_pause(findings), pause]
    if summary and summary.final:  # whatever has happened to the VM since does not change what it did
        state = FINISHED if summary.stage == agent.FINISHED else ABORTED
        return RunStatus(state, stage, "", findings, gaps, decided=True, removable=True)
    if interruption:
        return RunStatus(ABORTED, stage, "", [*findings, interruption], gaps, decided=True)

    if diagnosis.fatal and diagnosis.cause:
        return RunStatus(ABORTED, diagnosis.stage, "", [*findings, diagnosis.cause], gaps, decided=True, removable=True)
    if paused and stage == LOAD:
        return RunStatus(ABORTED, stage, "", findings, gaps, decided=True)
    if paused:  # before the load, a pause that ends in time does no harm
        waiting_for = f"the paused VM to resume: {paused.evidence[0]}"
        return RunStatus(STARTING, PAUSED, waiting_for, findings, gaps, on_timeout=paused)
    if summary is None:
        cause = diagnosis.cause
        disks = dig(seen.vmi, "spec", "domain", "devices", "disks", default=[])
        if diagnosis.stage == BOOT and firmware.found_nothing(list(transcript.firmware_lines), len(disks)):
            cause = finding("disk-not-bootable", run.subject, None, transcript.firmware_lines)
            return RunStatus(ABORTED, BOOT, "", [cause], gaps, decided=True, removable=True)
        if diagnosis.stage == BOOT:
            cause = finding(
                "guest-never-reported", run.subject, None, list(transcript.last_lines) or ["the console is empty"]
            )
        return RunStatus(
            STARTING, diagnosis.stage, diagnosis.waiting_for, on_timeout=cause, percent_done=diagnosis.percent_done
        )

    if not transcript.up_to_date:
        gaps.append("the newest summary has not arrived whole")
    if seen.phase != "Running":
        gaps.append(f"the {run.terms.workload}'s phase is {seen.phase}")
    judged = run.endless and (not gaps or (bool(errors(findings)) and summary.load_seconds >= observe))
    # A gap that outlasts the slowest batches, such as a licence that cannot be read, is not going to close.
    watched = summary.load_seconds - first_seen.load_seconds if first_seen else 0
    judged |= run.endless and watched > observe + ENOUGH_BATCHES * limits.first_batch_seconds
    return RunStatus(RUNNING if stage == LOAD else STARTING, stage, summary.activity, findings, gaps, decided=judged)


def on_another_node(run: Run, now: RunStatus, wanted: str, actual: str) -> RunStatus:
    """End a run that is testing other GPUs than it was meant to."""
    summary = f"The run was meant for the node {wanted}, and landed on {actual}."
    misplaced = finding("wrong-node", run.subject, summary, [f"asked for: {wanted}", f"got: {actual}"])
    gaps = [*now.missing_proof, f"nothing ran on {wanted}"]
    state = FINISHED if now.state == FINISHED else ABORTED
    return RunStatus(state, now.stage, "", [*now.findings, misplaced], gaps, decided=True, removable=True)


def across_boots(
    run: Run, now: RunStatus, earlier: list[boots.Boot], summary: Summary | None, limits: Thresholds, can_restart: bool
) -> RunStatus:
    """Widen one boot's status to the whole run's. A restart is due after each good boot but the last."""
    number = len(earlier) + 1
    wanted = run.settings["restarts"] + 1
    if summary and summary.boot != number:
        mistake = f"the guest took boot {number} for boot {summary.boot}: it must see its SMBIOS asset tag"
        now = now.with_missing_proof(mistake)
    summaries = [*(boot.summary for boot in earlier), *filter(None, [summary])]
    now = now.with_findings(
        *(item for boot in earlier for item in judge(run, [boot.summary], limits)),
        *boots.changed_gpus(run, summaries),
        *agreement.across_boots(summaries),
        *steadiness.across_boots(summaries, Conditions.of(run, limits)),
    )
    if number >= wanted:
        return now
    if now.state == FINISHED and can_restart and not now.missing_proof and not errors(now.findings):
        now = replace(now, state=RUNNING, removable=False, restart_due=True)
    return now.with_missing_proof(f"this is boot {number} of {wanted}, and only gpu_stress restarts the VM")


def restarting(number: int) -> RunStatus:
    """Return the status between the stop and the start of a planned restart."""
    gaps = [f"boot {number} has not been started"]
    return RunStatus(RUNNING, "restart", "the stopped VM to release its GPUs", [], gaps, decided=True, restart_due=True)
