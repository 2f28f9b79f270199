"""Judge the work that each GPU did: whether it was right, steady and fast enough."""

from __future__ import annotations

import statistics

from .._findings.finding import Finding
from .._protocol.summary import Gpu, Summary, throughput
from .._settings.limits import Thresholds
from .._telemetry.kernel_log import pci_address
from .subjects import about_gpu

# Fewer batches than this say nothing about what is usual for a GPU.
ENOUGH_BATCHES = 3
# gpu-burn gives a worker this long to stop. A healthy one finishes its batch and at most two queued ones.
SECONDS_TO_STOP = 30
BATCHES_TO_STOP = 3
LINES_PER_CHECK = 4

# Bad memory spoils products too, so it is named first.
_CHECKS = {
    "memory": "read wrong values from its memory",
    "compute": "computed wrong results",
    "reference": "computed results that the CPU contradicts",
    "canary": "did not find the errors that were planted to test its checks",
}


def judge_work(gpu: Gpu, summary: Summary, duration: int, limits: Thresholds) -> list[Finding]:
    findings = _wrong(gpu, summary) if gpu.wrong_results or gpu.called_faulty else []
    if gpu.smallest_batch == 1:
        findings.append(
            about_gpu(
                gpu, "nothing-compared", "had room for one result, so gpu-burn compared nothing", ["batch size: 1"]
            )
        )
    return (
        findings
        + _absence(gpu, summary, duration, limits)
        + _stalls(gpu, summary, duration, limits)
        + _speed(gpu, summary, limits)
    )


def _wrong(gpu: Gpu, summary: Summary) -> list[Finding]:
    """Only the built-in burner says which check failed, and on which GPU."""
    lines: dict[str, list[str]] = {}
    for fault in summary.faults:
        if fault.kind == "mismatch" and (not fault.subjects or pci_address(gpu.bus_id) in fault.subjects):
            lines[fault.detail] = [line for line in fault.evidence if not fault.subjects or _is_about(gpu, line)]
    totals = [f"mismatches counted: {gpu.wrong_results}"] if gpu.wrong_results else []
    if gpu.called_faulty:
        totals.append(f"GPU {gpu.index}: FAULTY")
    findings = []
    if "pcie" in lines:
        words = "sent back other data than it was given"
        findings.append(about_gpu(gpu, "transfer-corrupted", words, lines.pop("pcie") + totals))
    if lines or not findings:
        words = next((_CHECKS[check] for check in _CHECKS if check in lines), _CHECKS["compute"])
        evidence = [line for some in lines.values() for line in some[:LINES_PER_CHECK]]
        findings.append(about_gpu(gpu, "wrong-results", words, evidence + totals))
    return findings


def _is_about(gpu: Gpu, line: str) -> bool:
    return line.startswith(f"GPU {gpu.index}:")


def _absence(gpu: Gpu, summary: Summary, duration: int, limits: Thresholds) -> list[Finding]:
    if not gpu.batches and gpu.waiting > limits.first_batch_seconds:
        return [about_gpu(gpu, "no-work", f"completed no work in {gpu.waiting:.0f} s", ["batches: 0"])]
    if not gpu.cycles_without_work:
        return []
    evidence = [f"cycles without a batch: {gpu.cycles_without_work} of {summary.cycles_done}"]
    long_enough = any(other.batches >= ENOUGH_BATCHES * summary.cycles_done for other in summary.gpus)
    if long_enough or duration >= limits.first_batch_seconds:
        return [about_gpu(gpu, "no-work", f"completed no work in a cycle of {duration} s", evidence)]
    return [
        about_gpu(
            gpu, "run-too-short", f"completed no batch in a cycle of {duration} s, so nothing was checked", evidence
        )
    ]


def _stalls(gpu: Gpu, summary: Summary, duration: int, limits: Thresholds) -> list[Finding]:
    if not gpu.batches:
        return []
    usual = _usual_batch(gpu)
    allowed = max(limits.stall_seconds, limits.stall_batches * usual)
    # At the end of a short cycle, stall_seconds would excuse a GPU that hung for most of it.
    allowed_at_end = max(min(limits.stall_seconds, max(3, duration / 4)), limits.stall_batches * usual)
    between = gpu.gauges["batch"].high if "batch" in gpu.gauges else 0
    # Each invocation starts slowly, so until its first batch the wait is not a stall.
    waiting_allowed = max(allowed, limits.first_batch_seconds) if gpu.warming_up else allowed
    pauses = [
        (gpu.waiting, waiting_allowed, "has completed no work for"),
        (gpu.longest_final_wait, allowed_at_end, "completed no work in the last"),
        (between, allowed, "once completed no work for"),
    ]
    evidence = [f"a batch usually takes {usual:.1f} s; batches so far: {gpu.batches}"]
    for seconds, limit, words in pauses:
        if seconds > limit:
            return [about_gpu(gpu, "load-stalled", f"{words} {seconds:.0f} s", evidence)]
    # The GPU that has been silent longest is the one that would not stop.
    if not summary.forced_stops or gpu.longest_final_wait < max(other.longest_final_wait for other in summary.gpus):
        return []
    evidence.append("gpu-burn had to use SIGKILL")
    if gpu.longest_final_wait + SECONDS_TO_STOP > BATCHES_TO_STOP * usual:
        return [about_gpu(gpu, "load-stalled", "did not stop when asked", evidence)]
    if gpu.batches < ENOUGH_BATCHES:
        return [
            about_gpu(gpu, "run-too-short", "had to be killed, after too few batches to tell slow from hung", evidence)
        ]
    return []


def _usual_batch(gpu: Gpu) -> float:
    """The mean without the longest, which may be the stall itself."""
    batch = gpu.gauges.get("batch")
    if batch and batch.samples > 1:
        return (batch.total - batch.high) / (batch.samples - 1)
    return min(gauge.low for gauge in (batch, gpu.gauges["first_batch"]) if gauge)


def _speed(gpu: Gpu, summary: Summary, limits: Thresholds) -> list[Finding]:
    own = throughput(gpu)
    findings = []
    if own and own.mean < limits.min_throughput:
        words = f"ran at {own.mean:.0f} {summary.unit}, under the floor of {limits.min_throughput}"
        findings.append(about_gpu(gpu, "throughput-too-low", words, [f"batches measured: {own.samples}"]))
    # Not the PCIe link, whose speed is the slot's as much as the card's.
    slower = _behind(gpu, summary, "throughput", summary.unit, limits)
    return findings + (slower or _behind(gpu, summary, "memory_bandwidth", "GB/s", limits))


def _behind(gpu: Gpu, summary: Summary, gauge: str, unit: str, limits: Thresholds) -> list[Finding]:
    kind = (gpu.name, gpu.compute_path, gpu.mig)
    alike = [other for other in summary.gpus if (other.name, other.compute_path, other.mig) == kind]
    rates = {other.index: other.gauges[gauge].mean for other in alike if gauge in other.gauges}
    siblings = [rate for index, rate in rates.items() if index != gpu.index and rate]
    if gpu.index not in rates or not siblings:
        return []
    behind = 100 - 100 * rates[gpu.index] / statistics.median(siblings)
    if behind <= limits.slower_percent:
        return []
    evidence = [f"GPU {index}: {rate:.0f} {unit}" for index, rate in rates.items()]
    return [about_gpu(gpu, "slower-than-siblings", f"is {behind:.0f} % slower than its siblings", evidence)]
