"""Keep the GPUs under load for the requested cycles, and account for the work that they do."""

from __future__ import annotations

import math
import os
import select
import subprocess
import time
from collections import deque
from pathlib import Path

from . import commands, gpu_burn
from .config import Config
from .reporter import Reporter
from .summary import LOAD
from .telemetry import Sampler

# gpu-burn starts its clock after preparing the GPUs, and sleeps for 30 s before its verdict.
OVERRUN_SECONDS = 300
# A tool that does no work in this many tries is not going to.
FRUITLESS_TRIES = 3
PROGRESS_LOG_SECONDS = 60
_CHUNK = 16384


def run_cycles(config: Config, reporter: Reporter, sampler: Sampler, program: str) -> bool:
    """Return whether all cycles ran. A tool that crashes is started again for the time that is left."""
    summary = reporter.summary
    fruitless = 0
    while not config.cycles or summary.cycles_done < config.cycles:
        left = max(1, math.ceil((config.duration or gpu_burn.ENDLESS_SECONDS) - summary.cycle_seconds))
        reporter.enter(LOAD, f"cycle {summary.cycles_done + 1}" if config.duration else "endless load")
        reporter.milestone("first_load")
        invocation = Invocation(reporter, sampler, left)
        completed = invocation.run([program, *gpu_burn.arguments(config.precision, config.memory_percent, left)])
        fruitless = 0 if completed or invocation.loaded_every_gpu() else fruitless + 1
        if fruitless == FRUITLESS_TRIES:
            return False
        if completed or 0 < config.duration <= summary.cycle_seconds:
            with reporter.lock:
                summary.cycles_done += 1
                summary.cycle_seconds = 0
        else:
            time.sleep(1)
    return True


class Invocation:
    """One gpu-burn process, from start to exit."""

    def __init__(self, reporter: Reporter, sampler: Sampler, seconds: int) -> None:
        self._reporter = reporter
        self._summary = reporter.summary
        self._sampler = sampler
        self._seconds = seconds
        self._reader = gpu_burn.Reader()
        self._messages: deque[str] = deque(maxlen=6)
        self._began = self._accounted_until = self._log_progress_at = reporter.now()
        self._last_batch: dict[int, float] = {}
        self._errors_before = [gpu.wrong_results for gpu in self._summary.gpus]
        self._counting = True

    def loaded_every_gpu(self) -> bool:
        return len(self._last_batch) == len(self._summary.gpus)

    def run(self, argv: list[str]) -> bool:
        """Return whether the tool ran its time and gave a verdict."""
        self._reporter.say("agent", "running " + " ".join(argv))
        try:
            # gpu-burn looks for its compare kernel in the working directory, and CUDA's own
            # order of GPUs need not be nvidia-smi's.
            process = commands.start(argv, str(Path(argv[0]).resolve().parent), {"CUDA_DEVICE_ORDER": "PCI_BUS_ID"})
        except OSError as error:
            self._reporter.fault("tool-crashed", [f"{argv[0]}: {error.strerror}"])
            return False
        assert process.stdout
        try:
            overran = self._follow(process)
        finally:
            commands.stop(process)
            process.stdout.close()
        self._take("\n")
        return self._conclude(process.returncode, overran)

    def _follow(self, process: subprocess.Popen[bytes]) -> bool:
        """Read until the tool is done or must be stopped. Return whether it outstayed its time."""
        assert process.stdout
        pipe = process.stdout.fileno()
        # Once a worker has died, gpu-burn floods its output and leaves that GPU idle.
        while not any(worker.died for worker in self._reader.workers.values()):
            if self._reporter.now() - self._began > self._seconds + OVERRUN_SECONDS:
                return True
            exited = process.poll() is not None
            chunk = os.read(pipe, _CHUNK) if select.select([pipe], [], [], 0.25)[0] else b""
            self._take(chunk.decode(errors="replace"))
            if exited and not chunk:  # orphaned workers can hold the pipe open
                break
            if len(chunk) in (0, _CHUNK):
                time.sleep(0.1)  # a full pipe holds a flooding tool back
        return False

    def _take(self, text: str) -> None:
        reading = self._reader.feed(text)
        with self._reporter.lock:
            now = self._reporter.now()
            for batch in reading.batches:
                self._count(batch, now)
            self._latch_errors()
            if self._counting:
                self._advance_clock(now)
            if self._reader.stopping:
                self._counting = False
                self._sampler.loaded.clear()
        for message in reading.messages:
            if message not in self._messages:
                self._messages.append(message)
                self._reporter.say("gpu-burn", message)
        if reading.batches and now >= self._log_progress_at:
            self._log_progress_at = now + PROGRESS_LOG_SECONDS
            self._reporter.say("gpu-burn", self._reader.progress)

    def _count(self, batch: gpu_burn.Batch, now: float) -> None:
        if batch.gpu >= len(self._summary.gpus):
            return
        gpu = self._summary.gpus[batch.gpu]
        gpu.work += batch.size
        gpu.batches += 1
        gpu.smallest_batch = min(gpu.smallest_batch or batch.size, batch.size)
        # The first batch includes the start-up, so it says little about speed.
        prefix = "" if batch.gpu in self._last_batch else "first_"
        gpu.measure(f"{prefix}batch", round(now - self._last_batch.get(batch.gpu, self._began), 2))
        gpu.measure(f"{prefix}throughput", batch.rate or None)
        self._last_batch[batch.gpu] = now
        self._sampler.loaded.add(batch.gpu)

    def _latch_errors(self) -> None:
        for gpu, before in zip(self._summary.gpus, self._errors_before):
            worker = self._reader.workers.get(gpu.index, gpu_burn.Worker())
            gpu.wrong_results = before + worker.errors
            gpu.called_faulty |= worker.verdict == "FAULTY" and not worker.died
        if self._reader.first_warning and not any(f.kind == "mismatch" for f in self._summary.faults):
            self._reporter.fault("mismatch", [self._reader.first_warning])

    def _advance_clock(self, now: float) -> None:
        passed, self._accounted_until = now - self._accounted_until, now
        self._summary.load_seconds = round(self._summary.load_seconds + passed, 2)
        self._summary.cycle_seconds = round(self._summary.cycle_seconds + passed, 2)
        for gpu in self._summary.gpus:
            gpu.waiting = round(now - self._last_batch.get(gpu.index, self._began), 2)
            gpu.warming_up = gpu.index not in self._last_batch

    def _conclude(self, status: int | None, overran: bool) -> bool:
        workers = self._reader.workers
        dead = [f"the worker of GPU {index} died" for index, worker in workers.items() if worker.died]
        with self._reporter.lock:
            self._sampler.loaded.clear()
            if overran:
                late = f"still running {OVERRUN_SECONDS} s after its time was up"
                self._reporter.fault("tool-hung", [late, *self._messages])
                return False
            if status != 0 or dead or not any(worker.verdict for worker in workers.values()):
                ending = dead[:1] or [f"exit status {status}" if status else "exit status 0, without a verdict"]
                self._reporter.fault("tool-crashed", [*ending, *self._messages])
                return False
            ran = self._accounted_until - self._began
            if ran < self._seconds - 1:  # gpu-burn counts in whole seconds
                early = f"it stopped after {ran:.0f} s of {self._seconds} s"
                self._reporter.fault("tool-crashed", [early, *self._messages])
                return False
            for gpu in self._summary.gpus:
                gpu.cycles_ok += gpu.index in workers and workers[gpu.index].verdict == "OK"
                gpu.cycles_without_work += gpu.index not in self._last_batch
                gpu.longest_final_wait = max(gpu.longest_final_wait, gpu.waiting)
                gpu.waiting = 0
            self._summary.forced_stops += self._reader.forced_stop
            return True
