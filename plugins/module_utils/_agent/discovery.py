"""Find the GPUs, or the reason why there are none to load."""

from __future__ import annotations

import time

from . import commands, machine, nvidia_smi, telemetry
from .config import Config
from .logs import KernelLog
from .reporter import Reporter


def find_gpus(config: Config, reporter: Reporter, kernel_log: KernelLog) -> list[str] | None:
    """Put the GPUs in the summary and return the command that samples them, or report a fault."""
    deadline = time.monotonic() + config.driver_wait
    while True:
        command = nvidia_smi.query_command()
        outcome = commands.run(command, nvidia_smi.TIMEOUT)
        table = nvidia_smi.read_csv(outcome.output)
        if len(table.rows) >= config.gpu_count:
            _adopt(reporter, table)
            return command
        on_bus = machine.pci_gpus(config)
        hopeless = len(on_bus) < config.gpu_count or outcome.status == commands.NOT_FOUND
        if hopeless or time.monotonic() > deadline:
            break
        time.sleep(2)

    if len(on_bus) < config.gpu_count:
        reporter.fault("gpus-absent", on_bus or ["no PCI device has vendor 0x10de and a GPU's class"], str(len(on_bus)))
    elif outcome.status == commands.NOT_FOUND:
        reporter.fault("driver-absent", [outcome.output, *on_bus])
    else:
        reporter.fault("driver-failed", [*table.other_lines[:2], *_first_complaints(kernel_log), *on_bus])
    return None


def _adopt(reporter: Reporter, table: nvidia_smi.Table) -> None:
    with reporter.lock:
        reporter.summary.csv_header = table.header
        if not reporter.summary.gpus:  # a restarted agent keeps what it has counted
            rows = sorted(table.rows, key=lambda row: row.text("pci.bus_id"))
            reporter.summary.gpus = [telemetry.identify(index, row) for index, row in enumerate(rows)]
    reporter.milestone("driver_ready")


def _first_complaints(kernel_log: KernelLog) -> list[str]:
    lines = list(dict.fromkeys(kernel_log.driver_lines.copy()))
    return ([line for line in lines if "NVRM" in line] or lines)[:5]
