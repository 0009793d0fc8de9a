"""From texts to their place names, each with its outcome."""

import polars as pl
from polars import col

from townwatch.geolocation.names.candidates import (
    RARE,
    known_names,
    names_within_hashtags,
    numbered_routes,
    unknown_names,
)
from townwatch.geolocation.names.context import settle
from townwatch.geolocation.names.evidence import is_place
from townwatch.geolocation.names.gazetteer import CORRECTED, SHORTENED, Gazetteer
from townwatch.geolocation.names.spans import apart, ends, is_linked, outermost, words_since_previous
from townwatch.geolocation.names.vocabulary import TYPES
from townwatch.geolocation.names.words import cut

IS_PLACE = col("outcome") != "ordinary_phrase"


def find_mentions(gazetteer: Gazetteer, texts: pl.Series) -> pl.DataFrame:
    """A row per mention: `text` (a position in `texts`), `start_char`, `end_char`, `name`, `outcome` and `area_id`."""
    words = cut(texts, gazetteer.rarity)
    first, last = ends(words)
    known = _judged(words, gazetteer)
    spans = outermost(pl.concat([known, _not_in_gazetteer(words, known)], how="diagonal"))
    spans = apart(spans, worth=IS_PLACE * len(words) + col("last") - col("first"))
    spans = _widened(spans, words).with_columns(text=first["text"], linked=is_linked(words))
    spans = _with_crossings_joined(settle(_without_qualifiers(spans, words), gazetteer), words)
    written = pl.lit(texts).gather(col("text")).str.slice(first["start"], last["end"] - first["start"])
    return spans.select(
        "text",
        "outcome",
        "area_id",
        name=pl.coalesce("name", written),
        start_char=first["start"] + col("lead").fill_null(0),
        end_char=last["end"] - col("trail").fill_null(0),
    )


def _with_outcome(spans: pl.DataFrame, where: pl.Expr | pl.Series, outcome: str) -> pl.DataFrame:
    return spans.with_columns(
        outcome=pl.when(where).then(pl.lit(outcome)).otherwise("outcome"),
        area_id=pl.when(where).then(None).otherwise("area_id"),
    )


def _judged(words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The gazetteer's names. A shortened name that reads as an ordinary phrase is no mention at all."""
    spans = outermost(
        pl.concat([known_names(words, gazetteer), names_within_hashtags(words, gazetteer)], how="diagonal")
    )
    spans = spans.hstack(gazetteer.names[spans["entry"]])
    spans = _with_outcome(spans, ~is_place(spans, words), "ordinary_phrase")
    return spans.filter(IS_PLACE | ((col("rank") != SHORTENED) & col("lead").is_null())).select(
        "first",
        "last",
        "lead",
        "trail",
        "rarest",
        "entry",
        "name",
        "rank",
        "content",
        "district",
        "large",
        "outcome",
        "area_id",
    )


def _not_in_gazetteer(words: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Unknown names give way to the known ones in them, but not to a lone word or to the start of a street's name."""
    _, last = ends(words)

    def among(spans: pl.DataFrame) -> pl.Series:
        return (
            spans.select(word=pl.int_ranges("first", col("last") + 1, dtype=pl.Int32)).explode("word")["word"].implode()
        )

    found = known.filter(IS_PLACE | (col("rank") == CORRECTED))
    distinct = found.filter((col("content") > 1) | (~col("district") & (col("rarest") >= RARE)))
    gives_way = col("last").is_in(among(found)) | (col("first").is_in(among(distinct)) & ~last.has_role("street"))
    unknown = pl.concat([unknown_names(words), numbered_routes(words)])
    return unknown.filter(~gives_way).with_columns(outcome=pl.lit("no_coordinates"))


def _widened(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Takes in the rest of "12 North Elm Street westbound", where the name is "Elm" or "Elm Street"."""
    first, last = ends(words)
    after = last + 1
    is_street = last.has_role("street", "number") | (col("rank") == SHORTENED).fill_null(False)
    spans = spans.with_columns(is_street=is_street & IS_PLACE)
    room_after = IS_PLACE & (words_since_previous().shift(-1) > 0).fill_null(True) & ~after["pause"]
    for belongs in (
        after.has_role(*TYPES),
        col("is_street") & after.has_role("direction") & after["capital"],
        after.has_role("heading"),
    ):
        spans = spans.with_columns(col("last") + (room_after & belongs))
    room_before = IS_PLACE & (words_since_previous() > 0)
    for belongs in (first.follows("direction"), first.follows("number") & col("is_street")):
        spans = spans.with_columns(col("first") - (room_before & belongs))
    return spans


def _without_qualifiers(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Two names that describe one place, yet lie in different areas, do not count for both."""
    first, _ = ends(words)
    disagree = (col("text") == col("text").shift()) & (col("area_id") != col("area_id").shift())
    between, link = words_since_previous(), (first - 1)["key"]
    # "Elm Cafe in Larkmead": the district says only roughly where the cafe is.
    roughly = ((link == "in") & (between <= 2)) | (
        (between == 0) & first["gap"].is_in([",", "-", "("]) & col("district")
    )
    spans = _with_outcome(spans, disagree & roughly, "too_large")
    # "Elm Cafe at Larkmead Station": this is a branch that the gazetteer lacks.
    hosts = ((link == "at") & (between == 1)) | ((between == 0) & (first["gap"] == "") & ~first["pause"])
    return _with_outcome(spans, (disagree & hosts).shift(-1), "ambiguous")


def _with_crossings_joined(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Two linked streets that share their area, or both lack coordinates, are one mention."""
    first, _ = ends(words)
    alike = (col("area_id") == col("area_id").shift()).fill_null(False) | (
        (col("outcome") == "no_coordinates") & (col("outcome").shift() == "no_coordinates")
    )
    crosses = (
        col("linked")
        & (first["gap"] != ",")
        & ((first - 1)["key"] != "in")
        & col("is_street")
        & col("is_street").shift()
        & alike
    )
    spans = spans.with_columns(crosses=crosses.fill_null(False))
    goes_on = col("crosses").shift(-1).fill_null(False)
    return spans.with_columns(last=pl.when(~goes_on).then("last").backward_fill()).filter(~col("crosses"))
