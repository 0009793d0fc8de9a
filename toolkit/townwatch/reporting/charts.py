"""The geometry of charts, which templates/charts.html draws. Positions are percentages, so text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any


class Scale:
    """An axis that covers the values, with round ticks. None is ignored. An axis from 0 has no margin there."""

    def __init__(self, *groups: Iterable[float | None], margin: float = 0) -> None:
        values = [value for group in groups for value in group if value is not None] or [0]
        low, high = min(values), max(values)
        if math.isclose(low, high, abs_tol=1e-9):
            high += max(abs(low) / 10, 1)
        spare = margin * (high - low)
        low, high = low and low - spare, high + spare
        power = 10 ** math.floor(math.log10((high - low) / 5))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= (high - low) / 5)
        self.ticks = [number * step for number in range(math.ceil(low / step), math.floor(high / step) + 1)]
        self._low, self._span, self._decimals = low, high - low, max(0, -math.floor(math.log10(step)))

    def __call__(self, value: float) -> float:
        return round(100 * (value - self._low) / self._span, 1)

    def label(self, tick: float) -> str:
        return f"{tick:,.{self._decimals}f}".replace("-", "−")


@dataclass
class Line:
    """A value for each label of its chart, or None for a gap. `style` is a CSS class."""

    name: str
    values: Sequence[float | None]
    style: str = ""


@dataclass
class Chart:
    """Lines over evenly spaced labels. `band` has a low and a high for each, and `marks` maps positions to values."""

    labels: Sequence[str]
    lines: Sequence[Line]
    band: Sequence[tuple[float, float] | None] = ()
    marks: dict[int, float] = field(default_factory=dict)
    from_zero: bool = False

    def __post_init__(self) -> None:
        groups = [*(line.values for line in self.lines), *filter(None, self.band), [0] if self.from_zero else []]
        self.scale = Scale(*groups, margin=0.06)

    def x(self, position: int) -> float:
        return round(100 * position / (len(self.labels) - 1), 2) if len(self.labels) > 1 else 50

    def y(self, value: float) -> float:
        return round(100 - self.scale(value), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """The labels with their places: all if they are short, else the first, middle and last."""
        last = len(self.labels) - 1
        shown = range(last + 1) if sum(map(len, self.labels)) < 30 else sorted({0, last // 2, last})
        return [(self.x(position), self.labels[position]) for position in shown]

    def path(self, line: Line) -> str:
        # The closing h0 draws a dot where a value stands alone.
        return "".join(f"M{self._points(run)}h0" for run in _runs(line.values))

    @property
    def band_path(self) -> str:
        there_and_back = (
            [(at, low) for at, (low, _) in run] + [(at, high) for at, (_, high) in reversed(run)]
            for run in _runs(self.band)
        )
        return "".join(f"M{self._points(outline)}z" for outline in there_and_back)

    def _points(self, points: Iterable[tuple[int, float]]) -> str:
        return " ".join(f"{self.x(position)},{self.y(value)}" for position, value in points)


def _runs(values: Sequence[Any]) -> list[list[tuple[int, Any]]]:
    """Positions and values, cut at each None."""
    return [list(run) for gap, run in groupby(enumerate(values), lambda item: item[1] is None) if not gap]
