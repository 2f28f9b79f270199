"""Load the PCIe link: pass one block of random bytes to the GPU and back, over and over.

Each copy carries what the one before delivered, so a bit that goes wrong in any of them is still wrong at the end,
where the CPU compares. Each lands a little further along, so one that did not happen leaves the block out of place.
"""

from __future__ import annotations

import ctypes
import itertools
import random
from collections import deque

from .cuda import Stream
from .phase import IN_FLIGHT, MIB, LoadPhase, PhaseResult, Wrong, giga

# The host pins three of these, which a small pod can afford.
LARGEST_BLOCK = 32 * MIB
SHIFT = 4096
SHIFTS = 15

_SLACK = SHIFT * SHIFTS


class Pcie(LoadPhase):
    def __init__(self, stream: Stream, room: int, chance: random.Random) -> None:
        self._stream = stream
        device = stream.device
        self._block = max(SHIFT, min(LARGEST_BLOCK, room) // SHIFT * SHIFT)
        self.size = self._block + _SLACK
        self._on_gpu = device.allocate(self.size)
        self._original = chance.randbytes(self.size)
        self._source = device.pinned(self.size)
        ctypes.memmove(self._source, self._original, self.size)
        self._landings = itertools.cycle([device.pinned(self.size) for _ in range(IN_FLIGHT)])
        # Each round takes another part of the source, so that nothing left from an earlier one is right.
        # The two move in opposite directions, or one could make up for the other.
        self._starts = itertools.cycle(range(_SLACK, 0, -SHIFT))
        self._shifts = itertools.cycle(range(0, _SLACK, SHIFT))
        self._queued: deque[tuple[list[int], int, int]] = deque()

    def queue(self, steps: int) -> None:
        stream = self._stream
        start = next(self._starts)
        landing = next(self._landings)
        on_host = self._source + start
        marks = [stream.mark()]
        for shift in itertools.islice(self._shifts, steps):
            stream.upload(self._on_gpu + shift, on_host, self._block)
            marks.append(stream.mark())
            on_host = landing + shift
            stream.download(on_host, self._on_gpu + shift, self._block)
            marks.append(stream.mark())
        self._queued.append((marks, start, on_host))

    def collect(self) -> PhaseResult:
        marks, start, arrived = self._queued.popleft()
        seconds = self._stream.wait(marks)
        steps = len(seconds) // 2
        wrong = []
        seen = ctypes.string_at(arrived, self._block)
        if not self._original.startswith(seen, start):
            sent = self._original[start : start + self._block]
            pages = sum(seen[at : at + SHIFT] != sent[at : at + SHIFT] for at in range(0, self._block, SHIFT))
            wrong.append(Wrong("pcie", pages, f"pages that changed in {2 * steps} copies to and from the GPU: {pages}"))
        figures = {
            "pcie_to_gpu": giga(steps * self._block, sum(seconds[0::2])),
            "pcie_from_gpu": giga(steps * self._block, sum(seconds[1::2])),
        }
        return PhaseResult(2 * steps, sum(seconds) / steps, figures, wrong)
