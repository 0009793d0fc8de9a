"""The `distance` pair feature."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from townwatch.areas import Areas
from townwatch.geometry import EARTH_RADIUS_KM, kilometres, squared_gaps
from townwatch.pairs.base import PairFeature, Pairs, Positions, in_blocks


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
        points, shortest, longest = kilometres(areas) / EARTH_RADIUS_KM, 4.0, 0.0
        for rows in in_blocks(np.arange(len(areas)), len(areas)):
            chords = squared_gaps(points[rows], points)
            longest = max(longest, chords.max())
            chords[np.arange(len(rows)), rows] = np.inf
            shortest = min(shortest, chords.min())
        return Arcs(points, *_arc(np.array([min(shortest, longest), longest])))
