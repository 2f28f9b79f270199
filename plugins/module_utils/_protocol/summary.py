"""Everything that the agent has observed so far, free of thresholds.

One summary is enough for a verdict. A running VM outlives the release that started it, so a
field is never renamed or removed, and a new one has a default.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Final, Literal

from . import stored
from .links import Links
from .pace import Pace

# The last two are final.
AgentStage = Literal["setup", "load", "finished", "aborted"]
SETUP: Final = "setup"
LOAD: Final = "load"
FINISHED: Final = "finished"
ABORTED: Final = "aborted"
# The activity during which a guest is expected to be silent.
REBOOTING = "rebooting"

# The summaries of the first release have revision 0. They lack the pace, and what is counted by samples.
REVISION = 1

EVIDENCE_LINES = 8
SUBJECTS = 32
MOST_MESSAGES = 30
DIGESTS_OF_A_PRODUCT = 4


@dataclass
class Gauge:
    samples: int = 0
    total: float = 0
    low: float = 0
    high: float = 0
    last: float = 0

    def add(self, value: float) -> None:
        self.low = min(self.low, value) if self.samples else value
        self.high = max(self.high, value) if self.samples else value
        self.total = round(self.total + value, 2)
        self.samples += 1
        self.last = value

    @property
    def mean(self) -> float:
        return self.total / self.samples


@dataclass
class Streak:
    """For how many seconds on end a condition was seen to hold."""

    since: float | None = None
    longest: float = 0

    def add(self, holds: bool, now: float) -> None:
        if not holds:
            self.since = None
        elif self.since is None:
            self.since = now
        else:
            self.longest = max(self.longest, round(now - self.since, 1))


@dataclass
class Gpu:
    index: int
    uuid: str = ""
    name: str = ""
    driver: str = ""
    bus_id: str = ""
    virtualization: str = ""
    license: str = ""
    mig: str = ""  # the profiles of the MIG instances into which the card is split
    compute_path: str = ""  # what the built-in burner multiplies with: "cublas", "kernels" or "tensor-kernels"

    # From the load tool. A batch is the unit in which it reports work and compares results.
    work: int = 0
    batches: int = 0
    smallest_batch: int = 0
    wrong_results: int = 0
    called_faulty: bool = False
    cycles_ok: int = 0
    cycles_without_work: int = 0
    # Seconds without a batch: so far in this invocation, and at the end of a cycle (the longest).
    waiting: float = 0
    warming_up: bool = True  # no batch yet in this invocation
    longest_final_wait: float = 0
    longest_first_wait: float = 0  # seconds of a cycle's load that passed before its first batch
    pace: Pace = field(default_factory=Pace)
    # In a run with all precisions, the speeds of each. The lengths of the batches are in `pace` alone.
    precision_paces: dict[str, Pace] = field(default_factory=dict)
    # The speeds of its memory, in a load that multiplies too. In a load of the memory alone, they are in `pace`.
    bandwidth_pace: Pace = field(default_factory=Pace)
    # The distinct digests of each product that other cards compute too. A healthy GPU has one of each.
    digests: dict[str, list[str]] = field(default_factory=dict)

    # From nvidia-smi, and "throughput", "first_batch" and "batch" from the tool.
    # What was never measured is absent.
    gauges: dict[str, Gauge] = field(default_factory=dict)
    utilization: dict[str, int] = field(default_factory=dict)  # samples by percent
    streaks: dict[str, Streak] = field(default_factory=dict)
    counters: dict[str, float] = field(default_factory=dict)  # latest values
    rises: dict[str, float] = field(default_factory=dict)  # growth during the run
    flags: list[str] = field(default_factory=list)
    samples: int = 0  # under load
    sampled_seconds: float = 0  # the time that they stand for
    slowed_samples: dict[str, int] = field(default_factory=dict)  # by cause
    sampled_at: float | None = None  # when nvidia-smi last answered, under load or not
    was_loaded: bool = False  # at that time
    longest_silence: float = 0
    readable: list[str] = field(default_factory=list)  # the readings that nvidia-smi has given at some time
    unreadable_samples: dict[str, int] = field(default_factory=dict)  # under load, by such a reading
    memory_before: float | None = None  # MiB that were in use before the load

    # From nvidia-smi -q.
    serial: str = ""
    part_number: str = ""
    vbios: str = ""
    max_operating_temperature: float | None = None
    was_reported: bool = False  # since the load began

    # Under a shape, nvidia-smi's utilisation less the one that was asked for, by quarter of the range.
    shape_errors: dict[str, Gauge] = field(default_factory=dict)
    was_in_full: bool = True  # whether the last sample was of a full load

    links: Links = field(default_factory=Links)

    def measure(self, name: str, value: float | None) -> None:
        if value is not None:
            if name not in self.gauges:
                self.gauges[name] = Gauge()
            self.gauges[name].add(value)

    def add_digest(self, product: str, digest: str) -> None:
        known = self.digests.setdefault(product, [])
        if digest not in known and len(known) < DIGESTS_OF_A_PRODUCT:
            known.append(digest)


@dataclass
class Fault:
    """One kind of bad event: how often it happened, and how it first looked."""

    kind: str
    detail: str = ""
    count: int = 0
    at: float = 0
    subjects: list[str] = field(default_factory=list)
    evidence: list[str] = field(default_factory=list)


@dataclass
class Summary:
    revision: int = 0
    stage: AgentStage = SETUP
    activity: str = ""
    kernel: str = ""  # the release of the kernel under which the agent runs
    boot: int = 1  # each planned restart of the VM begins a summary of its own
    start_ids: list[str] = field(default_factory=list)
    elapsed: float = 0
    milestones: dict[str, float] = field(default_factory=dict)
    setup_steps: dict[str, bool] = field(default_factory=dict)  # those begun, and whether each is done
    installed: bool = False  # whether the set-up had to fetch anything
    fallback_tool: str = ""  # the tool that has taken the place of the default one, if any has
    sealed_driver: str = ""  # the module and the version on a golden image, such as "open 595.45.04"
    planned_reboots: int = 0
    fabric_seconds: float = 0  # that it took in this boot to get an NVSwitch fabric, or to do without
    nvlink_off: bool = False  # the driver runs without NVLink, so no link is expected to be up
    boot_to_load: float | None = None
    unit: str = "Gflop/s"
    # The settings of these names, for whoever has only the log.
    precision: str = ""
    profile: str = ""
    shape: str = ""
    # A load-only VM begins a summary of its own after each interruption, and keeps only this of the earlier ones.
    load_only: bool = False
    interruptions: int = 0
    earlier_faults: list[Fault] = field(default_factory=list)
    load_seconds: float = 0
    cycles_done: int = 0
    cycle_seconds: float = 0  # of the cycle under way
    forced_stops: int = 0
    gpus: list[Gpu] = field(default_factory=list)
    faults: list[Fault] = field(default_factory=list)
    # The first line of each kind with which the kernel complained about GPUs or their bus, before the load and
    # under it. The complaints of NVIDIA's services are among the former.
    setup_messages: list[str] = field(default_factory=list)
    load_messages: list[str] = field(default_factory=list)
    unread_logs: list[str] = field(default_factory=list)
    reads_kernel_log: bool = True
    dropped_log_lines: int = 0
    csv_header: str = ""
    knows_all_fields: bool = True  # whether nvidia-smi said which fields it has

    @property
    def final(self) -> bool:
        return self.stage in (FINISHED, ABORTED)

    @property
    def is_rebooting(self) -> bool:
        """Whether the agent's last act was to reboot the guest, as its set-up required."""
        return self.activity == REBOOTING

    def add_fault(self, kind: str, evidence: list[str], detail: str = "", subject: str = "") -> Fault:
        fault = next((f for f in self.faults if (f.kind, f.detail) == (kind, detail)), None)
        if fault is None:
            fault = Fault(kind, detail, at=self.elapsed)
            self.faults.append(fault)
        fault.count += 1
        fresh = [line for line in dict.fromkeys(evidence) if line not in fault.evidence]
        fault.evidence = (fault.evidence + fresh)[:EVIDENCE_LINES]
        if subject and subject not in fault.subjects and len(fault.subjects) < SUBJECTS:
            fault.subjects.append(subject)
        return fault

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Summary:
        summary = stored.from_dict(cls, data)
        summary.faults = [stored.from_dict(Fault, fault) for fault in data.get("faults", [])]
        summary.earlier_faults = [stored.from_dict(Fault, fault) for fault in data.get("earlier_faults", [])]
        summary.gpus = [_build_gpu(gpu) for gpu in data.get("gpus", [])]
        return summary


def _build_gpu(data: dict[str, Any]) -> Gpu:
    gpu = stored.from_dict(Gpu, data)
    gpu.gauges = {name: stored.from_dict(Gauge, gauge) for name, gauge in data.get("gauges", {}).items()}
    gpu.shape_errors = {name: stored.from_dict(Gauge, gauge) for name, gauge in data.get("shape_errors", {}).items()}
    gpu.streaks = {name: stored.from_dict(Streak, streak) for name, streak in data.get("streaks", {}).items()}
    gpu.pace = stored.from_dict(Pace, data.get("pace", {}))
    gpu.bandwidth_pace = stored.from_dict(Pace, data.get("bandwidth_pace", {}))
    paces = data.get("precision_paces", {})
    gpu.precision_paces = {name: stored.from_dict(Pace, pace) for name, pace in paces.items()}
    gpu.links = Links.from_dict(data.get("links", {}))
    return gpu


def throughput(gpu: Gpu) -> Gauge | None:
    """Return the gauge of the GPU's throughput.

    The first batch includes the start-up, and so counts only when there is no other.
    """
    return gpu.gauges.get("throughput") or gpu.gauges.get("first_throughput")
