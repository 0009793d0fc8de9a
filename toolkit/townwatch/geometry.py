"""Distances between the centres of areas."""

import numpy as np
from numpy.typing import NDArray

from townwatch.areas import Areas

EARTH_RADIUS_KM = 6371.0


def kilometres(areas: Areas) -> NDArray[np.float64]:
    """Each centre as a point in space, measured from the middle of the Earth."""
    lat, lon = np.radians(areas.lat), np.radians(areas.lon)
    return EARTH_RADIUS_KM * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def squared_gaps(rows: NDArray[np.float64], columns: NDArray[np.float64]) -> NDArray[np.float64]:
    """The squared straight-line distance from each point in `rows` to each in `columns`."""
    origin = columns[0] if len(columns) else 0  # Far from the origin, the difference below would lose its digits.
    rows, columns = rows - origin, columns - origin
    return np.maximum((rows**2).sum(axis=1)[:, None] + (columns**2).sum(axis=1) - 2 * rows @ columns.T, 0)
