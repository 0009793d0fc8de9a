"""From texts to their place names, each with its outcome."""

import polars as pl
from polars import col

from townwatch.geolocation.names.candidates import known_names, unknown_names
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
        "text", "outcome", "area_id", name=pl.coalesce("name", written), start_char=first["start"], end_char=last["end"]
    )


def _with_outcome(spans: pl.DataFrame, where: pl.Expr | pl.Series, outcome: str) -> pl.DataFrame:
    return spans.with_columns(
        outcome=pl.when(where).then(pl.lit(outcome)).otherwise("outcome"),
        area_id=pl.when(where).then(None).otherwise("area_id"),
    )


def _judged(words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The gazetteer's names. A shortened name that reads as an ordinary phrase is no mention at all."""
    spans = outermost(known_names(words, gazetteer))
    spans = spans.hstack(gazetteer.names[spans["entry"]])
    spans = _with_outcome(spans, ~is_place(spans, words), "ordinary_phrase")
    return spans.filter(IS_PLACE | (col("rank") != SHORTENED)).select(
        "first", "last", "entry", "name", "rank", "content", "district", "large", "outcome", "area_id"
    )


def _not_in_gazetteer(words: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Unknown names give way to the known ones in them, but not to a lone word or to the start of a street's name."""
    _, last = ends(words)
    sure = known.filter((IS_PLACE & (col("content") > 1)) | (col("rank") == CORRECTED))
    covered = (
        sure.select(word=pl.int_ranges("first", col("last") + 1, dtype=pl.Int32)).explode("word")["word"].implode()
    )
    gives_way = col("last").is_in(covered) | (col("first").is_in(covered) & ~last.has_role("street"))
    return unknown_names(words).filter(~gives_way).with_columns(outcome=pl.lit("no_coordinates"))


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
    """In "Elm Cafe in Larkmead", the district only says roughly where the cafe is."""
    first, _ = ends(words)
    after_in = (first - 1)["key"] == "in"
    qualifies = col("linked") & (after_in | ((first["gap"] == ",") & col("district")))
    return _with_outcome(spans, qualifies & (col("area_id") != col("area_id").shift()), "too_large")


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
