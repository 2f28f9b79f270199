"""gpu-burn's command line, and a reader for its output."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass
from typing import NamedTuple

# gpu-burn has no endless mode: given 0, it runs for a second.
ENDLESS_SECONDS = 10 * 365 * 86400

_PRECISION_FLAGS = {"single": [], "double": ["-d"], "half": ["-tc"]}
_LONGEST_LINE = 8192

_PROGRESS = re.compile(r"proc'd: (.*?)errors: (.*?)temps:")
_COUNT = re.compile(r"(-?\d{1,19}) \((\S+) Gflop/s\)")
# Items are joined by "- ", so a minus sign that touches its digits belongs to the number.
_ERRORS = re.compile(r"(-?\d{1,19}) *(\(WARNING!\)|\(DIED!\))?")
_VERDICT = re.compile(r"\s*GPU (\d{1,3}): (OK|FAULTY)\s*")


def find() -> str | None:
    return shutil.which("gpu-burn") or shutil.which("gpu_burn")


def arguments(precision: str, memory_percent: int, seconds: int) -> list[str]:
    # The time must come last, and without its percent sign the memory is in MiB.
    return ["-m", f"{memory_percent}%", *_PRECISION_FLAGS[precision], str(seconds)]


@dataclass
class Worker:
    """What one invocation has said about one GPU."""

    count: int = 0
    rate: float = 0
    errors: int = 0
    died: bool = False
    verdict: str | None = None
    errors_since_reset: int = 0


class Batch(NamedTuple):
    gpu: int
    size: int
    rate: float


class Reading(NamedTuple):
    batches: list[Batch]
    messages: list[str]  # every line that is not a progress record


class Reader:
    """Follows one invocation. Errors are latched, because gpu-burn resets them every tenth of a run."""

    def __init__(self) -> None:
        self.workers: dict[int, Worker] = {}
        self.progress = ""  # the latest progress record
        self.first_warning = ""  # the first record that showed a mismatch
        self.stopping = False
        self.forced_stop = False
        self._unfinished = ""

    def feed(self, text: str) -> Reading:
        reading = Reading([], [])
        *lines, rest = re.split(r"[\r\n]", self._unfinished + text)
        self._unfinished = rest[-_LONGEST_LINE:]
        for line in lines:
            message = self._read(line[-_LONGEST_LINE:], reading)
            if message:
                reading.messages.append(message)
        # A record begins with "\r", so nothing ends the newest one. Reading it twice does no harm.
        if "temps:" in self._unfinished or "Killing processes" in self._unfinished:
            self._read(self._unfinished, reading)
        return reading

    def _read(self, line: str, reading: Reading) -> str:
        """Take in one line, and return whatever on it is worth logging."""
        if "(WARNING!)" in line:
            self.first_warning = self.first_warning or line.strip()
        progress = _PROGRESS.search(line)
        if progress:
            self.progress = line.strip()
            self._read_progress(_COUNT.findall(progress[1]), _ERRORS.findall(progress[2]), reading)
            # Worker errors land on the record's line, after the temperatures.
            return re.sub(r"^(?:\s|-|\d+ C\b)*", "", line[progress.end() :]).strip()
        if "Summary at:" in line:
            for worker in self.workers.values():
                worker.errors_since_reset = 0
            return ""
        self.stopping |= "Killing processes" in line
        self.forced_stop |= "with SIGKILL" in line
        verdict = _VERDICT.fullmatch(line)
        if verdict:
            self._worker(int(verdict[1])).verdict = verdict[2]
        return line.strip()

    def _read_progress(self, counts: list[tuple[str, str]], errors: list[tuple[str, str]], reading: Reading) -> None:
        if len(counts) != len(errors):
            return
        for index, ((count, rate), (wrong, flag)) in enumerate(zip(counts, errors)):
            worker = self._worker(index)
            worker.died |= flag == "(DIED!)" or int(count) < 0
            if worker.died:
                continue  # its error count is garbage
            if int(count) > worker.count:
                worker.rate = float(rate) if rate.isdigit() else 0
                reading.batches.append(Batch(index, int(count) - worker.count, worker.rate))
                worker.count = int(count)
            seen = max(abs(int(wrong)), bool(flag))  # the counter overflows to negative values
            worker.errors += max(0, seen - worker.errors_since_reset)
            worker.errors_since_reset = max(seen, worker.errors_since_reset)

    def _worker(self, index: int) -> Worker:
        return self.workers.setdefault(index, Worker())
