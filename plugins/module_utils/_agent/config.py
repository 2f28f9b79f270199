"""What the agent is told to do, and where its machine keeps things."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Config:
    run_id: str
    gpu_count: int = 1
    precision: str = "single"
    memory_percent: int = 90
    duration: int = 0
    cycles: int = 1
    sample_interval: float = 5
    # How long nvidia-smi may fail at boot, while the driver is still loading.
    driver_wait: float = 30
    # Seconds to keep repeating the last summary. None repeats it for ever.
    linger: float | None = 0

    # Every path below is looked up under this folder.
    root: str = "/"
    state_dir: str = "/var/lib/gpuproof"
    # Records go to the first of these that exists, or to stdout when none is named.
    sinks: list[str] = field(default_factory=list)
    kernel_log: str | None = "/dev/kmsg"
    journal: bool = False

    # The SMBIOS serial number of the one VM that the agent may change. See machine.py.
    vm_serial: str | None = None

    @classmethod
    def load(cls, path: str) -> Config:
        return cls(**json.loads(Path(path).read_text(encoding="utf-8")))

    def path(self, absolute: str) -> Path:
        return Path(self.root, absolute.lstrip("/"))
