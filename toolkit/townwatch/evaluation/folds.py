"""Ways to hide surveyed areas. A round hides each of them once, a fold at a time."""

import math
from typing import Literal

import numpy as np

from townwatch.areas import Areas
from townwatch.pairs.base import Positions
from townwatch.ranking.base import Floats, Survey

Holdout = Literal["areas", "region"]
Round = list[Positions]
"""Each fold's areas, as rows of the survey."""

FOLDS = 5
FEWEST_AREAS = 2 * FOLDS
MOST_ROUNDS = 4
TESTS_WANTED = 300


def rounds_of(areas: Areas, survey: Survey, holdout: Holdout, seed: int) -> list[Round]:
    """A small survey is split several times over, since one split gives few pairs to compare."""
    random, size = np.random.default_rng(seed), len(survey)
    if holdout == "region":
        regions = _regions(flat_map(areas)[survey.areas], np.arange(size), FOLDS)
        return [[random.permutation(rows) for rows in regions]]
    rounds = min(MOST_ROUNDS, math.ceil(TESTS_WANTED / size))
    return [np.array_split(random.permutation(size), FOLDS) for _ in range(rounds)]


def flat_map(areas: Areas) -> Floats:
    """Each centre's way north and east, on one scale. A city may cross the date line."""
    east = (areas.lon - areas.lon[0] + 180) % 360
    return np.column_stack([areas.lat, east * np.cos(np.radians(areas.lat.mean()))])


def _regions(points: Floats, rows: Positions, count: int) -> Round:
    """Cut the map across its longer side, again and again, into blocks with equally many areas."""
    if count == 1:
        return [rows]
    along = rows[np.argsort(points[rows, points[rows].var(axis=0).argmax()], kind="stable")]
    near, far = np.split(along, [len(rows) * (count // 2) // count])
    return _regions(points, near, count // 2) + _regions(points, far, count - count // 2)
