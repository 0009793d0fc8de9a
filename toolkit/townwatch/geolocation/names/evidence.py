"""Tells a place from an ordinary phrase, by adding up points for and against."""

import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import CORRECTED, SHORTENED
from townwatch.geolocation.names.spans import count_within, ends, is_linked
from townwatch.geolocation.names.vocabulary import TYPES

ENOUGH = 5
BESIDE_A_PLACE = 1.5


def is_place(spans: pl.DataFrame, words: pl.DataFrame) -> pl.Series:
    """Judges spans that are in order, and have the columns of the gazetteer's names."""
    clues = _clues(words)
    points = spans.select(pl.sum_horizontal(clue * worth for worth, clue in clues.values())).to_series()
    likely, linked = pl.lit(points) >= ENOUGH - BESIDE_A_PLACE, spans.select(is_linked(words)).to_series()
    beside = ((linked & likely.shift()) | (linked & likely).shift(-1)).fill_null(False)
    return spans.select((pl.lit(points) >= ENOUGH) | (likely & beside) | (col("rank") == CORRECTED)).to_series()


def _clues(words: pl.DataFrame) -> dict[str, tuple[float, pl.Expr]]:
    first, last = ends(words)
    before, after = first - 1, last + 1
    opening = first - first.follows("the")
    several = col("content") > 1
    titled = count_within(words["content"] & ~words["capital"]) == 0
    checks_in = opening["gap"] == "@"
    is_last_check_in = (
        words.select(pl.when(col("gap") == "@").then("text").backward_fill() == col("text"))
        .to_series()
        .fill_null(False)
    )
    runs_on = ~after["pause"] & (after["gap"] != "#")
    typed_after = runs_on & after.has_role(*TYPES, "heading")
    possessive = after["glued"] & (after["key"] == "s")
    cuts_a_word = first["glued"] | (after["glued"] & ~possessive)
    one_word = col("first") == col("last")
    return {
        "rarity": (1, pl.when(one_word).then(pl.min_horizontal("rarest", first["rarity"])).otherwise("rarest")),
        "rarity of the other words": (
            0.4,
            (col("rarity") - col("rarest")).clip(0, 3) * ~(one_word & (first["rarity"] < 3)),
        ),
        "two words or more": (0.5, several & ~(one_word & (first["rarity"] < 3))),
        "three words or more": (1, col("content") > 2),
        "ends like a place": (2.5, several & col("ending").is_in(TYPES)),
        "is only a type or a direction": (-3, ~several & col("ending").is_in([*TYPES, "direction"])),
        "has many namesakes": (1, col("district")),
        "is shortened": (-1.5, col("rank") == SHORTENED),
        "is spaced otherwise": (-3, count_within(~words["glued"] & (words["end"] - words["start"] > 1)) > col("words")),
        "has capitals": (0.5, titled),
        "has capitals that grammar does not ask for": (0.7, titled & ~first["opens_sentence"] & ~last["shouted"]),
        "after @": (4, checks_in),
        "after at or near": (2.5, opening.follows("at")),
        "after in or on": (1.7, opening.follows("in")),
        "after to or from": (0.7, opening.follows("to")),
        "after a number": (0.5, first.follows("number")),
        "before a check-in": (-2, pl.lit(is_last_check_in).gather(col("last") + 1) & ~checks_in),
        "before a type": (1, typed_after),
        "is possessive": (-1, possessive),
        "ends a longer name": (
            -1.5,
            first.follows("other") & before["capital"] & ~before["opens_sentence"] & (first["gap"] != "#"),
        ),
        "starts a longer name": (-1.5, runs_on & after.has_role("other") & after["capital"]),
        "is part of a word": (-5, cuts_a_word & ~first["hashtag"]),
        "is part of a hashtag": (-1, cuts_a_word & first["hashtag"]),
        "hashtag": (0, first["hashtag"]),
        "shouted": (0, last["shouted"]),
        "opens text": (0, before["text"] != first["text"]),
    }
