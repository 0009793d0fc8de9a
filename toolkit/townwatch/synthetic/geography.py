"""The made-up map: wards on two banks of a river, and named places in them."""

from itertools import product
from typing import Any

import numpy as np
import polars as pl
import shapely
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ORIGIN = np.array([-20.0, 50.0])  # open ocean, so that nobody takes it for a real city
DEGREES_PER_KM = np.array([1 / 71.7, 1 / 111.2])
PLACES_PER_AREA = 8

STARTS = """Alder Amber Ash Barrow Birch Bram Bright Calder Cinder Clover Copper Crane Dun Elm Ember Fallow Fen Finch
Flax Garn Glen Gorse Hallow Harrow Hazel Heron Holly Ivy Juniper Kestrel Kiln Lark Linden Mallow Marl Nettle Orrin Otter
Pell Plover Quill Raven Rook Rowan Sable Sedge Sorrel Tansy Teal Thistle Umber Vetch Wren Yarrow"""
MIDDLES = "a en ing er el ow is an on le ber der ken lin mer nor ran sel tan ver"
ENDS = """bourne bridge brook bury combe cote croft dale dene fold garth gate haven holme hurst leigh mead mere minster
shaw stead stow thorpe wick worth"""
KINDS = "Street Road Lane Avenue Park Gardens Market Library Square Station Bakery Tavern School Pool Hall"


def ward_shapes(count: int, rng: np.random.Generator) -> NDArray[Any]:
    """Polygons in km that are about a km across, and smaller near the centre."""
    radius = 0.8 * np.sqrt(count)
    turn = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    reach = radius * (1 + sum(0.16 / k * np.sin(k * turn + rng.uniform(0, 7)) for k in range(2, 12)))
    outline = shapely.Polygon(np.c_[1.25 * reach * np.cos(turn), 0.85 * reach * np.sin(turn)])
    along = np.linspace(-2, 2, 160)
    river = shapely.LineString(radius * np.c_[along, 0.13 * np.sin(4.5 * along + 1) + 0.12 * along - 0.1])
    south, north = sorted(shapely.get_parts(outline - river.buffer(0.13)), key=lambda bank: bank.area)[-2:]
    in_south = round(count * south.area / (south.area + north.area))
    cells = np.r_[_divide(south, in_south, radius, rng), _divide(north, count - in_south, radius, rng)]
    return shapely.transform(shapely.segmentize(cells, 0.2), _wobble)


def _divide(bank: shapely.Polygon, count: int, radius: float, rng: np.random.Generator) -> NDArray[Any]:
    seeds = rng.normal(0, 0.75 * radius, (30 * count + 100, 2))
    seeds = shapely.points(seeds[shapely.contains_xy(bank, *seeds.T)][:count])
    for _ in range(4):  # each round evens the cells out
        cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seeds), extend_to=bank, ordered=True))
        cells = shapely.intersection(cells, bank) if count > 1 else np.array([bank] * count)
        seeds = shapely.centroid(cells)
    return cells


def _wobble(points: Floats) -> Floats:
    """Bends straight borders. Neighbours bend alike, so that they still fit together."""
    x, y = points.T
    return points + 0.055 * np.c_[np.sin(4.1 * y + 2 * np.sin(1.7 * x)), np.sin(3.7 * x + 2 * np.sin(2.3 * y))]


def to_degrees(km: Floats) -> Floats:
    """Rows of longitude and latitude."""
    return np.round(ORIGIN + km * DEGREES_PER_KM, 6)


def smooth_field(points: Floats, rng: np.random.Generator) -> Floats:
    """Standardised values that are alike within about 3 km."""
    waves = np.cos(points @ rng.normal(0, 1 / 2.5, (2, 40)) + rng.uniform(0, 2 * np.pi, 40)).sum(axis=1)
    return (waves - waves.mean()) / waves.std()


def made_up_names(rng: np.random.Generator) -> list[str]:
    """About 28,000 distinct names, the short ones first."""
    starts, middles, ends = STARTS.split(), MIDDLES.split(), ENDS.split()
    tiers = (["".join(parts) for parts in product(starts, between, ends)] for between in ([""], middles))
    return list(dict.fromkeys(name for tier in tiers for name in rng.permutation(tier).tolist()))


def place_names(stems: list[str], count: int, rng: np.random.Generator) -> pl.Series:
    """Distinct names such as "Larkmead Library"."""
    kinds = KINDS.split()
    lap, stem = np.divmod(np.arange(count), len(stems))
    kind = (rng.integers(len(kinds), size=len(stems))[stem] + lap) % len(kinds)
    return pl.Series(stems).gather(stem) + " " + pl.Series(kinds).gather(kind)
