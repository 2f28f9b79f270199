"""What the agent needs from a load tool, and from the reader of its output."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from .config import Config
from .summary import Gpu

# No tool has an endless mode. Given 0, gpu-burn runs for a second and hashcat refuses.
ENDLESS_SECONDS = 10 * 365 * 86400

_LONGEST_LINE = 8192


@dataclass
class Worker:
    """What one invocation has said about one GPU."""

    name: str = ""
    count: int = 0
    rate: float = 0
    errors: int = 0
    died: bool = False
    verdict: str | None = None
    errors_since_reset: int = 0
    compute_path: str = ""


class Batch(NamedTuple):
    gpu: int
    size: int
    rate: float  # 0 if it has none
    figures: tuple[tuple[str, float], ...] = ()  # further gauges, by name


class Trouble(NamedTuple):
    """A fault that the tool itself has named."""

    gpu: int
    kind: str
    detail: str
    text: str


class Reading(NamedTuple):
    batches: list[Batch]
    messages: list[str]  # every line that is not a progress record
    troubles: list[Trouble]


class Reader:
    """Follows the output of one invocation, however it is cut into pieces."""

    def __init__(self) -> None:
        self.workers: dict[int, Worker] = {}
        self.progress = ""  # the latest progress record
        self.first_warning = ""  # the first record that showed a mismatch
        self.complaint = ""  # the first error that the tool reported
        self.not_a_gpu = ""  # a device that the tool used, and should not have
        self.preparing = False  # the tool's own clock has not started
        self.started_at: float | None = None  # when it did, if the tool says
        self.stopping = False
        self.forced_stop = False
        self.out_of_work = False  # it ended early through no fault
        self.gave_up = False  # over a Trouble, which says why
        self._unfinished = ""

    @property
    def is_spoilt(self) -> bool:
        """Whether the invocation is no use any more, and should be stopped."""
        died = any(worker.died for worker in self.workers.values())
        return bool(self.not_a_gpu or self.complaint or self.gave_up or died)

    def feed(self, text: str) -> Reading:
        reading = Reading([], [], [])
        *lines, rest = re.split(r"[\r\n]", self._unfinished + text)
        self._unfinished = rest[-_LONGEST_LINE:]
        for line in lines:
            message = self.read(line[-_LONGEST_LINE:], reading)
            if message:
                reading.messages.append(message)
        if self.is_whole(self._unfinished):
            self.read(self._unfinished, reading)
        return reading

    def read(self, line: str, reading: Reading) -> str:
        """Take in one line, and return whatever on it is worth logging."""
        raise NotImplementedError

    def is_whole(self, unfinished: str) -> bool:
        """Whether to read a line before its end has come. It is then read twice."""
        return False

    def worker(self, index: int) -> Worker:
        return self.workers.setdefault(index, Worker())


class Tool(NamedTuple):
    programs: tuple[str, ...]  # its names, the usual one first
    arguments: Callable[[Config, int, list[Gpu]], list[str]]  # for so many seconds
    reader: Callable[[], Reader]
    good_status: int
    unit: str
