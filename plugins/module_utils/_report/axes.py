"""The frame that every chart is drawn in."""

from __future__ import annotations

import math
from collections.abc import Iterable

from .markup import Html, tag

WIDTH = 920
LEFT = 56
RIGHT = 896
TOP = 8
LETTER = 6.6  # the width of one in a label, on average
_CLOCK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400)
_PREFIXES = ((1e12, " T"), (1e9, " G"), (1e6, " M"))


class Frame:
    def __init__(self, length: float, low: float, high: float, bottom: int = 112) -> None:
        """`length` spans the width. The scale runs between round numbers that enclose `low` and `high`."""
        self.bottom = bottom
        self._length = max(length, 1)
        rough = (high - low if high - low > 0.01 else max(1, high / 10)) / 5
        power: float = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 2.5, 5, 10) if factor * power >= rough * 0.999)
        first = math.floor(low / step)
        self._ticks = [n * step for n in range(first, max(first + 1, math.ceil(high / step)) + 1)]

    def x(self, position: float) -> float:
        return LEFT + (RIGHT - LEFT) * position / self._length

    def y(self, value: float) -> float:
        return self.bottom - (self.bottom - TOP) * (value - self._ticks[0]) / (self._ticks[-1] - self._ticks[0])

    def scale(self) -> list[Html]:
        size, prefix = next((pair for pair in _PREFIXES if self._ticks[-1] >= pair[0]), (1, ""))
        rules = "".join(f"M{LEFT} {self.y(tick):.1f}H{RIGHT}" for tick in self._ticks)
        labels = [
            tag("text", f"{tick / size:,.6g}{prefix if tick else ''}", x=LEFT - 7, y=self.y(tick) + 4, class_="end")
            for tick in self._ticks
        ]
        return [tag("path", d=rules, class_="rule"), *labels]

    def clock(self) -> list[Html]:
        days = 86400 * math.ceil(self._length / 86400 / 10)
        step = next((step for step in _CLOCK_STEPS if self._length / step <= 12.5), days)
        size, unit = next(pair for pair in ((86400, "d"), (3600, "h"), (60, "min"), (1, "s")) if step >= pair[0])
        ticks = range(0, int(self._length) + 1, step)
        rules = "".join(f"M{self.x(tick):.1f} {self.bottom}v4" for tick in ticks)
        labels = [
            tag("text", f"{tick // size} {unit}", x=self.x(tick), y=self.bottom + 17, class_="mid") for tick in ticks
        ]
        return [tag("path", d=f"M{LEFT} {self.bottom}H{RIGHT}{rules}", class_="axis"), *labels]


def figure(title: str, unit: str, height: int, description: str, *parts: str | Iterable[str]) -> Html:
    drawing = tag("svg", *parts, viewBox=f"0 0 {WIDTH} {height}", role="img", aria_label=description)
    return tag("figure", tag("figcaption", title, " ", tag("span", unit)), tag("div", drawing, class_="wide"))
