"""Choropleths drawn from the areas' own polygons."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import quantiles
from typing import TYPE_CHECKING, Any

from townwatch.reporting.wording import number

if TYPE_CHECKING:
    from townwatch.workspace import Workspace

GRID = 10_000  # whole units along the map's longer side
TOLERANCE, MARGIN = 1.5, 120
NEIGHBOURS = 25

# Scales from ColorBrewer (Cynthia Brewer), each safe for colour-blind readers.
YELLOW_TO_BLUE = ("#ffffcc", "#a1dab4", "#41b6c4", "#2c7fb8", "#253494")
PALE_TO_PURPLE = ("#edf8fb", "#b3cde3", "#8c96c6", "#8856a7", "#810f7c")
BROWN_TO_GREEN = ("#a6611a", "#dfc27d", "#eeeeea", "#80cdc1", "#018571")

Box = tuple[int, int, int, int]


@dataclass(frozen=True)
class Outline:
    path: str
    x: int
    y: int


@dataclass(frozen=True)
class Atlas:
    """Each area's outline. `core` frames the middle, where areas there are too small to see in the whole."""

    outlines: dict[str, Outline]
    frame: Box
    core: Box | None

    def around(self, area: str) -> Box:
        """A frame with the area in the middle of its neighbours."""
        centre = self.outlines[area]
        distances = sorted(max(abs(other.x - centre.x), abs(other.y - centre.y)) for other in self.outlines.values())
        reach = distances[:NEIGHBOURS][-1] or GRID
        return centre.x - reach, centre.y - reach, 2 * reach, 2 * reach


@dataclass(frozen=True)
class Layer:
    """One colouring of the map. `legend` holds colours with their labels."""

    title: str
    about: str
    legend: list[tuple[str, str]]
    colours: dict[str, str]
    notes: dict[str, str]


def draw_atlas(workspace: Workspace) -> Atlas:
    import numpy as np
    import shapely

    from townwatch.areas import load_areas, load_polygons

    areas = load_areas(workspace)

    def flatten(degrees: Any) -> Any:
        east = (degrees[:, 0] - areas.lon[0] + 180) % 360 - 180
        return np.c_[east * np.cos(np.radians(areas.lat.mean())), -degrees[:, 1]]

    shapes = shapely.transform(load_polygons(workspace), flatten)
    corner, far_corner = shapely.total_bounds(shapes).reshape(2, 2)
    zoom = GRID / (far_corner - corner).max()
    shapes = shapely.simplify(shapely.transform(shapes, lambda points: (points - corner) * zoom), TOLERANCE)
    centres = shapely.get_coordinates(shapely.point_on_surface(shapes)).astype(int)

    paths = [""] * len(areas)
    parts, area_of_part = shapely.get_parts(shapes, return_index=True)
    for ring, part in zip(*shapely.get_rings(parts, return_index=True)):
        points = shapely.get_coordinates(ring)[:-1].round().astype(int)
        moves = " ".join(map(str, np.diff(points, axis=0).ravel().tolist())).replace(" -", "-")
        paths[area_of_part[part]] += f"M{points[0, 0]} {points[0, 1]}l{moves}z"

    width, height = ((far_corner - corner) * zoom).astype(int).tolist()
    low, high = np.percentile(centres, [5, 95], axis=0).astype(int)
    crowded = len(areas) > 300 and (high - low).prod() < width * height / 4
    return Atlas(
        {area: Outline(path, x, y) for area, path, (x, y) in zip(areas.ids, paths, centres.tolist())},
        (-MARGIN, -MARGIN, width + 2 * MARGIN, height + 2 * MARGIN),
        (*low.tolist(), *(high - low).tolist()) if crowded else None,
    )


def layers(ranking: Sequence[Mapping[str, Any]], above_expected: Sequence[Mapping[str, Any]]) -> dict[str, Layer]:
    """The colourings that this ranking supports."""
    makers = {"score": _score, "uncertainty": _uncertainty}
    found = {name: make(ranking) for name, make in makers.items()} | {"expected": _expected(above_expected)}
    return {name: layer for name, layer in found.items() if layer.colours}


def _score(ranking: Sequence[Mapping[str, Any]]) -> Layer:
    scores = {row["area_id"]: row["score"] for row in ranking}
    return Layer(
        "Score",
        "Darker areas score higher. Each colour holds about a fifth of the areas.",
        *_classes(scores, scores.values(), YELLOW_TO_BLUE),
        {row["area_id"]: f"rank {row['rank']:,}, score {number(row['score'])}" for row in ranking},
    )


def _uncertainty(ranking: Sequence[Mapping[str, Any]]) -> Layer:
    rows = [row for row in ranking if row["low"] is not None]
    margins = {row["area_id"]: (row["high"] - row["low"]) / 2 for row in rows}
    return Layer(
        "Uncertainty",
        "How far either side of the score a survey might land. Darker areas are less certain.",
        *_classes(margins, [min(margins.values(), default=0), max(margins.values(), default=0)], PALE_TO_PURPLE),
        {row["area_id"]: f"score {number(row['score'])} ± {number(margins[row['area_id']])}" for row in rows},
    )


def _expected(rows: Sequence[Mapping[str, Any]]) -> Layer:
    labels = ("clearly below", "may be below", "close", "may be above", "clearly above")
    near = sum(abs(row["difference"]) for row in rows) / max(len(rows), 1) / 2

    def grade(row: Mapping[str, Any]) -> int:
        steps = 2 if row["verdict"] in ("above", "below") else int(abs(row["difference"]) > near)
        return 2 + (steps if row["difference"] > 0 else -steps)

    return Layer(
        "Above or below expected",
        "Each area's score against the usual score of areas with such census figures.",
        list(zip(BROWN_TO_GREEN, labels)),
        {row["area_id"]: BROWN_TO_GREEN[grade(row)] for row in rows},
        {row["area_id"]: f"score {number(row['score'])}, expected {number(row['expected'])}" for row in rows},
    )


def _classes(
    values: Mapping[str, float], bounds: Collection[float], palette: Sequence[str]
) -> tuple[list[tuple[str, str]], dict[str, str]]:
    """A legend of the colours in use, and each area's colour. The colours divide `bounds` evenly."""
    cuts = quantiles(bounds, n=len(palette), method="inclusive") if len(values) > 1 else []
    colours = {area: palette[bisect_right(cuts, value)] for area, value in values.items()}
    members = {colour: [values[area] for area in values if colours[area] == colour] for colour in palette}
    ends = {colour: dict.fromkeys((number(min(of)), number(max(of)))) for colour, of in members.items() if of}
    return [(colour, " to ".join(labels)) for colour, labels in ends.items()], colours
