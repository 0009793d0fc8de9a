"""The `distance` pair feature."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from townwatch.areas import Areas
from townwatch.pairs.base import PairFeature, Pairs, Positions, in_blocks


def on_the_globe(areas: Areas) -> NDArray[np.float64]:
    """Each centre as a point on the unit sphere."""
    lat, lon = np.radians(areas.lat), np.radians(areas.lon)
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def squared_gaps(rows: NDArray[np.float64], columns: NDArray[np.float64]) -> NDArray[np.float64]:
    """The squared straight-line distance from each point in `rows` to each in `columns`."""
    centre = columns.mean(axis=0)  # Far from the origin, the difference below would lose its digits.
    rows, columns = rows - centre, columns - centre
    return np.maximum((rows**2).sum(axis=1)[:, None] + (columns**2).sum(axis=1) - 2 * rows @ columns.T, 0)


def _arc(squared_chords: NDArray[np.float64]) -> NDArray[np.float64]:
    return 2 * np.arcsin(np.minimum(np.sqrt(squared_chords) / 2, 1))


@dataclass(frozen=True)
class Arcs(Pairs):
    points: NDArray[np.float64]
    shortest: float
    longest: float

    def block(self, rows: Positions, columns: Positions) -> NDArray[np.float64]:
        arcs = _arc(squared_gaps(self.points[rows], self.points[columns]))
        return np.clip((arcs - self.shortest) / (self.longest - self.shortest or 1), 0, 1)


@dataclass(frozen=True, kw_only=True)
class Distance(PairFeature):
    """The great-circle distance between centres, from 0 for the nearest two areas to 1 for the farthest."""

    reads_posts = False
    closer_is_higher = False

    def fit(self, areas: Areas, posts: object) -> Pairs:
        points, shortest, longest = on_the_globe(areas), 4.0, 0.0
        for rows in in_blocks(np.arange(len(areas)), len(areas)):
            chords = squared_gaps(points[rows], points)
            longest = max(longest, chords.max())
            chords[np.arange(len(rows)), rows] = np.inf
            shortest = min(shortest, chords.min())
        return Arcs(points, *_arc(np.array([min(shortest, longest), longest])))
