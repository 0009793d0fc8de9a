"""Which posts count. Reposts never do, and an author's exact repeat does not count again in the same place.

Each function returns a row per post: seq, key (a hash of its id), author, created_at and fingerprint.
"""

from collections.abc import Iterable

import orjson
import polars as pl

from townwatch.areas import load_areas
from townwatch.features.blocks import INDEX_SCHEMA, read_indexes, refresh_tokens
from townwatch.geolocation.step import refresh_geolocation
from townwatch.hashing import scrambled
from townwatch.window import ALL_TIME, Window
from townwatch.workspace import Workspace


def all_posts(workspace: Workspace, window: Window = ALL_TIME) -> pl.DataFrame:
    """Every post that counts for the city as a whole, located or not."""
    parts = [index.filter(window.holds(pl.col("created_at"))) for _, index in read_indexes(workspace)]
    return _first_copies(pl.concat([INDEX_SCHEMA.to_frame(), *parts]), ["fingerprint"])


def located_posts(workspace: Workspace, window: Window = ALL_TIME) -> pl.DataFrame:
    """A row for each post and area that it counts for. `area` is the position in `load_areas`."""
    refresh_geolocation(workspace)
    refresh_tokens(workspace)
    return workspace.remembered(("located posts", window), lambda: _read_located(workspace, window))


def _read_located(workspace: Workspace, window: Window) -> pl.DataFrame:
    areas = pl.DataFrame({"area_id": load_areas(workspace, required=False).ids}, {"area_id": pl.String})
    areas = areas.with_row_index("area").cast({"area": pl.Int32})
    parts = [pl.DataFrame(schema={**INDEX_SCHEMA, "area": pl.Int32})]
    sql = "select json_group_array(seq), json_group_array(area_id) from _post_areas where seq between ? and ?"
    for span, index in read_indexes(workspace):
        columns = [orjson.loads(column) for column in workspace.rows(sql, *span)[0]]
        placed = pl.DataFrame(columns, {"seq": pl.Int64, "area_id": pl.String}, orient="col").join(areas, on="area_id")
        parts.append(index.filter(window.holds(pl.col("created_at"))).join(placed.drop("area_id"), on="seq"))
    return _first_copies(pl.concat(parts), ["area", "fingerprint"]).sort("seq", "area")


def sample_posts(workspace: Workspace, size: int, seed: int, window: Window, located: bool) -> pl.DataFrame:
    """At most `size` posts, chosen and ordered by a hash, so that the order of ingest never matters."""
    parts: Iterable[pl.DataFrame] = (
        [located_posts(workspace, window).drop("area")]
        if located
        else (index.filter(window.holds(pl.col("created_at"))) for _, index in read_indexes(workspace))
    )
    chosen, cutoff = [INDEX_SCHEMA.to_frame().with_columns(draw=pl.col("key"))], 2**63 - 1

    def best() -> pl.DataFrame:
        return _first_copies(pl.concat(chosen), ["fingerprint"]).sort("draw").head(size)

    for part in parts:
        draws = pl.Series(scrambled(part["fingerprint"].to_numpy(), seed))
        chosen.append(part.with_columns(draw=draws).filter(draws <= cutoff))
        if sum(map(len, chosen)) > 3 * size:
            chosen = [best()]
            cutoff = chosen[0]["draw"][-1] if len(chosen[0]) == size else cutoff
    return best().drop("draw")


def _first_copies(posts: pl.DataFrame, same: list[str]) -> pl.DataFrame:
    repeated = posts["fingerprint"].is_duplicated()
    first = posts.filter(repeated).sort("created_at", "key", nulls_last=True).unique(same, keep="first")
    return pl.concat([posts.filter(~repeated), first]).sort("seq")
