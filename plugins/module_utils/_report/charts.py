"""Charts over time, as inline SVG."""

from __future__ import annotations

from typing import NamedTuple

from .._common.clock import clock
from .._model.timeline import FAULT, RESTART, THROTTLING, Line, Mark, Timeline
from .axes import LEFT, LETTER, RIGHT, TOP, Frame, figure
from .cells import Cell, Table, amount, duration, table
from .markup import Html, fragment, tag
from .style import COLOURS

_COLUMNS = {
    "utilization": ("Utilisation", "%"),
    "temperature": ("Temperature", "°C"),
    "power": ("Power", "W"),
    "clock": ("SM clock", "MHz"),
    "throughput": ("Throughput", ""),
}
_KEYS = {THROTTLING: "Throttling", FAULT: "Xid or other fault", RESTART: "Restart"}
_TONES = {THROTTLING: "warning", FAULT: "fail", RESTART: ""}
EVENTS_LISTED = 30
_LANE = 15
_LABEL_ROWS = 3
# An extreme gets a stroke of its own when it is this far from its mean, in pixels.
_NOTICEABLE = 12


class _Label(NamedTuple):
    words: str
    kind: str
    x: float
    left: float
    right: float
    row: int  # from the bottom


def charts(timeline: Timeline) -> Html:
    drawn = []
    missing = []
    for column, (title, unit) in _COLUMNS.items():
        lines = [line for line in timeline["lines"] if line["column"] == column]
        if lines:
            drawn.append(_chart(timeline, lines, title, unit or timeline["unit"]))
        else:
            missing.append(title if title.startswith("SM") else title.lower())
    notes = list(timeline["notes"])
    if any(low < high for line in timeline["lines"] for part in line["stretches"] for _, _, low, high in part):
        notes.append("Lines are means. Faint strokes reach to the extreme samples, or to the end of the scale.")
    if len({line["gpu"] for line in timeline["lines"]}) > 1:
        notes.append("Equal readings hide each other: point at a GPU in the legend to see it alone.")
    if missing:
        notes.append(f"Not measured: {', '.join(missing)}.")
    note = tag("p", " ".join(notes), class_="note") if notes else None
    # In print they stay on one page with their legend.
    return tag("div", _legend(timeline), _events(timeline), drawn, note, class_="charts together")


def event_table(timeline: Timeline) -> Table:
    """Return the marks in words. Where there are too many, faults come before throttling."""
    listed = sorted(timeline["marks"], key=lambda mark: mark["kind"] != FAULT)[:EVENTS_LISTED]
    rows = [
        [
            clock(mark["at"]),
            mark["gpu"],
            Cell(mark["label"], _TONES[mark["kind"]]),
            duration(round(mark["until"] - mark["at"]) or None),
        ]
        for mark in sorted(listed, key=lambda mark: mark["at"])
    ]
    rest = len(timeline["marks"]) - len(listed)
    return table("Events", ["At", "GPU", "Event", "For about"], rows, f"{rest} more are marked above." if rest else "")


def _chart(timeline: Timeline, lines: list[Line], title: str, unit: str) -> Html:
    points = [point for line in lines for stretch in line["stretches"] for point in stretch]
    low = min(point[2] for point in points)
    high = max(point[3] for point in points)
    # At most three quarters of the top, so that GPUs can be told apart and yet noise does not look like a fault.
    floor = 0 if unit == "%" else min(0.75 * high, *(point[1] for point in points))
    ceiling = max(100, high) if unit == "%" else high
    frame = Frame(timeline["seconds"], floor, ceiling, bottom=150 if len(lines) > 4 and unit != "%" else 112)
    description = f"{title} over {duration(timeline['seconds'])}: from {amount(low)} to {amount(high, unit)}"
    parts = [_shades(timeline, frame), *frame.scale(), *frame.clock(), *_rules(timeline, frame, 0, frame.bottom)]
    return figure(title, unit, frame.bottom + 22, description, parts, (_line(line, frame) for line in lines))


def _line(line: Line, frame: Frame) -> Html:
    path = []
    extremes = []
    for stretch in line["stretches"]:
        path.append("M" + " ".join(f"{frame.x(at):.1f},{frame.y(mean):.1f}" for at, mean, _, _ in stretch))
        for at, mean, low, high in stretch:
            if low < high and max(frame.y(low) - frame.y(mean), frame.y(mean) - frame.y(high)) > _NOTICEABLE:
                extremes.append(f"M{frame.x(at):.1f} {min(frame.y(low), frame.bottom):.1f}V{frame.y(high):.1f}")
    lone = [stretch[0] for stretch in line["stretches"] if len(stretch) == 1]
    return tag(
        "g",
        tag("title", f"GPU {line['gpu']}"),
        tag("path", d="".join(extremes), class_="extremes") if extremes else None,
        tag("path", d="".join(path), class_="line"),
        (tag("circle", cx=frame.x(at), cy=frame.y(mean), r=2.5) for at, mean, _, _ in lone),
        class_=f"series {_pen(line['gpu'])}",
    )


def _shades(timeline: Timeline, frame: Frame) -> Html:
    # One path, so that several throttled GPUs do not make it darker.
    boxes = [_box(mark, frame, TOP, frame.bottom) for mark in timeline["marks"] if mark["kind"] == THROTTLING]
    return tag("path", d="".join(dict.fromkeys(boxes)), class_="shade") if boxes else fragment()


def _rules(timeline: Timeline, frame: Frame, top: int, bottom: int) -> list[Html]:
    paths = {
        kind: "".join(f"M{frame.x(m['at']):.1f} {top}V{bottom}" for m in timeline["marks"] if m["kind"] == kind)
        for kind in (RESTART, FAULT)
    }
    return [tag("path", d=path, class_=f"mark {kind}") for kind, path in paths.items() if path]


def _events(timeline: Timeline) -> Html:
    """Names the marks once, above the charts: rows of labels, and a lane for each GPU that was throttled."""
    marks = timeline["marks"]
    frame = Frame(timeline["seconds"], 0, 1)
    if not marks:
        return fragment()
    placed = _placed([mark for mark in marks if mark["kind"] != THROTTLING], frame)
    rows = max((label.row + 1 for label in placed), default=0)
    throttled = sorted({mark["gpu"] or 0 for mark in marks if mark["kind"] == THROTTLING})
    parts = []
    height = (rows + len(throttled)) * _LANE + 6
    for lane, gpu in enumerate(throttled, rows):
        top = lane * _LANE + 4
        boxes = (_box(mark, frame, top, top + 10) for mark in marks if (mark["kind"], mark["gpu"]) == (THROTTLING, gpu))
        parts.append(tag("text", f"GPU {gpu}", x=LEFT - 7, y=top + 9, class_="end"))
        parts.append(tag("path", d=f"M{LEFT} {top + 5}H{RIGHT}", class_="rule"))
        parts.append(tag("path", d="".join(boxes), class_="spell"))
    parts += _rules(timeline, frame, rows * _LANE, height)
    words = []
    for label in placed:
        top = (rows - 1 - label.row) * _LANE
        flipped = label.left < label.x
        parts.append(tag("path", d=f"M{label.x:.1f} {top + 2}V{rows * _LANE}", class_=f"mark {label.kind}"))
        style = f"label {label.kind} end" if flipped else f"label {label.kind}"
        words.append(tag("text", label.words, x=label.x + (-4 if flipped else 4), y=top + 12, class_=style))
    return figure("Events", "", height, "Throttling, faults and restarts", parts, words)


def _placed(marks: list[Mark], frame: Frame) -> list[_Label]:
    """The labels that find room; the table of events has the others. Earlier ones go above, clear of later rules."""
    placed: list[_Label] = []
    for mark in sorted(marks, key=lambda mark: (mark["kind"] != FAULT, -mark["at"])):
        words = mark["label"] if mark["gpu"] is None else f"{mark['label']}, GPU {mark['gpu']}"
        x = frame.x(mark["at"])
        width = LETTER * len(words) + 8
        left = x - width if x + width > RIGHT else x
        taken = {other.row for other in placed if other.left <= left + width and left <= other.right}
        if free := set(range(_LABEL_ROWS)) - taken:
            placed.append(_Label(words, mark["kind"], x, left, left + width, min(free)))
    return placed


def _box(mark: Mark, frame: Frame, top: int, bottom: int) -> str:
    left = frame.x(mark["at"])
    return f"M{left:.1f} {top}H{max(frame.x(mark['until']), left + 2):.1f}V{bottom}H{left:.1f}Z"


def _legend(timeline: Timeline) -> Html:
    gpus = {line["gpu"] for line in timeline["lines"]}
    kinds = {mark["kind"] for mark in timeline["marks"]}
    keys = [tag("li", f"GPU {gpu}", class_=_pen(gpu), tabindex=0) for gpu in sorted(gpus)]
    keys += [tag("li", words, class_=kind) for kind, words in _KEYS.items() if kind in kinds]
    return tag("ul", keys, class_="legend")


def _pen(gpu: int) -> str:
    """The colours repeat as dashes, and after that as they are."""
    return f"pen{gpu % (2 * len(COLOURS))}"
