"""The whole run in a fixed number of points, for when the console log has rotated its samples away."""

from __future__ import annotations

from dataclasses import dataclass, field

POINTS = 120
# A sample counts as 100 or 0, so that a mean is the percentage of samples in which the GPU was slowed.
THROTTLED = "throttled"
COLUMNS = ("utilization", "temperature", "power", "clock", "throughput", THROTTLED)


@dataclass
class History:
    """Means over equal spans of time. When there are too many, neighbours merge and the span doubles."""

    span: float = 5
    # By "<GPU index> <column>", then by span: how many samples, and their mean.
    series: dict[str, list[list[float]]] = field(default_factory=dict)

    def add(self, now: float, gpu: int, column: str, value: float) -> None:
        while now >= self.span * POINTS:
            self.span *= 2
            for key, points in self.series.items():
                self.series[key] = [_merged(points[at : at + 2]) for at in range(0, len(points), 2)]
        points = self.series.setdefault(f"{gpu} {column}", [])
        at = int(now // self.span)
        points += [[0, 0] for _ in range(at + 1 - len(points))]
        points[at] = _merged([points[at], [1, value]])


def _merged(points: list[list[float]]) -> list[float]:
    samples = sum(count for count, _ in points)
    return [samples, round(sum(count * mean for count, mean in points) / samples, 2) if samples else 0]
