"""Runs of words that could be a place: the gazetteer's names, and others that are built like one."""

import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import Gazetteer
from townwatch.geolocation.names.vocabulary import FUNCTION_WORDS, TYPES

LONGEST_UNKNOWN_NAME = 4
RARE = 3.5


def known_names(words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The `first` and `last` word, and the `entry`, of every name in the gazetteer. They may overlap."""
    runs = words.select("key", "role").with_row_index("first").filter(col("role") != "link").drop("role")
    runs, found = runs.with_columns(last="first"), []
    while True:
        runs = runs.join(gazetteer.keys, on="key")
        found.append(runs.select("first", "last", "entry").drop_nulls())
        runs = runs.filter("continues")
        if runs.is_empty():
            return pl.concat(found)
        following = words.select("key", "pause")[runs["last"] + 1]
        mark = pl.when(following["pause"]).then(pl.lit("|")).otherwise(pl.lit(""))
        runs = runs.select("first", key=pl.concat_str("key", mark, following["key"]), last=col("last") + 1)


def unknown_names(words: pl.DataFrame) -> pl.DataFrame:
    """The `first` and `last` word of the likes of "Elm Grove Road", "Larkmead Elementary" and "Highway 6"."""
    role, position = col("role"), pl.int_range(pl.len(), dtype=pl.UInt32)
    content = ~role.is_in([*FUNCTION_WORDS, "link", "number", "heading"])
    rare = (col("rarity") >= RARE) & (role == "other")
    namelike = content & ((col("capital") & ~col("shouted")) | rare)
    follows_name = namelike.shift() & ~col("pause")
    first = pl.when(~follows_name).then(position).forward_fill()
    is_typed = role.is_in(TYPES) & follows_name & (col("capital") | (rare.shift() & (role == "street")))
    is_route = (
        (role == "number")
        & ~col("pause")
        & (((role == "route") & col("capital")) | col("key").is_in(["highway", "loop"])).shift()
    )
    return (
        words.lazy()
        .select(first=pl.when(is_route).then(position - 1).otherwise(first), last=position, keep=is_typed | is_route)
        .filter("keep", col("last") - col("first") <= LONGEST_UNKNOWN_NAME)
        .drop("keep")
        .collect()
    )


def outermost(spans: pl.DataFrame) -> pl.DataFrame:
    """In order, and without those that lie within another."""
    ordered = spans.sort("first", "last", "entry", descending=[False, True, False], nulls_last=True)
    return ordered.filter((col("last") > col("last").cum_max().shift()).fill_null(True))
