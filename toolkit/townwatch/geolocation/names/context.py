"""Settles a name that fits several areas by the other names in its post."""

import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import Gazetteer

METRES_TO_MEET = 100
METRES_ACROSS_A_CROSSING = 300


def settle(mentions: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """Mentions are in order, and `linked` where only a word such as "and" or "near" parts one from the one before."""
    mentions = mentions.with_row_index("mention")
    usable = mentions.filter(col("outcome").is_in(["located", "ambiguous", "too_large"]))
    usable = usable.select("mention", "text", "entry", "outcome", "linked", "large")
    pairs = usable.filter(col("outcome") != "located", ~col("large")).join(
        usable.filter(~col("large")), on="text", suffix="_other"
    )
    step = col("mention_other").cast(pl.Int64) - col("mention")
    beside = ((step == 1) & col("linked_other")) | ((step == -1) & col("linked"))
    pairs = pairs.filter(col("entry") != col("entry_other"), beside | (col("outcome_other") == "located"))
    settled = (
        pairs.join(
            _meeting_areas(pairs.select("entry", "entry_other").unique(), gazetteer), on=["entry", "entry_other"]
        )
        .group_by("mention")
        .agg(settled=col("area_id").first(), agreed=col("area_id").n_unique() == 1)
        .filter("agreed")
    )
    return mentions.join(settled, on="mention", how="left", maintain_order="left").with_columns(
        outcome=pl.when("agreed").then(pl.lit("located")).otherwise("outcome"),
        area_id=pl.coalesce("area_id", "settled"),
    )


def _meeting_areas(pairs: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The one area that two names share, or of several, the one where they meet."""
    pair = ["entry", "entry_other"]
    wanted = gazetteer.places.filter(col("entry").is_in(pl.concat([pairs[side] for side in pair]).implode()))
    spots = wanted.join(gazetteer.spots.drop_nulls(), on="place").drop("place")
    others = spots.select(pl.all().name.suffix("_other"))
    together = pairs.join(spots, on="entry").join(
        others, left_on=["entry_other", "area_id"], right_on=["entry_other", "area_id_other"]
    )
    metres = ((col("x") - col("x_other")) ** 2 + (col("y") - col("y_other")) ** 2).sqrt()
    together = together.with_columns(metres=metres).filter(
        (col("metres") <= METRES_TO_MEET) | (col("area_id").n_unique().over(pair) == 1)
    )
    across = pl.max_horizontal(col(axis).max() - col(axis).min() for axis in "xy")
    return (
        together.sort("metres", "area_id")
        .group_by(pair)
        .agg(col("area_id").first(), once=(col("area_id").n_unique() == 1) | (across <= METRES_ACROSS_A_CROSSING))
        .filter("once")
    )
