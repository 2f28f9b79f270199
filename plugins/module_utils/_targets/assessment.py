"""Decide, from one look at a run, whether to keep waiting and what to say."""

from __future__ import annotations

from dataclasses import replace

from .._common.objects import dig, timestamp
from .._evidence import firmware
from .._evidence.transcript import Transcript
from .._findings.finding import Finding, errors, finding
from .._judge import boots
from .._judge.proof import judge, missing_proof
from .._judge.work import ENOUGH_BATCHES
from .._model.result import ABORTED, FINISHED, RUNNING, STARTING
from .._model.run import FIRST_VMI, Run
from .._model.status import RunStatus
from .._model.workload_state import BOOT, WorkloadState
from .._protocol import summary as agent
from .._protocol.summary import LOAD, SETUP, Summary
from .._settings.limits import Thresholds
from . import disruptions, start_diagnosis

_FIRST_INSTANCE_SECONDS = 120
PAUSED = "paused"  # a stage that only gpu_timeouts.silence bounds


def assess(
    run: Run, seen: WorkloadState, transcript: Transcript, first_seen: Summary | None, observe: int, limits: Thresholds
) -> RunStatus:
    summaries = transcript.summaries()
    summary = summaries[-1] if summaries else None
    findings = judge(run, summaries, limits)
    gaps = missing_proof(run, summary, first_seen, observe)
    stage = LOAD if summary and summary.stage != SETUP else SETUP
    paused = None if summary and summary.final else disruptions.pause(seen, run.subject)
    if summary and stage == LOAD and (pause := paused or disruptions.earlier_pause(seen, transcript, run.subject)):
        findings = [*disruptions.explained_by_a_pause(findings), pause]
    if summary and summary.final:  # whatever has happened to the VM since does not change what it did
        state = FINISHED if summary.stage == agent.FINISHED else ABORTED
        return RunStatus(state, stage, "", findings, gaps, decided=True, removable=True)
    if interruption := interrupted(run, seen, had_records=bool(summary)):
        return RunStatus(ABORTED, stage, "", [*findings, interruption], gaps, decided=True)

    diagnosis = start_diagnosis.diagnose(seen, run.subject)
    if diagnosis.fatal and diagnosis.cause:
        return RunStatus(ABORTED, diagnosis.stage, "", [*findings, diagnosis.cause], gaps, decided=True, removable=True)
    if paused and stage == LOAD:
        return RunStatus(ABORTED, stage, "", findings, gaps, decided=True)
    if paused:  # before the load, a pause that ends in time does no harm
        waiting_for = f"the paused VM to resume: {paused['evidence'][0]}"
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
        return RunStatus(STARTING, diagnosis.stage, diagnosis.waiting_for, on_timeout=cause)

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
    now = now.with_findings(
        *(item for boot in earlier for item in judge(run, [boot.summary], limits)),
        *boots.changed_gpus(run, [*(boot.summary for boot in earlier), *filter(None, [summary])]),
    )
    if number >= wanted:
        return now
    if now.state == FINISHED and can_restart and not now.missing_proof and not errors(now.findings):
        now = replace(now, state=RUNNING, removable=False, restart_due=True)
    return now.with_missing_proof(f"this is boot {number} of {wanted}, and only gpu_stress restarts the VM")


def restarting(number: int) -> RunStatus:
    """Between the stop and the start of a planned restart."""
    gaps = [f"boot {number} has not been started"]
    return RunStatus(RUNNING, "restart", "the stopped VM to release its GPUs", [], gaps, decided=True, restart_due=True)


def is_replaced(seen: WorkloadState) -> bool:
    first = dig(seen.vm, "metadata", "annotations", FIRST_VMI)
    return bool(first and seen.vmi and seen.vmi["metadata"]["uid"] != first)


def is_late(seen: WorkloadState) -> bool:
    """Whether the instance is too young to be the VM's first. On a DataVolume, the agent itself notices a new one."""
    asked = boots.last_restart(seen.vm).get("started") or dig(seen.vm, "metadata", "creationTimestamp")
    waited = timestamp(dig(seen.vmi, "metadata", "creationTimestamp")) - timestamp(asked)
    return not dig(seen.vm, "spec", "dataVolumeTemplates") and waited > _FIRST_INSTANCE_SECONDS


def is_going(seen: WorkloadState) -> bool:
    return any(dig(item, "metadata", "deletionTimestamp") for item in (seen.vm, seen.vmi, seen.pod))


def interrupted(run: Run, seen: WorkloadState, had_records: bool) -> Finding | None:
    """Whether someone or something else has ended the run."""
    if seen.vm is None or dig(seen.vm, "metadata", "deletionTimestamp"):
        if run.in_pod and (evicted := disruptions.eviction(seen, run.subject, run.terms)):
            return evicted
        summary = f"The {run.terms.workload} was deleted before the run was over."
        return finding("vm-stopped", run.subject, summary, [f"the {run.terms.workload} is gone or going"])
    if dig(seen.vm, "spec", "runStrategy") == "Halted":
        return finding(
            "vm-stopped", run.subject, "The VM was stopped before the run was over.", ["runStrategy: Halted"]
        )
    first = dig(seen.vm, "metadata", "annotations", FIRST_VMI)
    going = dig(seen.vmi, "metadata", "deletionTimestamp")
    if is_replaced(seen) or going or (seen.vmi is None and not seen.in_pod and (first or had_records)):
        now = "is being deleted" if going else dig(seen.vmi, "metadata", "uid", default="none")
        return finding("vm-replaced", run.subject, None, [f"first instance: {first}", f"present instance: {now}"])
    return disruptions.dead_log_container(seen, run.subject)
