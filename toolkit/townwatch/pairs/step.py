"""`tw pair`: fits pair features, and stores each area's closest few."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from townwatch.areas import load_areas
from townwatch.errors import blame
from townwatch.options import names_in, option_fields, settings_of
from townwatch.pairs.base import PairFeature, Pairs, Positions, in_blocks
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.window import ALL_TIME, Window
from townwatch.workspace import Workspace

KIND = "pair feature"
CLOSEST_KEPT = 10
MOST_AREAS_IN_A_MATRIX = 3000


class PairSummary(TypedDict):
    feature: str
    pairs: int
    above_zero: int
    mean: float | None
    highest: float | None


class Paired(TypedDict):
    areas: int
    features: list[PairSummary]


def pair(workspace: Workspace, features: str | Sequence[str] | None = None, **options: Any) -> Paired:
    """Describe every two areas, and store each area's closest in the view `area_pairs`."""
    has_posts = workspace.value("select 1 from _posts")
    names = names_in(features or ("distance,common_users" if has_posts else "distance"))
    known = {name: option_fields(workspace.plugins.get(KIND, name)) for name in names}
    stray = {key: value for key, value in options.items() if not any(key in fields for fields in known.values())}
    summaries = []
    with workspace.transaction():
        for name, fields in known.items():
            own = {key: value for key, value in options.items() if key in fields}
            feature = workspace.plugins.create(KIND, name, **own, **stray)
            summaries.append(_run(workspace, name, feature))
    return Paired(areas=len(load_areas(workspace)), features=summaries)


def area_pairs(workspace: Workspace, name: str, window: Window = ALL_TIME) -> Pairs:
    """A pair feature with the options of its latest `tw pair`, or its defaults."""
    feature = workspace.plugins.create(KIND, name, **workspace.steps.last_settings(f"pair/{name}"))
    size = len(load_areas(workspace))
    if window or not _keeps_matrix(feature, size):
        workspace.steps.uses_settings(f"pair/{name}")
        return _fit(workspace, name, feature, window)
    _run(workspace, name, feature)
    packed = workspace.value("select matrix from _pair_matrices where feature = ?", name)
    return _Stored(np.frombuffer(zlib.decompress(packed), "<f4").reshape(size, size))


def _keeps_matrix(feature: PairFeature, areas: int) -> bool:
    return feature.reads_posts and areas <= MOST_AREAS_IN_A_MATRIX


def _run(workspace: Workspace, name: str, feature: PairFeature) -> PairSummary:
    work = partial(_store, workspace, name, feature)
    return workspace.steps.run(f"pair/{name}", f"tw pair --features {name}", settings_of(feature), work)


def _fit(workspace: Workspace, name: str, feature: PairFeature, window: Window) -> Pairs:
    workspace.steps.uses_plugin(KIND, name)
    areas, posts = load_areas(workspace), None
    if feature.reads_posts:
        from townwatch.features.corpus import located_posts

        posts = located_posts(workspace, window).select("area", "author", "created_at")
    with blame(f"{KIND} {name}"):
        return _Checked(name, feature.fit(areas, posts))


@dataclass(frozen=True)
class _Stored(Pairs):
    matrix: NDArray[np.float32]

    def block(self, rows: Positions, columns: Positions) -> NDArray[np.float64]:
        return self.matrix[np.ix_(rows, columns)].astype(float)


@dataclass(frozen=True)
class _Checked(Pairs):
    """Blames the pair feature for its faults, and not the ranker that asked for the block."""

    name: str
    pairs: Pairs

    def block(self, rows: Positions, columns: Positions) -> NDArray[np.float64]:
        with blame(f"{KIND} {self.name}"):
            values = np.asarray(self.pairs.block(rows, columns), float)
            if values.shape != (len(rows), len(columns)):
                raise ValueError(f"it returned the shape {values.shape}, not {len(rows), len(columns)}")
            if not np.isfinite(values).all():
                raise ValueError("it returned NaN or infinity")
        return values


def _store(workspace: Workspace, name: str, feature: PairFeature) -> PairSummary:
    pairs, ids = _fit(workspace, name, feature, ALL_TIME), load_areas(workspace).ids
    everywhere, shown = np.arange(len(ids)), np.ones(len(ids), bool)
    if feature.reads_posts:
        from townwatch.features.by_area import area_activity

        shown = area_activity(workspace).authors >= FEWEST_AUTHORS
    for table in ("_area_pairs", "_pair_matrices"):
        workspace.execute(f"delete from {table} where feature = ?", name)
    total, above_zero, highest, matrix = 0.0, 0, -np.inf, bytearray()
    for rows in in_blocks(everywhere, len(ids)):
        values, others = pairs.block(rows, everywhere), rows[:, None] != everywhere
        total, above_zero = total + values[others].sum(), above_zero + int((values[others] > 0).sum())
        highest = values[others].max(initial=highest)
        links = _closest(values, others & shown & shown[rows, None], feature.closer_is_higher)
        stored = ((name, ids[rows[row]], ids[other], values[row, other].item()) for row, other in links)
        workspace.insert("_area_pairs", ["feature", "area_id", "other_id", "value"], stored)
        if _keeps_matrix(feature, len(ids)):
            matrix += values.astype("<f4").tobytes()
    if matrix:
        workspace.execute("insert into _pair_matrices values (?, ?)", name, zlib.compress(matrix, 1))
    ordered = len(ids) * (len(ids) - 1)
    mean, most = (total / ordered, highest) if ordered else (None, None)
    return PairSummary(feature=name, pairs=ordered // 2, above_zero=above_zero // 2, mean=mean, highest=most)


def _closest(values: NDArray[np.float64], allowed: NDArray[np.bool_], is_likeness: bool) -> Iterator[tuple[int, int]]:
    remoteness = np.where(allowed & (values > 0), -values, np.inf) if is_likeness else np.where(allowed, values, np.inf)
    kept = min(CLOSEST_KEPT, values.shape[1])
    for row, others in enumerate(np.argpartition(remoteness, kept - 1)[:, :kept].tolist()):
        yield from ((row, other) for other in others if remoteness[row, other] < np.inf)
