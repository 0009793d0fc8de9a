"""Spans that could be a place: the gazetteer's names, and others that are built or announced like one."""

import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import Gazetteer
from townwatch.geolocation.names.spans import count_within, ends
from townwatch.geolocation.names.vocabulary import TYPES

LONGEST_UNKNOWN_NAME = 5
RARE = 3.5
SHORTEST_RARE_WORD = 4
SHORTEST_NAME_IN_A_HASHTAG = 5
POSITION = pl.int_range(pl.len(), dtype=pl.Int32)


def known_names(words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The spans of all names in the gazetteer, with their `entry`. They may overlap."""
    _, last = ends(words)
    mark = pl.when((last + 1)["pause"]).then(pl.lit("|")).otherwise(pl.lit(""))
    # A handle names an account, unless the author is "at" it.
    runs = words.select("key", first=POSITION, last=POSITION).filter(
        (words["role"] != "link") | (words["role"].shift() == "at")
    )
    found = []
    while not found or len(runs):
        runs = runs.join(gazetteer.keys, on="key")
        found.append(runs.select("first", "last", "entry").drop_nulls())
        runs = runs.filter("continues", last["role"] != "link").select(
            "first", key=pl.concat_str("key", mark, (last + 1)["key"]), last=col("last") + 1
        )
    return pl.concat(found)


def unknown_names(words: pl.DataFrame) -> pl.DataFrame:
    """The likes of "Elm Grove Road", "Larkmead Elementary", "Highway 6" and "at the Fennick"."""
    rare = words.select(
        (col("rarity") >= RARE)
        & (col("role") == "other")
        & (col("capital") | (col("end") - col("start") > SHORTEST_RARE_WORD))
    ).to_series()
    before_street = (col("role") == "street").shift(-1)
    namelike = (
        col("content")
        & (col("role") != "heading")
        & ((col("capital") & (~col("shouted") | rare)) | (rare & before_street))
    )
    goes_on = (namelike.shift() & ~col("pause") & (col("gap") != "#")).fill_null(False)
    runs = words.select(
        first=pl.when(~goes_on).then(POSITION).forward_fill(),
        last=POSITION,
        typed=goes_on & col("role").is_in(TYPES) & (col("capital") | (rare.shift() & (col("role") == "street"))),
        closing=namelike & ~(namelike & goes_on).shift(-1),
    ).filter(col("typed") | col("closing"))
    first, last = ends(words)
    opening = first - first.follows("the")
    announced = (opening.follows("at") | (opening["gap"] == "@")) & (count_within(rare) > 0)
    named = runs.filter(col("typed") | announced, col("last") - col("first") < LONGEST_UNKNOWN_NAME)

    routes = words.select(first=POSITION - 1, last=POSITION).filter(words["role"] == "number")
    is_route = (last.follows("route") & first["capital"]) | (
        last.follows("street") & first["key"].is_in(["highway", "loop"])
    )
    return pl.concat([named.select("first", "last"), routes.filter(is_route)])
