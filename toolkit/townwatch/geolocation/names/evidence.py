"""Tells a place from an ordinary phrase, by adding up points for and against."""

import numpy as np
import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import CORRECTED, SHORTENED
from townwatch.geolocation.names.vocabulary import FUNCTION_WORDS, TYPES

ENOUGH = 5.0


def clues(spans: pl.DataFrame, words: pl.DataFrame) -> dict[str, pl.Expr]:
    first, last = spans["first"].cast(pl.Int64), spans["last"].cast(pl.Int64)
    role = words["role"]

    def word(name: str, at: pl.Series) -> pl.Expr:
        return pl.lit(words[name].gather(at))

    def count(flags: pl.Series) -> pl.Expr:
        total = flags.cum_sum().cast(pl.Int32)
        return pl.lit(total.gather(last) - total.gather(first) + flags.gather(first))

    content = ~role.is_in([*FUNCTION_WORDS, "number", "link"])
    opening = first - ((role.gather(first - 1) == "the") & ~words["pause"].gather(first))
    cue = pl.when(~word("pause", opening)).then(word("role", opening - 1))
    proper = words["capital"] & content
    titled = count(content & ~words["capital"]) == 0
    joins_before = (
        pl.lit((proper & ~words["opens_sentence"]).gather(first - 1))
        & ~word("pause", first)
        & (word("gap", first) != "#")
    )
    joins_after = pl.lit(proper.gather(last + 1)) & ~word("pause", last + 1) & (word("gap", last + 1) != "#")
    typed_after = word("role", last + 1).is_in([*TYPES, "heading", "direction"]) & ~word("pause", last + 1)
    several = col("content") > 1
    splits_word = word("glued", first) | (word("glued", last + 1) & (word("key", last + 1) != "s"))
    return {
        "rarest": col("rarest"),
        "more_rarity": (col("rarity") - col("rarest")).clip(0, 3),
        "several": several,
        "many": col("content") > 2,
        "typed": several & col("ending").is_in(TYPES),
        "generic": ~several & col("ending").is_in([*TYPES, "direction"]),
        "shortened": col("rank") == SHORTENED,
        "titled": titled,
        "titled_inside": titled & ~word("opens_sentence", first) & ~word("shouted", last),
        "checkin": word("gap", opening) == "@",
        "at": (cue == "at").fill_null(False),
        "in": (cue == "in").fill_null(False),
        "to": (cue == "to").fill_null(False),
        "number": (cue == "number").fill_null(False),
        "joins_before": joins_before & (word("role", first - 1) != "direction"),
        "joins_after": joins_after & ~typed_after,
        "typed_after": typed_after,
        "splits": splits_word & ~word("hashtag", first),
        "tagpart": splits_word & word("hashtag", first),
        "hashtag": word("hashtag", first),
        "respaced": count(content & ~words["glued"]) > col("content"),
        "district": col("district"),
        "possessive": word("glued", last + 1) & (word("key", last + 1) == "s"),
    }


W = dict(
    rarest=1,
    more_rarity=0.4,
    several=0.5,
    many=1,
    typed=2.5,
    generic=-3,
    shortened=-1.5,
    titled=0.5,
    titled_inside=0.7,
    checkin=4,
    at=2.5,
    **{"in": 1.7},
    to=0.7,
    number=0.5,
    joins_before=-1.5,
    joins_after=-1.5,
    typed_after=1,
    splits=-5,
    tagpart=-1,
    hashtag=0,
    respaced=-3,
    district=1,
    possessive=-1,
    linked=1.5,
)
