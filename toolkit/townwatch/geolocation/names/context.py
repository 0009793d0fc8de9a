"""What the other names in a post say about a name."""

import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import AREA, Gazetteer
from townwatch.geolocation.names.spans import ends, with_outcome, words_since_previous

PAIR = ["entry", "entry_other"]
NAMES_IN_REACH = 2
METRES_TO_MEET = 100
METRES_ACROSS_A_CROSSING = 300


def settle(spans: pl.DataFrame, words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """Spans are in order, and know their `text` and whether they are `linked` to the one before."""
    return _without_false_areas(_with_shared_areas(spans, gazetteer), words)


def _with_shared_areas(spans: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """Locates a name that fits several areas, by a name linked to it or a located one close by in the text."""
    usable = spans.with_row_index("span").filter(
        col("outcome").is_in(["located", "ambiguous", "too_large"]), ~col("large")
    )
    usable = usable.select("span", "text", "entry", "outcome", "linked")
    pairs = []
    for step in {*range(-NAMES_IN_REACH, NAMES_IN_REACH + 1)} - {0}:
        is_linked = ((col("span_other") == col("span") + 1) & col("linked_other")) | (
            (col("span") == col("span_other") + 1) & col("linked")
        )
        pairs.append(
            usable.with_columns(pl.all().shift(step).name.suffix("_other")).filter(
                col("outcome") != "located",
                col("text") == col("text_other"),
                col("entry") != col("entry_other"),
                is_linked | (col("outcome_other") == "located"),
            )
        )
    asked = pl.concat(pairs).select("span", *PAIR)
    answers = asked.join(_meeting_areas(asked.select(PAIR).unique(), gazetteer), on=PAIR).select("span", "area_id")
    agreed = answers.unique().unique("span", keep="none")
    return spans.with_columns(
        spans["outcome"].scatter(agreed["span"], "located"), spans["area_id"].scatter(agreed["span"], agreed["area_id"])
    )


def _meeting_areas(pairs: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The one area that two names share, or of several, the one where they meet."""
    wanted = gazetteer.places.filter(col("entry").is_in(pl.concat(pairs.get_columns()).implode()))
    spots = wanted.join(gazetteer.spots, on="place").select("entry", "area_id", "x", "y").drop_nulls()
    others = spots.rename({"entry": "entry_other"})
    together = pairs.join(spots, on="entry").join(others, on=["entry_other", "area_id"], suffix="_other")
    metres = ((col("x") - col("x_other")) ** 2 + (col("y") - col("y_other")) ** 2).sqrt()
    in_one_area = col("area_id").min() == col("area_id").max()
    together = together.with_columns(metres=metres).filter((col("metres") <= METRES_TO_MEET) | in_one_area.over(PAIR))
    across = pl.max_horizontal(col(axis).max() - col(axis).min() for axis in "xy")
    return (
        together.sort("metres", "area_id")
        .group_by(PAIR)
        .agg(col("area_id").first(), once=in_one_area | (across <= METRES_ACROSS_A_CROSSING))
        .filter("once")
    )


def _without_false_areas(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Takes the area from a name that is only part of how another place is described."""
    first, last = ends(words)
    between, link, after = words_since_previous(), (first - 1)["role"], last + 1
    disagrees = (col("text") == col("text").shift()) & (col("area_id") != col("area_id").shift())

    # "Elm Cafe in Larkmead" and "Elm Cafe, Larkmead" say only roughly where the cafe is.
    is_aside = (between == 0) & first["mark"].is_in([",", "-", "("]) & col("district")
    spans = with_outcome(spans, disagrees & (is_aside | ((link == "in") & (between <= 2))), "too_large")

    # "Larkmead Rovers" need not play in Larkmead.
    is_district = col("district") & (col("content") == 1) & (col("rank") > AREA) & col("area_id").is_not_null()
    before_a_name = after["capital"] & after["content"] & (after["mark"] == "") & ~after["pause"]
    before_a_town = col("large").shift(-1).fill_null(False)
    spans = with_outcome(spans, is_district & before_a_name & ~before_a_town, "too_large")

    # "Elm Cafe at Larkmead Station" is a branch that the gazetteer lacks.
    is_host = ((link == "at") & (between == 1)) | ((between == 0) & (first["mark"] == "") & ~first["pause"])
    return with_outcome(spans, (disagrees & is_host).shift(-1), "ambiguous")
