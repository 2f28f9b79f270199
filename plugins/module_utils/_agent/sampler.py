"""Sample nvidia-smi for as long as the load runs."""

from __future__ import annotations

import threading
import time

from .._protocol.summary import Gpu
from .._telemetry import smi_csv
from .._telemetry.samples import add_sample, history_readings
from . import commands, licensing
from .reporter import Reporter

SAMPLES_PER_LICENCE_CHECK = 12


class Sampler:
    def __init__(self, reporter: Reporter, command: list[str], loaded: set[int]) -> None:
        """`loaded` holds the GPUs that are past their warm-up; the load keeps it current."""
        self._reporter = reporter
        self._command = command
        self._loaded = loaded
        self._rates_sent: dict[str, int] = {}

    def run(self, interval: float, done: threading.Event) -> None:
        samples = 0
        spent = 0.0
        while not done.wait(max(0.1, interval - spent)):
            began = time.monotonic()
            samples = samples + 1
            self.sample(with_licence=samples % SAMPLES_PER_LICENCE_CHECK == 0)
            spent = time.monotonic() - began

    def sample(self, with_licence: bool) -> None:
        reporter = self._reporter
        loaded = set(self._loaded)
        outcome = commands.run(self._command, smi_csv.TIMEOUT)
        table = smi_csv.read_csv(outcome.output)
        rows = {row.text("pci.bus_id"): row for row in table.rows}
        with reporter.lock:
            if reporter.summary.final:
                return
            loaded &= self._loaded  # under load from before the query until after it
            reporter.live.take_sample(rows, reporter.now())
            for row in table.rows:
                reporter.record("sample", {"row": row.line[:1000], "at": reporter.now(), **self._new_rate(row)})
            for gpu in reporter.summary.gpus:
                if gpu.bus_id in rows:
                    self._add(gpu, rows[gpu.bus_id], gpu.index in loaded)
            missing = [gpu.bus_id for gpu in reporter.summary.gpus if gpu.bus_id not in rows]
            if table.lost_gpu_lines():
                reporter.fault("gpu-lost", table.lost_gpu_lines())
            elif outcome.status or missing or table.unreadable_rows():
                unlisted = [f"no row for GPU {bus_id}" for bus_id in missing]
                reporter.fault(
                    "sample-failed",
                    [*table.other_lines, *table.unreadable_rows(), f"exit status {outcome.status}", *unlisted],
                )
        if with_licence:
            licensing.check_again(reporter)

    def _add(self, gpu: Gpu, row: smi_csv.Row, loaded: bool) -> None:
        now = self._reporter.now()
        add_sample(gpu, row, now, loaded)
        for column, value in history_readings(row).items():
            self._reporter.history.add(now, gpu.index, column, value)

    def _new_rate(self, row: smi_csv.Row) -> dict[str, float]:
        """For the charts. Only a batch since the last sample counts, or a stalled GPU would seem to keep its speed."""
        bus_id = row.text("pci.bus_id")
        gauge = next(
            (gpu.gauges.get("throughput") for gpu in self._reporter.summary.gpus if gpu.bus_id == bus_id), None
        )
        if gauge is None or gauge.samples == self._rates_sent.get(bus_id):
            return {}
        self._rates_sent[bus_id] = gauge.samples
        return {"rate": gauge.last}
