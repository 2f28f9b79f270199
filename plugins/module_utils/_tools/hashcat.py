"""hashcat's command line, and a reader for its status output."""

from __future__ import annotations

import json
import re
from typing import Any

from .._protocol.agent_config import AgentConfig
from .._protocol.summary import Gpu
from . import base
from .base import Batch, ToolOutput

STATUS_SECONDS = 5

_RUNNING = 3
_EXHAUSTED = 5
_TIME_REACHED = 11
# A search for a made-up digest in a space that takes days. hashcat -b would only run short bursts.
_SEARCH = ["-m", "0", "-a", "3", "-w", "3", "ab" * 16, "?a" * 9]
_QUIET = ["--quiet", "--potfile-disable", "--restore-disable", "--logfile-disable"]
_COMPLAINT = re.compile(r"No devices found|self-test fail|Temperature limit|No OpenCL.* platform found")


def arguments(config: AgentConfig, seconds: int, gpus: list[Gpu]) -> list[str]:
    timer = max(1, min(STATUS_SECONDS, seconds // 3))
    # Without -D 2, a hashcat that finds no GPU quietly uses the CPU.
    status = ["--status", "--status-json", "--status-timer", str(timer)]
    return ["-D", "2", "--runtime", str(seconds), *status, *_QUIET, *_SEARCH]


class HashcatReader(base.OutputReader):
    """hashcat checks its results only once, at the start. Each status in which a device has moved on is a batch."""

    def __init__(self) -> None:
        super().__init__()
        self.preparing = True  # it compiles its kernels first, for up to minutes
        self._progress = 0

    def read(self, line: str, reading: ToolOutput) -> str:
        if _COMPLAINT.search(line):
            self.complaint = self.complaint or line.strip()
        try:
            # Some versions pad the id with a zero, which is not JSON.
            status = json.loads(re.sub(r'(?<="device_id": )0+(?=\d)', "", line[line.index("{") :]))
            self._read_status(status, reading)
        except (ValueError, KeyError, TypeError, IndexError):
            return line.strip()
        return ""

    def _read_status(self, status: dict[str, Any], reading: ToolOutput) -> None:
        devices = status["devices"]
        done = status["progress"][0]
        code = status["status"]
        if code < _RUNNING:  # still tuning or testing itself
            return
        if code > _EXHAUSTED and code != _TIME_REACHED:
            self.complaint = self.complaint or f"hashcat ended with the status {code}"
        for index, device in enumerate(devices):
            worker = self.worker(index)
            speed = device["speed"]
            worker.name = str(device["device_name"])
            if device["device_type"] != "GPU":
                self.not_a_gpu = f"{worker.name} is a {device['device_type']}, at {speed / 1e6:.1f} MH/s"
            # Progress is shared, and a device that hangs goes on showing its last speed.
            elif done > self._progress and speed > 0 and (len(devices) == 1 or speed / 1e6 != worker.rate):
                worker.rate = speed / 1e6
                reading.batches.append(Batch(index, max(2, (done - self._progress) // len(devices)), worker.rate))
            if code == _TIME_REACHED:
                worker.verdict = "OK"
        self._progress = done
        self.preparing = False
        self.started_at = status.get("time_start")
        self.stopping = code >= _EXHAUSTED
        self.out_of_work = code == _EXHAUSTED
        self.progress = f"status {code}, {done} hashes"


TOOL = base.LoadTool(
    name="hashcat",
    programs=("hashcat", "hashcat.bin"),
    arguments=arguments,
    reader=HashcatReader,
    unit="MH/s",
    good_status=4,
    package=base.Package("hashcat", needs_opencl=True),
    compares_results=False,
    runs_on_amd=True,
)
