"""From a run's summaries to its findings, and to whether there is proof for a pass."""

from __future__ import annotations

from dataclasses import replace

from .._common.modes import VGPU
from .._findings.finding import Finding, finding, softened
from .._findings.subject import GUEST
from .._model.run import Run
from .._protocol.summary import FINISHED, LOAD, Fault, Gpu, Summary
from .._protocol.time_limits import for_gpus
from .._settings.limits import Thresholds
from . import agreement, coverage, links, place, slowdown, soundness, speed, steadiness, work
from .claim import Claim, Conditions
from .faults import judge_faults
from .work import ENOUGH_BATCHES

# A step of the guest's clock spoils the load tool's own timing, which can look like these.
_SYMPTOMS_OF_A_CLOCK_STEP = ("speed-dropped", "throughput-too-low", "slower-than-model", "slower-than-siblings")


def judge(run: Run, summaries: list[Summary], limits: Thresholds) -> list[Finding]:
    """Return the findings of one boot."""
    findings = []
    if len(summaries) > 1 and not summaries[-1].load_only:
        findings.append(finding("guest-restarted", GUEST, evidence=["the agent began again without its saved state"]))
    for summary in summaries:
        findings += _events(run, summary) + _slow_start(run, summary, limits) + agreement.undecided(summary)
        for gpu in summary.gpus:
            findings += [item for claim in claims_of(run, gpu, summary, limits) for item in claim.findings]
    if any(item.id == "guest-clock-stepped" for item in findings):
        findings = [softened(item) if item.id in _SYMPTOMS_OF_A_CLOCK_STEP else item for item in findings]
    return findings + (coverage.not_measured(summaries[-1].gpus) if summaries else [])


def claims_of(run: Run, gpu: Gpu, summary: Summary, limits: Thresholds) -> list[Claim]:
    """Return all that a pass claims about one GPU."""
    conditions = Conditions.of(run, limits)
    judges = (work, steadiness, speed, slowdown, soundness, links, coverage)
    return [place.claim(gpu, summary, run), *(module.claim(gpu, summary, conditions) for module in judges)]


def _events(run: Run, summary: Summary) -> list[Finding]:
    placed = [(fault, _pod_or_host_fault(run, fault)) for fault in summary.faults]
    rest = replace(summary, faults=[fault for fault, item in placed if not item])
    own = [item for _, item in placed if item]
    return own + judge_faults(rest, run.settings["count"], run.settings["allow_unlicensed"], run.terms)


def _pod_or_host_fault(run: Run, fault: Fault) -> Finding | None:
    """Return the finding for a fault that only a pod or a host has, or that means something else there."""
    if fault.kind == "too-many-gpus":
        words = f"The pod was given {run.settings['count']} of the node's GPUs, and its container sees {fault.detail}."
        return finding("container-sees-other-gpus", GUEST, words, fault.evidence)
    if fault.kind == "gpus-in-use" and fault.detail:
        words = "nvidia-smi could not say whether the host's GPUs are in use, so nothing was loaded."
        return finding("telemetry-lost", GUEST, words, fault.evidence)
    if fault.kind == "gpus-in-use":
        words = "Other processes are using the host's GPUs, so nothing was loaded."
        fix = "Stop them, and run again."
        return finding("gpus-busy", GUEST, words, fault.evidence, fix)
    if fault.kind == "gpus-unlisted":
        words = f"{fault.count} of the host's cards {'are kept for VMs' if fault.detail else 'are not in nvidia-smi'}."
        return finding("host-gpus-unlisted", GUEST, words, fault.evidence, warning=bool(fault.detail))
    unseen = fault.kind in ("driver-absent", "gpus-absent") or "No devices were found" in fault.evidence
    return finding("container-has-no-gpu", GUEST, None, fault.evidence) if run.traits.in_a_pod and unseen else None


def _slow_start(run: Run, summary: Summary, limits: Thresholds) -> list[Finding]:
    seconds = summary.boot_to_load or 0
    allowed = for_gpus(limits.boot_to_load_seconds, len(summary.gpus)) + summary.fabric_seconds
    if not Conditions.of(run, limits).booted_for_the_run or summary.installed or seconds <= allowed:
        return []
    return [
        finding("slow-start", GUEST, f"The guest installed nothing, and yet took {seconds:.0f} s from boot to load.")
    ]


def missing_proof(run: Run, summary: Summary | None, first_seen: Summary | None, observe: int) -> list[str]:
    """Return what stands between this run and a pass, faults aside.

    `first_seen` is how the run stood when this collection began: an endless run must have got further.
    """
    if summary is None:
        return [f"the {run.terms.guest} has sent no summary"]
    gaps = _missing_time(run, summary, observe)
    if len(summary.gpus) < run.settings["count"]:
        gaps.append(f"{len(summary.gpus)} of {run.settings['count']} GPUs were found")
    gaps += filter(None, (_missing_work(run, gpu, summary, first_seen) for gpu in summary.gpus))
    if gaps:  # the claims are about the whole load, and would only repeat that it is not whole
        return gaps
    claims = [claim for gpu in summary.gpus for claim in claims_of(run, gpu, summary, run.thresholds_with({}))]
    return list(dict.fromkeys(gap for claim in claims for gap in claim.gaps))


def did_the_whole_load(run: Run, gpu: Gpu, summary: Summary, first_seen: Summary | None, observe: int) -> bool:
    """Return whether this GPU was at work for all the time that was asked for, whatever became of the others."""
    has_a_verdict = gpu.called_faulty or not _missing_work(run, gpu, summary, first_seen)
    return has_a_verdict and not _missing_time(run, summary, observe)


def _missing_time(run: Run, summary: Summary, observe: int) -> list[str]:
    duration = run.settings["duration"]
    cycles = run.settings["cycles"]
    gaps = []
    if summary.stage != (LOAD if run.endless else FINISHED):
        gaps.append(f"the {run.terms.guest}'s last word is: {summary.activity}")
    # gpu-burn counts in whole seconds, so a cycle can be up to one short.
    if summary.load_seconds < (observe if run.endless else (duration - 1) * cycles):
        gaps.append(f"{summary.load_seconds:.0f} s of {run.load_goal(observe)} s of load are done")
    return gaps


def _missing_work(run: Run, gpu: Gpu, summary: Summary, first_seen: Summary | None) -> str:
    cycles = run.settings["cycles"]
    if gpu.batches < (ENOUGH_BATCHES if run.endless else cycles) or gpu.smallest_batch < 2:
        compared = gpu.batches if gpu.smallest_batch > 1 else 0
        return f"GPU {gpu.index} has compared the results of {compared} batches"
    if run.mode == VGPU and gpu.driver and not (gpu.license or run.settings["allow_unlicensed"]):
        return f"GPU {gpu.index}'s licence could not be read"
    if gpu.cycles_ok < (summary.cycles_done if run.endless else cycles):
        return f"GPU {gpu.index} was called OK in {gpu.cycles_ok} cycles"
    earlier = {other.index: other.work for other in first_seen.gpus} if first_seen else {}
    if run.endless and (first_seen is None or gpu.work <= earlier.get(gpu.index, 0)):
        return f"GPU {gpu.index}'s work counter was not seen to rise during this collection"
    return ""
