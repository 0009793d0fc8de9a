"""Tells a place from an ordinary phrase, by adding up points for and against."""

import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import CORRECTED, SHORTENED
from townwatch.geolocation.names.lexicon import RAREST
from townwatch.geolocation.names.spans import count_within, ends, is_linked, words_since_previous
from townwatch.geolocation.names.vocabulary import TYPES

ENOUGH = 5
BESIDE_A_PLACE = 1.5
LETTERS_BEYOND_CHANCE = 6

Clues = dict[str, tuple[float, pl.Expr]]
"""What each clue is worth, and whether or how far it holds."""


def is_place(spans: pl.DataFrame, words: pl.DataFrame) -> pl.Series:
    """Judges spans that are in order, and have the columns of the gazetteer's names."""
    clues = _in_the_name() | _in_its_writing(words) | _around_it(words)
    points = pl.sum_horizontal(worth * clue.cast(pl.Float32) for worth, clue in clues.values())
    judged = spans.select("rank", points=points, linked=is_linked(words))
    likely = col("points") >= ENOUGH - BESIDE_A_PLACE
    beside = ((col("linked") & likely.shift()) | (col("linked") & likely).shift(-1)).fill_null(False)
    return judged.select((col("points") >= ENOUGH) | (likely & beside) | (col("rank") == CORRECTED)).to_series()


def _in_the_name() -> Clues:
    several, shortened = col("content") > 1, col("rank") >= SHORTENED
    return {
        "its rarest word": (1, col("rarest")),
        "its other words": (0.25, (col("rarity") - col("rarest")).clip(0, 3)),
        "is in no dictionary": (1, (col("rarest") == RAREST) & (col("letters") >= LETTERS_BEYOND_CHANCE)),
        "has two words or more": (0.8, several),
        "has three or more": (1.5, col("content") > 2),
        "ends like a place": (2.5, several & col("ending").is_in(TYPES)),
        "is only a type or a direction": (-2, ~several & col("ending").is_in([*TYPES, "direction"])),
        "is a district": (1, col("district")),
        "is shortened": (-1.5, shortened),
    }


def _in_its_writing(words: pl.DataFrame) -> Clues:
    first, last = ends(words)
    after = last + 1
    titled = count_within(words["content"] & ~words["capital"]) == 0
    possessive = after["possessive"]
    cuts_a_word = first["glued"] | (after["glued"] & ~possessive)
    # "Drinks" is not Dr. Inks, and "for a" is not Fora.
    run_together = (col("first") == col("last")) & (col("content") > 1) & (first["rarity"] < col("rarest") - 0.5)
    pulled_apart = count_within(~words["glued"] & (words["role"] != "the")) > col("words")
    return {
        "has capitals": (0.5, titled),
        "has capitals that grammar does not ask for": (0.7, titled & ~first["opens_sentence"] & ~last["shouted"]),
        "is other words, spaced otherwise": (-4, run_together | (pulled_apart & (first["rarity"] < 2))),
        "is possessive": (-1, possessive),
        "is part of a word": (-5, cuts_a_word & ~first["hashtag"]),
        "is part of a hashtag": (-1, cuts_a_word & first["hashtag"]),
    }


def _around_it(words: pl.DataFrame) -> Clues:
    first, last = ends(words)
    before, after, opening = first - 1, last + 1, first - first.follows("the", "number")
    checks_in = opening["mark"] == "@"
    in_a_check_in = words.select(
        pl.when(col("pause") | (col("mark") == "@")).then(col("mark") == "@").forward_fill()
    ).to_series()
    checks_in_ahead = (
        pl.when(checks_in & col("area_id").is_not_null()).then(first["text"]).backward_fill() == first["text"]
    )
    runs_on = ~after["pause"] & (after["mark"] != "#")
    town_next = (col("large") & (words_since_previous() == 0) & (first["mark"] != "#")).shift(-1).fill_null(False)
    may_be_street = (col("rank") == SHORTENED) | (col("ending") == "street")
    second_street = (
        (may_be_street & opening.follows("at", "near", "on")).shift()
        & may_be_street
        & (words_since_previous() == 1)
        & first.follows("and")
        & (first["capital"] | first["capital"].shift())
    )
    return {
        "is one street of a crossing": (3.5, second_street | second_street.shift(-1)),
        "after @": (4, checks_in),
        "after at or near": (2.5, opening.follows("at", "near") | first.has_role("link")),
        "after in or on": (1.7, opening.follows("in", "on")),
        "after to or from": (0.7, opening.follows("to")),
        "after a number": (1, first.follows("number")),
        "after a capital": (
            -1,
            first.follows("other") & before["capital"] & ~before["opens_sentence"] & (first["mark"] != "#"),
        ),
        "before a capital": (-1.5, runs_on & after.has_role("other") & after["capital"] & ~town_next),
        "before a type": (1, runs_on & after.has_role(*TYPES, "heading")),
        "before a town": (0.5, town_next),
        "before a check-in": (-3, checks_in_ahead & ~checks_in),
        "later in a check-in": (
            1.5,
            pl.lit(in_a_check_in).gather(first.position) & ~checks_in & (col("rank") < SHORTENED),
        ),
    }
