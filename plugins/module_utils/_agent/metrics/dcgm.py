"""What nvidia-smi knows, under dcgm-exporter's names, labels and units, so that its dashboards work."""

from __future__ import annotations

from ..._protocol.summary import Gpu
from ..._telemetry.smi_csv import Row
from .exposition import COUNTER, GAUGE, Metric, Series


def _field(name: str, meaning: str, metric_type: str = GAUGE) -> Metric:
    return Metric(f"DCGM_FI_DEV_{name}", metric_type, meaning)


# nvidia-smi's units are DCGM's.
_COLUMNS = {
    "utilization.gpu": _field("GPU_UTIL", "Percentage of time in which a kernel ran."),
    "utilization.memory": _field("MEM_COPY_UTIL", "Percentage of time in which memory was read or written."),
    "utilization.encoder": _field("ENC_UTIL", "Percentage of time in which the video encoder was busy."),
    "utilization.decoder": _field("DEC_UTIL", "Percentage of time in which the video decoder was busy."),
    "memory.used": _field("FB_USED", "MiB of the frame buffer that are in use."),
    "memory.free": _field("FB_FREE", "MiB of the frame buffer that are free."),
    "memory.reserved": _field("FB_RESERVED", "MiB of the frame buffer that the driver keeps."),
    "temperature.gpu": _field("GPU_TEMP", "Degrees Celsius of the core."),
    "temperature.memory": _field("MEMORY_TEMP", "Degrees Celsius of the memory."),
    "power.draw": _field("POWER_USAGE", "Watts that the board draws."),
    "clocks.sm": _field("SM_CLOCK", "MHz of the multiprocessors."),
    "clocks.mem": _field("MEM_CLOCK", "MHz of the memory."),
    "ecc.errors.corrected.volatile.total": _field(
        "ECC_SBE_VOL_TOTAL", "Corrected ECC errors since the driver was loaded.", COUNTER
    ),
    "ecc.errors.uncorrected.volatile.total": _field(
        "ECC_DBE_VOL_TOTAL", "Uncorrected ECC errors since the driver was loaded.", COUNTER
    ),
    "remapped_rows.correctable": _field(
        "CORRECTABLE_REMAPPED_ROWS", "Memory rows replaced after corrected errors.", COUNTER
    ),
    "remapped_rows.uncorrectable": _field(
        "UNCORRECTABLE_REMAPPED_ROWS", "Memory rows replaced after uncorrected errors.", COUNTER
    ),
}
_REMAP_FAILURE = _field("ROW_REMAP_FAILURE", "1 if a bad memory row could not be replaced.")
_LICENSE = _field("VGPU_LICENSE_STATUS", "1 if the vGPU has a licence.")
LAST_XID = _field("XID_ERRORS", "The code of the last Xid, or 0 if the kernel log has none.")


def labels(gpu: Gpu, hostname: str) -> dict[str, str]:
    return {
        "gpu": str(gpu.index),
        "UUID": gpu.uuid,
        "pci_bus_id": gpu.bus_id,
        "device": f"nvidia{gpu.index}" if gpu.driver else "",
        "modelName": gpu.name,
        # dcgm-exporter changed the spelling after 4.8.2, and dashboards use either.
        "Hostname": hostname,
        "hostname": hostname,
        "DCGM_FI_DRIVER_VERSION": gpu.driver,
    }


def add_readings(series: Series, gpu: Gpu, row: Row) -> None:
    for column, metric in _COLUMNS.items():
        series.add(metric, row.number(column))
    series.add(_REMAP_FAILURE, {"Yes": 1, "No": 0}.get(row.text("remapped_rows.failure")))
    series.add(_LICENSE, {"Licensed": 1, "Unlicensed": 0}.get(gpu.license.partition(" ")[0]))
