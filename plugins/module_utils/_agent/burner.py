"""The built-in burner as the agent sees it: a command line, and a reader for its output."""

from __future__ import annotations

import json
import os
import re
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import burn_supervisor, commands, cublas, nvidia_smi, tool
from .burn_worker import Order, Target
from .config import Config
from .summary import Gpu
from .tool import Batch, Reading, Trouble

_UNITS = {"throughput": "Gflop/s", "memory_bandwidth": "GB/s", "pcie_to_gpu": "GB/s", "pcie_from_gpu": "GB/s"}
_TROUBLES = {"failed": "burner-failed", "died": "tool-crashed", "hung": "tool-hung"}


def python_arguments(function: Callable[..., None], *arguments: str) -> list[str]:
    """For a new Python to call one of the agent's functions, out of the same archive."""
    module, name = function.__module__, function.__name__
    archive = str(Path(__file__).absolute().parents[module.count(".")])
    code = f"import sys; sys.path.insert(0, sys.argv[1]); from {module} import {name}; {name}(*sys.argv[2:])"
    return ["-I", "-S", "-c", code, archive, *arguments]


def arguments(config: Config, seconds: int, gpus: list[Gpu]) -> list[str]:
    listing = commands.run(["nvidia-smi", "-L"], nvidia_smi.TIMEOUT).output
    for gpu in gpus:  # the card's own part of the listing runs up to the next card
        own = listing.partition(f"(UUID: {gpu.uuid})")[2].partition("\nGPU ")[0]
        gpu.mig = ", ".join(sorted(re.findall(r"MIG (\S+) +Device", own)))
    order = Order(
        seconds, config.profile, config.precision, config.memory_percent, cublas.folders(config), targets(gpus, listing)
    )
    return python_arguments(burn_supervisor.main, str(os.getpid()), json.dumps(order._asdict()))


def targets(gpus: list[Gpu], listing: str) -> list[Target]:
    """A worker for each GPU or, where nvidia-smi -L shows MIG instances, for each of those.

    A process sees one instance only, and then no whole GPU. So with MIG anywhere, each is told its device by UUID.
    """
    instances: dict[str, list[str]] = {}
    parent = ""
    for uuid in re.findall(r"\(UUID: ([^\s)]+)\)", listing):
        if uuid.startswith("MIG-"):
            instances.setdefault(parent, []).append(uuid)
        else:
            parent = uuid
    return [
        Target(gpu.index, gpu.bus_id, visible if instances else "")
        for gpu in gpus
        for visible in instances.get(gpu.uuid, [gpu.uuid])
    ]


class Reader(tool.Reader):
    """A batch is a round of every worker on a GPU: there are several only under MIG."""

    def __init__(self) -> None:
        super().__init__()
        self.preparing = True
        self._gpus: list[int] = []  # of each worker
        self._rounds: dict[int, dict[int, dict[str, float]]] = {}  # figures, by GPU and worker
        self._checks: Counter[int] = Counter()
        self._done: Counter[int] = Counter()
        self._latest: dict[int, str] = {}

    def read(self, line: str, reading: Reading) -> str:
        if not line.startswith('{"event": '):
            return line.strip()
        try:
            return self._read_message(json.loads(line), reading)
        except (ValueError, LookupError, TypeError):  # it may have told of a wrong result
            self.complaint = self.complaint or f"a report could not be read: {line}"
            return line

    def _read_message(self, message: dict[str, Any], reading: Reading) -> str:
        event = message["event"]
        if event == "workers":
            self._gpus = message["gpus"]
        elif event == "started":
            self.preparing, self.started_at = False, message["at"]
        elif event == "stopping":
            self.stopping = True
        elif event == "round":
            self._read_round(message, reading)
        else:
            return self._read_news(event, self._gpus[message["worker"]], message, reading)
        return ""

    def _read_news(self, event: str, gpu: int, message: dict[str, Any], reading: Reading) -> str:
        worker = self.worker(gpu)
        if event == "done":
            self._done[gpu] += 1
            if self._done[gpu] < self._gpus.count(gpu):
                return ""
            worker.verdict = "FAULTY" if worker.errors else "OK"
            return f"GPU {gpu}: {worker.verdict}"
        text = f"GPU {gpu}: {message['text']}"
        if event == "ready":
            worker.compute_path = max(worker.compute_path, message["path"])  # "kernels", if any instance fell back
        else:
            reading.troubles.append(Trouble(gpu, _TROUBLES.get(event, event), message.get("cause", ""), text))
            self.gave_up |= event in _TROUBLES
        return text

    def _read_round(self, message: dict[str, Any], reading: Reading) -> None:
        gpu = self._gpus[message["worker"]]
        for check, amount, text in message["wrong"]:
            self.worker(gpu).errors += amount
            reading.troubles.append(Trouble(gpu, "mismatch", check, f"GPU {gpu}: {text}"))
        self._checks[gpu] += message["checks"]
        self._rounds.setdefault(gpu, {})[message["worker"]] = message["figures"]
        if len(self._rounds[gpu]) < self._gpus.count(gpu):
            return
        parts = self._rounds.pop(gpu).values()
        # Instances have cores and memory of their own, and share the link.
        figures = {
            name: (max if name.startswith("pcie") else sum)([part[name] for part in parts])
            for name in message["figures"]
        }
        self._latest[gpu] = ", ".join(f"{name} {value:g} {_UNITS[name]}" for name, value in figures.items())
        self.progress = "; ".join(f"GPU {index}: {text}" for index, text in sorted(self._latest.items()))
        rate = figures.pop("throughput", 0)
        reading.batches.append(Batch(gpu, self._checks.pop(gpu), rate, tuple(figures.items())))


TOOL = tool.Tool((sys.executable,), arguments, Reader, good_status=0, unit="Gflop/s")
