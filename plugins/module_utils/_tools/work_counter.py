"""Enter one invocation of a load tool in the summary. No I/O, so a saved log is counted the same way."""

from __future__ import annotations

from .._protocol.summary import Summary
from .base import Batch, GpuProgress, OutputReader


class WorkCounter:
    def __init__(self, summary: Summary, reader: OutputReader, now: float) -> None:
        self.seconds = 0.0  # of load
        self.working: set[int] = set()  # the GPUs that have completed a batch
        self._summary = summary
        self._reader = reader
        self._began = self._counted_until = now
        self._last_batch: dict[int, float] = {}
        self._errors_before = [gpu.wrong_results for gpu in summary.gpus]
        self._stopped = False

    def take(self, batches: list[Batch], now: float, loading_for: float | None = None) -> None:
        """`loading_for` is how long the tool says that it has been at work, where it says so."""
        for batch in batches:
            self._count(batch, now)
        for gpu, before in zip(self._summary.gpus, self._errors_before):
            worker = self._reader.workers.get(gpu.index, GpuProgress())
            gpu.name = gpu.name or worker.name
            gpu.compute_path = worker.compute_path or gpu.compute_path
            gpu.wrong_results = before + worker.errors
            gpu.called_faulty |= worker.verdict == "FAULTY" and not worker.died
            if not self._stopped:
                gpu.waiting = round(now - self._last_batch.get(gpu.index, self._began), 2)
                gpu.warming_up = gpu.index not in self._last_batch
        if not self._stopped and not self._reader.preparing:
            passed = now - self._counted_until
            self._add_seconds(passed if self.seconds or loading_for is None else max(0, min(passed, loading_for)))
            self._counted_until = now
        self._stopped |= self._reader.stopping

    def trouble(self) -> str:
        """Why this invocation does not count as a cycle, as far as its output shows."""
        reader = self._reader
        dead = [f"the worker of GPU {index} died" for index, worker in reader.workers.items() if worker.died]
        return reader.complaint or next(iter(dead), "")

    def has_verdict(self) -> bool:
        return any(worker.verdict for worker in self._reader.workers.values())

    def close_cycle(self) -> None:
        for gpu in self._summary.gpus:
            gpu.cycles_ok += self._reader.workers.get(gpu.index, GpuProgress()).verdict == "OK"
            gpu.cycles_without_work += gpu.index not in self.working
            gpu.longest_final_wait = max(gpu.longest_final_wait, gpu.waiting)
            gpu.waiting = 0
        self._summary.forced_stops += self._reader.forced_stop

    def _add_seconds(self, seconds: float) -> None:
        self.seconds += seconds
        self._summary.load_seconds = round(self._summary.load_seconds + seconds, 2)
        self._summary.cycle_seconds = round(self._summary.cycle_seconds + seconds, 2)

    def _count(self, batch: Batch, now: float) -> None:
        if batch.gpu >= len(self._summary.gpus):
            return
        gpu = self._summary.gpus[batch.gpu]
        gpu.work += batch.size
        gpu.batches += 1
        gpu.smallest_batch = min(gpu.smallest_batch or batch.size, batch.size)
        # The first batch includes the start-up, so it says little about speed.
        prefix = "" if batch.gpu in self.working else "first_"
        gpu.measure(f"{prefix}batch", round(now - self._last_batch.get(batch.gpu, self._began), 2))
        gpu.measure(f"{prefix}throughput", batch.rate or None)
        for name, value in () if prefix else batch.figures:
            gpu.measure(name, value)
        self._last_batch[batch.gpu] = now
        self.working.add(batch.gpu)
