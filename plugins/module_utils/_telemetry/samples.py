"""Fold samples of nvidia-smi into a GPU's summary."""

from __future__ import annotations

from .._protocol.history import THROTTLED
from .._protocol.summary import Gpu, Streak
from . import smi_csv
from .smi_csv import Row

HISTORY_FIELDS = {
    "utilization": "utilization.gpu",
    "temperature": "temperature.gpu",
    "power": "power.draw",
    "clock": "clocks.sm",
}


_GAUGES = {
    "utilization": "utilization.gpu",
    "memory": "memory.used",
    "memory_total": "memory.total",
    "temperature": "temperature.gpu",
    "memory_temperature": "temperature.memory",
    "power": "power.draw",
    "power_limit": "enforced.power.limit",
    "clock": "clocks.sm",
    "link_generation": "pcie.link.gen.current",
    "link_generation_max": "pcie.link.gen.max",
    "link_width": "pcie.link.width.current",
    "link_width_max": "pcie.link.width.max",
}
_COUNTERS = {
    "ecc_corrected": "ecc.errors.corrected.volatile.total",
    "ecc_uncorrected": "ecc.errors.uncorrected.volatile.total",
    "rows_remapped_correctable": "remapped_rows.correctable",
    "rows_remapped_uncorrectable": "remapped_rows.uncorrectable",
}
_FLAGS = ("retired_pages.pending", "remapped_rows.pending", "remapped_rows.failure")
# Bits of the slowdown mask. The software power cap (0x4) is normal under load and is left out.
_SLOWDOWNS = {"thermal": 0x20 | 0x40, "power_brake": 0x80, "hardware": 0x8}


def identify(index: int, row: smi_csv.Row) -> Gpu:
    return Gpu(index, row.text("uuid"), row.text("name"), row.text("driver_version"), row.text("pci.bus_id"))


def add_sample(gpu: Gpu, row: smi_csv.Row, now: float, loaded: bool) -> None:
    """Fold one row in. Only error counts are taken from an idle GPU, whose link and clocks drop."""
    for name, column in _COUNTERS.items():
        value = row.number(column)
        if value is not None:
            # A reset of the counter must not cancel an earlier rise.
            gpu.rises[name] = gpu.rises.get(name, 0) + max(0, value - gpu.counters.get(name, value))
            gpu.counters[name] = value
    gpu.flags += [flag for flag in _FLAGS if row.text(flag) == "Yes" and flag not in gpu.flags]

    for name, holds in _conditions(row).items():
        gpu.streaks.setdefault(name, Streak()).add(holds and loaded, now)
    if not loaded:
        return
    for name, column in _GAUGES.items():
        gpu.measure(name, row.number(column))
    percent = row.number("utilization.gpu")
    if percent is not None:
        key = str(min(100, int(percent)))
        gpu.utilization[key] = gpu.utilization.get(key, 0) + 1


def is_slowed(row: smi_csv.Row) -> bool:
    return any(slowdowns(row).values())


def slowdowns(row: smi_csv.Row) -> dict[str, bool]:
    """Empty if the driver does not say."""
    mask = row.slowdown_mask()
    return {} if mask is None else {name: bool(int(mask) & bits) for name, bits in _SLOWDOWNS.items()}


def _conditions(row: smi_csv.Row) -> dict[str, bool]:
    conditions = slowdowns(row)
    for name, column in (("link_generation", "pcie.link.gen"), ("link_width", "pcie.link.width")):
        current = row.number(f"{column}.current")
        best = row.number(f"{column}.max")
        if current is not None and best is not None:
            conditions[name] = current < best
    return conditions


def history_readings(row: Row) -> dict[str, float]:
    """What a sample adds to the history. What it does not measure is absent."""
    values = {column: row.number(name) for column, name in HISTORY_FIELDS.items()}
    values[THROTTLED] = None if row.slowdown_mask() is None else 100 * is_slowed(row)
    return {column: value for column, value in values.items() if value is not None}


def lacks_licence(gpu: Gpu) -> bool:
    """A vGPU must say that it has one. A whole card need only not say that it has none."""
    needed = gpu.virtualization.upper() == "VGPU"
    return gpu.license.startswith("Unlicensed") or (needed and not gpu.license.startswith("Licensed"))
