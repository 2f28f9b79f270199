"""Readings over time, thinned to what a chart can show."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple, TypedDict

from .._protocol.history import THROTTLED

POINTS = 240
# A trace keeps more than is drawn, so that the edges of its throttling are sharp.
_TRACE_POINTS = 4 * POINTS
# A line is broken where this many of its usual steps pass without a reading.
_STEPS_IN_A_GAP = 4

THROTTLING = "throttling"
FAULT = "fault"
RESTART = "restart"


class Mark(TypedDict):
    kind: str
    label: str
    gpu: int | None
    at: float
    until: float


class Line(TypedDict):
    column: str
    gpu: int
    # Unbroken stretches of [seconds, mean, lowest, highest].
    stretches: list[list[list[float]]]


class Timeline(TypedDict):
    """As saved in timeline.json."""

    source: str
    seconds: float
    unit: str  # of the throughput
    notes: list[str]
    lines: list[Line]
    marks: list[Mark]


class _Point(NamedTuple):
    at: float
    mean: float
    low: float
    high: float
    samples: float
    reach: float  # how far to each side it speaks for


class Trace:
    """One boot or one file, on a clock that starts at 0. Its size does not grow with the number of samples."""

    def __init__(self, seconds: float, unit: str = "", boot: int = 1, note: str = "") -> None:
        self.seconds = seconds
        self.unit = unit
        self.boot = boot
        self.note = note
        self.marks: list[Mark] = []
        self._width = max(seconds, 1) / _TRACE_POINTS
        self._sums: dict[tuple[str, int], dict[int, list[float]]] = {}
        self._means: dict[tuple[str, int], list[_Point]] = {}

    def add(self, at: float, gpu: int, column: str, value: float) -> None:
        slots = self._sums.setdefault((column, gpu), {})
        slot = int(at / self._width)
        if sums := slots.get(slot):
            sums[0] += at
            sums[1] += value
            sums[4] += 1
            if not sums[2] <= value <= sums[3]:
                sums[2:4] = min(sums[2], value), max(sums[3], value)
        else:
            slots[slot] = [at, value, value, value, 1]
            self.seconds = max(self.seconds, at)

    def add_mean(self, began: float, span: float, gpu: int, column: str, samples: float, mean: float) -> None:
        """Add a mean that stands in where the samples of its span are lost."""
        self.seconds = max(self.seconds, began)
        point = _Point(began + span / 2, mean, mean, mean, samples, span / 2)
        self._means.setdefault((column, gpu), []).append(point)

    def mark(self, kind: str, label: str, gpu: int | None, at: float) -> None:
        self.marks.append(Mark(kind=kind, label=label, gpu=gpu, at=at, until=at))
        self.seconds = max(self.seconds, at)

    def blank(self) -> float:
        """Return how long it has nothing to show at first, if that is long: a set-up can outlast the load."""
        times = [min(slots) * self._width for slots in self._sums.values()] + [mark["at"] for mark in self.marks]
        first = min([*times, *(points[0].at - points[0].reach for points in self._means.values())], default=0)
        return first if first > max(60, self.seconds / 10) else 0

    def series(self) -> Iterator[tuple[str, int, list[_Point], bool]]:
        """Yield each column of each GPU: its points, and whether a mean stands in for any."""
        for key in sorted(self._sums.keys() | self._means.keys()):
            sums = self._sums.get(key, {}).values()
            points = [
                _Point(at / n, total / n, low, high, n, self._width / 2 if n > 1 else 0)
                for at, total, low, high, n in sums
            ]
            means = self._means.get(key, [])
            if means:
                span = 2 * means[0].reach
                sampled: dict[float, list[_Point]] = {}
                for point in points:
                    sampled.setdefault(point.at // span, []).append(point)
                means = [mean for mean in means if _adds_to(key[0], mean, sampled.get(mean.at // span, []))]
            points += [mean._replace(at=min(mean.at, self.seconds)) for mean in means]
            yield *key, sorted(points), bool(means) and key[0] != "throughput"


def _adds_to(column: str, mean: _Point, sampled: list[_Point]) -> bool:
    """Throttling must show even if only the samples that had it were lost."""
    return not sampled or (column == THROTTLED and mean.high > 0 and not any(point.high for point in sampled))


def joined(traces: list[Trace], source: str = "") -> Timeline:
    """Join the traces of several boots into one timeline.

    Boots follow each other without the time between them, which no guest's clock has seen.
    """
    blanks = [trace.blank() for trace in traces]
    width = max(sum(trace.seconds for trace in traces) - sum(blanks), 1) / POINTS
    lines: dict[tuple[str, int], Line] = {}
    marks: list[Mark] = []
    notes = [trace.note for trace in traces]
    offset = 0.0
    if any(blanks):
        notes.append("The wait for the first reading is left out.")
    for position, (trace, blank) in enumerate(zip(traces, blanks, strict=True)):
        if position:
            marks.append(Mark(kind=RESTART, label=f"Boot {trace.boot}", gpu=None, at=offset, until=offset))
            notes.append("The time between boots is left out.")
        offset -= blank
        marks += [{**mark, "at": offset + mark["at"], "until": offset + mark["until"]} for mark in trace.marks]
        series = list(trace.series())
        if not series:
            notes.append(f"No readings of boot {trace.boot} were collected here.")
        for column, gpu, points, has_means in series:
            if has_means:
                notes.append("Where samples were lost, the guest's own coarser means are drawn.")
            if column == THROTTLED:
                marks += [
                    Mark(
                        kind=THROTTLING, label=label, gpu=gpu, at=offset + at, until=offset + min(until, trace.seconds)
                    )
                    for label, at, until in _throttling(points, width)
                ]
            else:
                line = lines.setdefault((column, gpu), Line(column=column, gpu=gpu, stretches=[]))
                line["stretches"] += [_thinned(stretch, width, offset) for stretch in _stretches(points, width)]
        offset += trace.seconds
    return Timeline(
        source=source,
        seconds=offset,
        unit=next((trace.unit for trace in traces if trace.unit), ""),
        notes=list(filter(None, dict.fromkeys(notes))),
        lines=list(lines.values()),
        marks=sorted(marks, key=lambda mark: mark["at"]),
    )


def _stretches(points: list[_Point], width: float) -> list[list[_Point]]:
    steps = sorted(later.at - earlier.at for earlier, later in pairwise(points))
    gap = max(width, _STEPS_IN_A_GAP * steps[len(steps) // 2]) if steps else 0
    stretches = [points[:1]]
    for earlier, later in pairwise(points):
        if later.at - earlier.at > gap + 2 * max(earlier.reach, later.reach):
            stretches.append([])
        stretches[-1].append(later)
    return stretches


def _thinned(points: list[_Point], width: float, offset: float) -> list[list[float]]:
    """Means keep a day readable, and the extremes keep one bad sample in sight."""
    thinned = []
    for _, grouped in groupby(points, lambda point: point.at // width):
        group = list(grouped)
        at, mean, low, high = group[0][:4]
        if len(group) > 1:
            samples = sum(point.samples for point in group)
            at = sum(point.at * point.samples for point in group) / samples
            mean = sum(point.mean * point.samples for point in group) / samples
            low = min(point.low for point in group)
            high = max(point.high for point in group)
        thinned.append([round(offset + at, 2), round(mean, 2), round(low, 2), round(high, 2)])
    return thinned


def _throttling(points: list[_Point], width: float) -> Iterator[tuple[str, float, float]]:
    """Spells that are too close together to be drawn apart are one."""
    spells: list[list[int]] = []
    for number in (number for number, point in enumerate(points) if point.high):
        if spells and (number == spells[-1][1] + 1 or points[number].at - points[spells[-1][1]].at < 2 * width):
            spells[-1][1] = number
        else:
            spells.append([number, number])
    for first, last in spells:
        spell = points[first : last + 1]
        share = sum(point.mean * point.samples for point in spell) / sum(point.samples for point in spell)
        label = "Throttled" if share > 95 else f"Throttled in {max(share, 1):.0f} % of the samples"
        yield label, max(0, spell[0].at - spell[0].reach), spell[-1].at + spell[-1].reach
