"""The extent of a street or an outline, held as points spread evenly over it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

Floats = NDArray[np.float64]
METRES_PER_DEGREE = 111_200
METRES_APART = 50
FEWEST_POINTS, MOST_POINTS = 4, 1000
# Multiples of these, less their whole parts, fill a square evenly.
EVEN_STEPS = np.array([0.7548776662, 0.5698402910])


def in_metres(lon: Floats, lat: Floats) -> tuple[Floats, Floats]:
    """East and north, good for short distances."""
    middle = np.median(lat) if len(lat) else 0
    return lon * METRES_PER_DEGREE * np.cos(np.radians(middle)), lat * METRES_PER_DEGREE


def pack(shapes: NDArray[Any]) -> list[bytes | None]:
    """The extent of each shape, to store. A point has none."""
    step, dimensions = METRES_APART / METRES_PER_DEGREE, shapely.get_dimensions(shapes)
    wanted = np.where(dimensions == 1, shapely.length(shapes) / step, shapely.area(shapely.envelope(shapes)) / step**2)
    counts = np.where(dimensions > 0, np.clip(wanted, FEWEST_POINTS, MOST_POINTS), 0).astype(int)
    owners = np.repeat(np.arange(len(shapes)), counts)
    numbers = np.arange(len(owners)) - (counts.cumsum() - counts)[owners] + 0.5

    corners = shapely.bounds(shapes)[owners]
    points = corners[:, :2] + (corners[:, 2:] - corners[:, :2]) * (np.outer(numbers, EVEN_STEPS) % 1)
    on_line = dimensions[owners] == 1
    along = (numbers / counts[owners])[on_line]
    points[on_line] = shapely.get_coordinates(
        shapely.line_interpolate_point(shapes[owners[on_line]], along, normalized=True)
    )
    shapely.prepare(shapes)
    kept = on_line.copy()
    kept[~on_line] = shapely.contains_xy(shapes[owners[~on_line]], *points[~on_line].T)
    ends = np.bincount(owners[kept], minlength=len(shapes)).cumsum()
    return [part.tobytes() or None for part in np.split(points[kept].astype("<f8"), ends)[:-1]]


def unpack(extents: Sequence[bytes]) -> tuple[NDArray[np.int64], Floats, Floats]:
    """For every point: the position of its extent, its longitude and its latitude."""
    lon, lat = np.frombuffer(b"".join(extents), "<f8").reshape(-1, 2).T
    return np.repeat(np.arange(len(extents)), [len(extent) // 16 for extent in extents]), lon, lat
