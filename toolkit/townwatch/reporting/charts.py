"""The geometry of charts, which templates/charts.html draws. Positions are percentages, so text keeps its size."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

MOST_LABELS = 4


class Scale:
    """An axis with round ends that covers the values. None is ignored."""

    def __init__(self, *groups: Iterable[float | None]) -> None:
        values = [value for group in groups for value in group if value is not None] or [0]
        low, high = min(values), max(values)
        if math.isclose(low, high, abs_tol=1e-9):
            margin = max(abs(low) / 10, 1)
            low, high = low - margin, high + margin
        power = 10 ** math.floor(math.log10((high - low) / 4))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= (high - low) / 5)
        self.ticks = [number * step for number in range(math.floor(low / step), math.ceil(high / step) + 1)]
        self._decimals = max(0, -math.floor(math.log10(step)))

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)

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
        self.scale = Scale(
            *(line.values for line in self.lines), *filter(None, self.band), [0] if self.from_zero else []
        )

    def x(self, position: int) -> float:
        return round(100 * position / (len(self.labels) - 1), 2) if len(self.labels) > 1 else 50

    def y(self, value: float) -> float:
        return round(100 - self.scale(value), 1)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        """A few of the labels, with their places."""
        short = sum(map(len, self.labels)) < 30
        stride = 1 if short else math.ceil((len(self.labels) - 1) / (MOST_LABELS - 1.5)) or 1
        return [(self.x(position), self.labels[position]) for position in range(len(self.labels))[::-stride]]

    def path(self, line: Line) -> str:
        # The closing h0 draws a dot where a value stands alone.
        return "".join(f"M{self._points(run)}h0" for run in _runs(line.values))

    @property
    def band_path(self) -> str:
        return "".join(
            f"M{self._points((at, low) for at, (low, _) in run)} {self._points((at, high) for at, (_, high) in run[::-1])}z"
            for run in _runs(self.band)
        )

    def _points(self, points: Iterable[tuple[int, float]]) -> str:
        return " ".join(f"{self.x(position)},{self.y(value)}" for position, value in points)


def _runs(values: Sequence[Any]) -> list[list[tuple[int, Any]]]:
    """Positions and values, cut at each None."""
    return [list(run) for gap, run in groupby(enumerate(values), lambda item: item[1] is None) if not gap]
