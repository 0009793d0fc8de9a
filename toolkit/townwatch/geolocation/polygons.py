"""Which area holds a point or a box."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

NOWHERE = -1
DEGREES_NEAR = 0.03  # about 3 km


def locate_points(polygons: NDArray[Any], lon: ArrayLike, lat: ArrayLike) -> NDArray[np.int64]:
    """The position in `polygons` of the area that holds each point, or NOWHERE (also for NaN).

    A point on a border, or where areas overlap, goes to the first of them.
    """
    points = np.empty(np.shape(lon), complex)
    points.real, points.imag = lon, lat
    # Sorted by longitude, so that each polygon looks only at the slice that it spans.
    distinct, inverse = np.unique(points, return_inverse=True, equal_nan=False)
    x, y = distinct.real[: np.count_nonzero(~np.isnan(distinct))], distinct.imag
    found = np.full(len(distinct), NOWHERE)
    west, south, east, north = shapely.bounds(polygons).T
    starts, ends = np.searchsorted(x, west), np.searchsorted(x, east, "right")
    shapely.prepare(polygons)
    for area in np.flatnonzero(starts < ends):
        strip = slice(starts[area], ends[area])
        near = strip.start + np.flatnonzero((y[strip] >= south[area]) & (y[strip] <= north[area]) & (found[strip] < 0))
        found[near[shapely.intersects_xy(polygons[area], x[near], y[near])]] = area
    return found[inverse]


def locate_boxes(polygons: NDArray[Any], boxes: NDArray[np.float64]) -> NDArray[np.int64]:
    """The area that wholly holds each row of west, south, east and north, or NOWHERE."""
    distinct, inverse = np.unique(boxes, axis=0, return_inverse=True)
    found = locate_points(polygons, distinct[:, [0, 2]].mean(axis=1), distinct[:, [1, 3]].mean(axis=1))
    centred = np.flatnonzero(found != NOWHERE)
    # A box may have collapsed to a line or a point, which its hull allows for.
    hulls = shapely.convex_hull(shapely.box(*distinct[centred].T))
    found[centred[~shapely.covers(polygons[found[centred]], hulls)]] = NOWHERE
    return found[inverse]


def why_outside(polygons: NDArray[Any], lon: ArrayLike, lat: ArrayLike) -> str:
    """The likely reason that these points lie in no area."""
    x, y = np.asarray(lon, float), np.asarray(lat, float)
    mistakes = {
        "latitude and longitude look swapped": (y, x),
        "longitudes look to have the wrong sign": (-x, y),
        "latitudes look to have the wrong sign": (x, -y),
    }
    west, south, east, north = shapely.total_bounds(polygons)
    if np.mean((x >= west - 0.1) & (x <= east + 0.1) & (y >= south - 0.1) & (y <= north + 0.1)) >= 0.5:
        return "they lie just beyond the areas, or in gaps such as water"
    for cause, mended in mistakes.items():
        if np.mean(locate_points(polygons, *mended) != NOWHERE) >= 0.5:
            return cause
    if np.mean((x == 0) & (y == 0)) >= 0.5:
        return "0, 0 looks to stand for a missing point"
    return f"they lie far from the areas, around latitude {np.nanmedian(y):.2f}, longitude {np.nanmedian(x):.2f}"


def surroundings(polygons: NDArray[Any]) -> shapely.Polygon:
    """What counts as in or near the areas."""
    hull = shapely.buffer(shapely.convex_hull(shapely.geometrycollections(polygons)), DEGREES_NEAR)
    shapely.prepare(hull)
    return hull
