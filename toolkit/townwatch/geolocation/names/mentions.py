"""From texts to their place names, each with its outcome."""

import polars as pl
from polars import col

from townwatch.geolocation.names import candidates
from townwatch.geolocation.names.context import settle
from townwatch.geolocation.names.evidence import is_place
from townwatch.geolocation.names.gazetteer import CORRECTED, SHORTENED, Gazetteer
from townwatch.geolocation.names.lexicon import RARE, UNCOMMON
from townwatch.geolocation.names.spans import apart, ends, is_linked, outermost, with_outcome, words_since_previous
from townwatch.geolocation.names.vocabulary import TYPES
from townwatch.geolocation.names.words import cut

IS_PLACE = col("outcome") != "ordinary_phrase"
WHOLE_WORDS = col("lead").is_null()


def find_mentions(gazetteer: Gazetteer, texts: pl.Series) -> pl.DataFrame:
    """A row per mention: `text` (a position in `texts`), `outcome`, `area_id`, `name`, `start_char` and `end_char`."""
    words = cut(texts.to_list(), gazetteer.lexicon)
    first, last = ends(words)
    known = _in_gazetteer(texts, words, gazetteer)
    spans = outermost(pl.concat([known, _not_in_gazetteer(words, known)], how="diagonal"))
    spans = apart(spans, worth=IS_PLACE * len(words) + col("last") - col("first"))
    spans = _widened(spans, words).with_columns(text=first["text"], linked=is_linked(words))
    spans = _with_crossings_joined(settle(spans, words, gazetteer), words)
    start, end = first["start"] + col("lead").fill_null(0), last["end"] - col("trail").fill_null(0)
    written = pl.lit(texts).gather(col("text")).str.slice(start, end - start)
    return spans.select("text", "outcome", "area_id", name=pl.coalesce("name", written), start_char=start, end_char=end)


def _in_gazetteer(texts: pl.Series, words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """Part of a name, or part of a hashtag, that reads as an ordinary phrase is no mention at all."""
    found = [candidates.known_names(words, gazetteer), candidates.names_within_hashtags(texts, words, gazetteer)]
    spans = pl.concat(found, how="diagonal")
    # Most everyday words are short for some street. Leaving them out here only saves time.
    is_everyday = gazetteer.names.select((col("rank") >= SHORTENED) & (col("rarest") < UNCOMMON)).to_series()
    spans = outermost(spans.filter(words["capital"].gather(spans["first"]) | ~is_everyday.gather(spans["entry"])))
    spans = spans.hstack(gazetteer.names[spans["entry"]])
    spans = with_outcome(spans, ~is_place(spans, words), "ordinary_phrase")
    return spans.filter(IS_PLACE | ((col("rank") < SHORTENED) & WHOLE_WORDS))


def _not_in_gazetteer(words: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """An unknown name gives way to a known one that ends it, and unless it is a street, to one that starts it."""
    _, last = ends(words)
    enders = known.filter(IS_PLACE | (col("rank") == CORRECTED))
    starters = enders.filter((col("content") > 1) | (~col("district") & (col("rarest") >= RARE)))
    is_ended, is_started = col("last").is_in(_words_of(enders)), col("first").is_in(_words_of(starters))
    unknown = pl.concat([candidates.unknown_names(words), candidates.numbered_routes(words)])
    return unknown.remove(is_ended | (is_started & ~last.has_role("street"))).with_columns(
        outcome=pl.lit("no_coordinates")
    )


def _words_of(spans: pl.DataFrame) -> pl.Series:
    positions = spans.select(word=pl.int_ranges("first", col("last") + 1, dtype=pl.Int32))
    return positions.explode("word")["word"].implode()


def _widened(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Takes in the rest of "12 North Elm Street westbound", where the name is "Elm" or "Elm Street"."""
    first, last = ends(words)
    after, grows = last + 1, IS_PLACE & WHOLE_WORDS
    may_be_street = last.has_role("street", "number") | (col("rank") == SHORTENED).fill_null(False)
    spans = spans.with_columns(is_street=grows & may_be_street)
    room_after = grows & (words_since_previous().shift(-1) > 0).fill_null(True) & ~after["pause"]
    is_side = col("is_street") & after.has_role("direction") & after["capital"]
    for belongs in (after.has_role(*TYPES), is_side, after.has_role("heading")):
        spans = spans.with_columns(col("last") + (room_after & belongs))
    room_before = grows & (words_since_previous() > 0)
    for belongs in (first.follows("direction"), first.follows("number") & col("is_street")):
        spans = spans.with_columns(col("first") - (room_before & belongs))
    return spans


def _with_crossings_joined(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Two linked streets that share their area, or both lack coordinates, are one mention."""
    first, _ = ends(words)
    where = pl.when(col("outcome") == "no_coordinates").then(pl.lit("")).otherwise("area_id")
    is_listed = (first["mark"] == ",") | first.follows("in")
    crosses = col("linked") & ~is_listed & col("is_street") & col("is_street").shift() & (where == where.shift())
    spans = spans.with_columns(crosses=crosses.fill_null(False))
    goes_on = col("crosses").shift(-1, fill_value=False)
    return spans.with_columns(last=pl.when(~goes_on).then("last").backward_fill()).remove("crosses")
