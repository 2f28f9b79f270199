"""Live lines about one run."""

from __future__ import annotations

import time
from collections.abc import Callable

from .._common import clock
from .._findings.finding import Finding, errors, in_terms_of
from .._findings.subject import Subject
from .._model.run import Run
from .._model.status import RunStatus
from .._protocol.sanitize import plain
from .._protocol.summary import LOAD, SETUP, Summary, throughput
from .._protocol.time_limits import RELAXED_INTERVAL
from .._telemetry.figures import usual_batch

# A reading that is this much overdue is no longer shown as the present one.
STALE_SECONDS = 15


class Progress:
    """Says when something changes, and otherwise every few seconds at first and every minute later."""

    def __init__(
        self, run: Run, observe: int, say: Callable[[str], None], on_faults: Callable[[list[Finding]], None]
    ) -> None:
        """`on_faults` gets all the errors so far, before a new one is printed."""
        self._say = say
        self._on_faults = on_faults
        self._mode = run.mode
        self._guest = run.terms.guest
        self._sample_interval = run.settings["sample_interval"]
        self._longest_silence = 2 * max(self._sample_interval, RELAXED_INTERVAL)
        self._goal = f"{run.load_goal(observe)} s{' to observe' if run.endless else ''}"
        self._began = time.monotonic()
        self._due = self._began
        self._situation: object = None
        self._announced: dict[tuple[str, Subject], Finding] = {}

    def update(self, status: RunStatus, summary: Summary | None, silence: float = 0) -> None:
        """Say how the run stands. `silence` is the number of seconds since the summary was sent."""
        now = time.monotonic()
        stamp = f"[{clock.clock(now - self._began)}]"
        loading = summary is not None and status.stage == LOAD
        measured = summary is not None and any("memory" in gpu.gauges for gpu in summary.gpus)
        is_old = silence > self._longest_silence
        situation = (status.stage, status.waiting_for, measured, is_old)
        if (loading or not status.decided) and (situation != self._situation or now >= self._due):
            self._situation = situation
            self._due = now + (10 if now - self._began < 600 else 60)
            detail = self._detail(status, summary)
            if loading and is_old and not status.decided:
                detail = f"the {self._guest} has sent nothing for {silence:.0f} s"
            self._say(plain(f"{stamp} {status.stage}: {detail}"))
        # A long run goes on after a fault, and a removal takes time. Nobody should wait for either to hear of it.
        for item in in_terms_of(self._mode, errors(status.findings)):
            if (item.id, item.subject) not in self._announced:
                self._announced[item.id, item.subject] = item
                self._on_faults(list(self._announced.values()))
                self._say(f"{stamp} {item.id}: {item.summary}")

    def _detail(self, status: RunStatus, summary: Summary | None) -> str:
        if summary and status.stage == LOAD:
            so_far = f"{summary.activity}, {summary.load_seconds:.0f} s of {self._goal}"
            return so_far if summary.final else f"{so_far}: {_figures(summary, self._sample_interval)}"
        return status.waiting_for if status.stage == SETUP else f"waiting for {status.awaited}"


def _figures(summary: Summary, sample_interval: float) -> str:
    """Return the latest readings, as a range where the GPUs differ. A reading that has become old is left out."""
    overdue = summary.elapsed - 2 * sample_interval - STALE_SECONDS
    unanswered = [gpu for gpu in summary.gpus if gpu.sampled_at is not None and gpu.sampled_at < overdue]
    held_up = [gpu for gpu in summary.gpus if gpu.batches and gpu.waiting > 2 * usual_batch(gpu) + STALE_SECONDS]
    figures = []
    # Under a shape, the last power and speed may be those of its last peak.
    further = [("intended", "% asked")] if summary.shape else [("power", "W"), ("throughput", summary.unit)]
    for name, unit in (("utilization", "% busy"), ("temperature", "°C"), *further):
        live = [gpu for gpu in summary.gpus if gpu not in (held_up if name == "throughput" else unanswered)]
        gauges = [throughput(gpu) if name == "throughput" else gpu.gauges.get(name) for gpu in live]
        values = sorted({round(gauge.last) for gauge in gauges if gauge})
        if values:
            figures.append(f"{values[0]:,}{f'-{values[-1]:,}' if len(values) > 1 else ''} {unit}")
    figures += [f"nvidia-smi is not answering for GPU {gpu.index}" for gpu in unanswered[:1]]
    figures += [f"GPU {gpu.index} has completed no batch for {gpu.waiting:.0f} s" for gpu in held_up[:1]]
    return ", ".join(figures) or "warming up"
