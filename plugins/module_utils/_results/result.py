"""The result document: the fact gpu_compute_result, and result.json."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._agent import hashcat
from .._agent.summary import Gauge, Gpu, Summary
from .._agent.text import plain
from .._data import Object, condition, dig, timestamp
from .._findings.model import Finding, ordered, verdict
from .._manifests.run import Run
from .work import throughput

SCHEMA = 1
# A run's state. Without a VM it is NOT_STARTED; a failed start is ABORTED, like an agent that gave up.
NOT_STARTED, STARTING, RUNNING, FINISHED, ABORTED = "not-started", "starting", "running", "finished", "aborted"

RUN_SETTINGS = (
    "mode",
    "device_name",
    "tool",
    "precision",
    "profile",
    "memory_percent",
    "count",
    "duration",
    "cycles",
    "restarts",
)
BANDWIDTHS = ("memory_bandwidth", "pcie_to_gpu", "pcie_from_gpu")
_RUN_FIELDS = ("id", "name", "namespace", "owner", "node", *RUN_SETTINGS, "started", "ended", "load_seconds", "folder")


def document(kind: str, findings: Iterable[Finding], proven: bool = False, **parts: Any) -> Object:
    """Every field is always there, so that a reader never has to ask."""
    listed = ordered(findings)
    return {
        "schema": SCHEMA,
        "kind": kind,
        "verdict": verdict(listed, proven),
        "findings": listed,
        "run": {**dict.fromkeys(_RUN_FIELDS), "state": NOT_STARTED, "in_cluster": False, **parts.get("run", {})},
        "gpus": parts.get("gpus", []),
        "nvidia_smi_csv": parts.get("nvidia_smi_csv", ""),
        "journal": parts.get("journal", []),
        "timings": parts.get("timings", {}),
        **{name: parts.get(name, []) for name in ("inventory", "boots", "nodes", "isolation")},
        "baseline": parts.get("baseline"),
    }


def run_fields(run: Run, vm: Object) -> Object:
    settings = {name: run.settings[name] for name in RUN_SETTINGS}
    started = dig(vm, "metadata", "creationTimestamp")
    return {
        "id": run.id,
        "name": run.name,
        "namespace": run.namespace,
        "owner": run.owner,
        **settings,
        "started": started,
        "in_cluster": True,
    }


def gpus_of(summary: Summary) -> list[Object]:
    return [_gpu_fields(gpu, plain(summary.unit)) for gpu in summary.gpus]


def _gpu_fields(gpu: Gpu, unit: str) -> Object:
    gauges = gpu.gauges
    return {
        "index": gpu.index,
        **{
            name: plain(getattr(gpu, name))
            for name in ("uuid", "name", "driver", "bus_id", "virtualization", "license")
        },
        "batches": gpu.batches,
        "errors": gpu.wrong_results,
        "compared": gpu.smallest_batch > 1 and unit != hashcat.TOOL.unit,
        "throughput": _spread(throughput(gpu), unit),
        "mig": plain(gpu.mig) or None,
        "compute_path": plain(gpu.compute_path) or None,
        **{name: _spread(gauges.get(name), "GB/s") for name in BANDWIDTHS},
        "utilization": _spread(gauges.get("utilization"), "%"),
        "memory": _spread(gauges.get("memory"), "MiB"),
        "temperature": _spread(gauges.get("temperature"), "C"),
        "power": _spread(gauges.get("power"), "W"),
        "clock": _spread(gauges.get("clock"), "MHz"),
        "memory_total": gauges["memory_total"].last if "memory_total" in gauges else None,
        "power_limit": gauges["power_limit"].last if "power_limit" in gauges else None,
        "ecc_corrected": gpu.rises.get("ecc_corrected"),
        "ecc_uncorrected": gpu.rises.get("ecc_uncorrected"),
    }


def timings(start: Object, pod: Object | None, summary: Summary | None, agent_began: float | None) -> dict[str, float]:
    """Seconds from the creation of `start` to each stage that was reached."""
    moments = {}
    if scheduled := condition(pod, "PodScheduled", "True").get("lastTransitionTime"):
        moments["scheduled"] = timestamp(scheduled)
    if summary and agent_began:
        moments["booted"] = agent_began
        moments |= {plain(name): agent_began + seconds for name, seconds in summary.milestones.items()}
    created = timestamp(start["metadata"]["creationTimestamp"])
    return {name: round(max(0.0, moment - created), 1) for name, moment in moments.items()}


def _spread(gauge: Gauge | None, unit: str) -> Object | None:
    return {"min": gauge.low, "mean": round(gauge.mean, 2), "max": gauge.high, "unit": unit} if gauge else None
