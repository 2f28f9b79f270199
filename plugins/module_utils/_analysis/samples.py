"""Judge saved samples of nvidia-smi: its CSV, and the text of -q."""

from __future__ import annotations

from .._agent import licensing, telemetry
from .._agent.nvidia_smi import Row, Table
from .._agent.smi_report import Report, read_reports
from .._agent.summary import Gpu, Summary
from .._findings.model import Finding, softened
from .._results.faults import judge_faults
from .._results.health import judge_health
from .._settings.table import Settings
from . import tables
from .reading import Reading, Unusable

# Upstream monitors believe a slowdown after this many polls in a row.
CONVINCING_SAMPLES = 3

# A -q report as a row of CSV.
_COLUMNS = {
    "name": ("/Product Name",),
    "uuid": ("/GPU UUID",),
    "pci.bus_id": ("/Bus Id",),
    "utilization.gpu": ("/Utilization/GPU", "/Utilization/Gpu"),
    "memory.used": ("/FB Memory Usage/Used",),
    "memory.total": ("/FB Memory Usage/Total",),
    "temperature.gpu": ("/GPU Current Temp",),
    "power.draw": ("Power Readings/Average Power Draw", "Power Readings/Power Draw"),
    "remapped_rows.pending": ("/Remapped Rows/Pending",),
    "remapped_rows.failure": ("/Remapping Failure Occurred",),
    "clocks_throttle_reasons.hw_slowdown": ("Reasons/HW Slowdown",),
    "clocks_throttle_reasons.hw_thermal_slowdown": ("Reasons/HW Slowdown/HW Thermal Slowdown",),
    "clocks_throttle_reasons.hw_power_brake_slowdown": ("Reasons/HW Slowdown/HW Power Brake Slowdown",),
    "clocks_throttle_reasons.sw_thermal_slowdown": ("Reasons/SW Thermal Slowdown",),
}


def read_csv(lines: list[str], settings: Settings) -> list[Reading]:
    table = tables.read_table(lines)
    if table is None:
        return []
    if not table.rows and not table.other_lines:
        raise Unusable("it has nvidia-smi's header and no rows", "Record it again.")
    reading = _judged("nvidia-smi CSV", table, settings)
    reading.csv = "\n".join([table.header, *(row.line for row in table.rows[-1000:])]) + "\n"
    return [reading]


def read_report(lines: list[str], settings: Settings) -> list[Reading]:
    text = "\n".join(lines)
    if "NVSMI LOG" not in text and "License Status" not in text:
        return []
    reports = read_reports(text)
    reading = _judged("nvidia-smi -q", Table("", [_as_row(report) for report in reports], lines), settings)
    summary = Summary(gpus=reading.summary.gpus)
    for report in reports:
        gpu = next(gpu for gpu in summary.gpus if gpu.bus_id == report.get("/Bus Id"))
        gpu.virtualization, gpu.license = report.virtualization, report.license
        if gpu.license and licensing.lacks_licence(gpu):  # -q -d leaves sections out
            summary.add_fault("unlicensed", [f"License Status : {gpu.license}"], subject=report.address)
    reading.findings += judge_faults(summary, 0, settings.allow_unlicensed)
    return [reading]


def _as_row(report: Report) -> Row:
    return Row("", {name: report.get(*endings).removesuffix(" C") for name, endings in _COLUMNS.items()})


def _judged(kind: str, table: Table, settings: Settings) -> Reading:
    key = next((name for name in ("index", "pci.bus_id", "uuid") if any(row.text(name) for row in table.rows)), "")
    by_gpu: dict[str, list[Row]] = {}
    for row in table.rows:
        by_gpu.setdefault(row.text(key), []).append(row)
    summary, findings = Summary(), []
    for position, rows in enumerate(by_gpu.values()):
        index = rows[0].number("index")
        summary.gpus.append(telemetry.identify(position if index is None else int(index), rows[0]))
        findings += _health(summary.gpus[-1], rows, settings, identified=bool(key) or len(rows) == 1)
    if lost := table.lost_gpu_lines():
        summary.add_fault("gpu-lost", lost)
    return Reading(kind, summary, findings + judge_faults(summary, 0, False))


def _health(gpu: Gpu, rows: list[Row], settings: Settings, identified: bool) -> list[Finding]:
    """Samples do not say when a load was meant to run, so what only a load would make a fault is not one here."""
    limits = settings.thresholds
    busy = [(row.number("utilization.gpu") or 0) >= limits.min_utilization for row in rows]
    first, last = (busy.index(True), len(busy) - 1 - busy[::-1].index(True)) if any(busy) else (0, len(busy))
    for number, (row, now) in enumerate(zip(rows, tables.times(rows, settings.sample_interval), strict=True)):
        # An idle link is slow by design. Without a column that tells GPUs apart, counts cannot be compared.
        unwanted = ("pcie.",) * (not busy[number]) + (
            "ecc.",
            "remapped_rows.correctable",
            "remapped_rows.uncorrectable",
        ) * (not identified)
        cells = {name: cell for name, cell in row.cells.items() if not name.startswith(unwanted)}
        hot = (row.number("temperature.gpu") or 0) > limits.max_temperature
        telemetry.add_sample(
            gpu,
            Row(row.line, cells),
            now,
            loaded=first <= number <= last or hot or bool(int(row.slowdown_mask() or 0) & 0xE8),
        )
    if not any(busy):
        gpu.utilization = {}
    judged = judge_health(gpu, limits)
    findings = [softened(item) if item["id"] == "low-utilization" else item for item in judged]
    # A file too short to show a slowdown lasting still shows one that is there from its first row to its last.
    start = tables.times(rows, settings.sample_interval)[0]
    for name, streak in gpu.streaks.items():
        if streak.since == start and not name.startswith("link"):
            streak.longest = max(streak.longest, limits.slowdown_seconds)
    brief = [item for item in judge_health(gpu, limits) if item["id"] not in {old["id"] for old in judged}]
    for item in brief:
        item["summary"] = item["summary"].rpartition(" for ")[0] + f" in every one of {len(rows)} samples."
    return findings + (brief if len(rows) >= CONVINCING_SAMPLES else list(map(softened, brief)))
