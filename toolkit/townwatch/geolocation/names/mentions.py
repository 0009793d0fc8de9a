"""From texts to their place names, each with its outcome."""

import polars as pl
from polars import col

from townwatch.geolocation.names import evidence
from townwatch.geolocation.names.candidates import known_names, outermost, unknown_names
from townwatch.geolocation.names.context import settle
from townwatch.geolocation.names.gazetteer import CORRECTED, SHORTENED, Gazetteer
from townwatch.geolocation.names.vocabulary import TYPES
from townwatch.geolocation.names.words import cut


def find_mentions(gazetteer: Gazetteer, texts: pl.Series, debug=False) -> pl.DataFrame:
    """A row per mention: `text` (a position in `texts`), `start_char`, `end_char`, `name`, `outcome` and `area_id`."""
    words = cut(texts, gazetteer.rarity)
    known = outermost(known_names(words, gazetteer))
    known = known.hstack(gazetteer.names[known["entry"]].drop("entry"))
    known = known.with_columns(**{"f_" + k: v.cast(pl.Float32) for k, v in evidence.clues(known, words).items()})
    score = sum(col("f_" + k) * v for k, v in evidence.W.items() if k != "linked")
    known = known.with_columns(score=score, linked=_linked(known, words))
    strong = col("score") >= evidence.ENOUGH - evidence.W["linked"]
    known = known.with_columns(
        f_linked=((col("linked") & strong.shift()) | (col("linked") & strong).shift(-1)).fill_null(False)
    )
    known = known.with_columns(score=col("score") + col("f_linked") * evidence.W["linked"])
    is_place = (col("score") >= evidence.ENOUGH) | (col("rank") == CORRECTED)
    known = known.with_columns(
        outcome=pl.when(is_place).then("outcome").otherwise(pl.lit("ordinary_phrase")),
        area_id=pl.when(is_place).then("area_id"),
    )
    if debug:
        return known.with_columns(
            text=words["text"].gather(known["first"]),
            start_char=words["start"].gather(known["first"]),
            end_char=words["end"].gather(known["last"]),
        )
    known = known.filter(is_place | (col("rank") != SHORTENED))
    taken = known.filter(is_place, col("content") > 1)
    unknown = unknown_names(words).join(taken, on="last", how="anti")
    unknown = unknown.filter(
        (words["role"].gather(unknown["last"]) != "site") | ~(col("last") - 1).is_in(taken["last"].implode())
    )
    unknown = unknown.with_columns(outcome=pl.lit("no_coordinates"))
    spans = outermost(pl.concat([known, unknown], how="diagonal"))
    spans = _without_overlaps(spans)
    spans = spans.with_columns(text=words["text"].gather(spans["first"]), linked=_linked(spans, words))
    spans = _widened(spans, words)
    spans = _without_qualifiers(spans, words)
    spans = settle(spans, gazetteer)
    spans = spans.with_columns(
        start_char=words["start"].gather(spans["first"]), end_char=words["end"].gather(spans["last"])
    )
    written = pl.lit(texts).gather(col("text")).str.slice("start_char", col("end_char") - col("start_char"))
    return spans.select(
        "text", "start_char", "end_char", pl.coalesce("name", written.str.to_titlecase()), "outcome", "area_id"
    )


def _without_overlaps(spans: pl.DataFrame) -> pl.DataFrame:
    size = (col("last") - col("first")) + 100 * (col("outcome") != "ordinary_phrase")
    loses_to_next = (col("last") >= col("first").shift(-1)) & (size < size.shift(-1))
    spans = spans.filter(~loses_to_next.fill_null(False))
    return spans.filter((col("first") > col("last").cum_max().shift()).fill_null(True))


def _linked(spans: pl.DataFrame, words: pl.DataFrame) -> pl.Series:
    first = spans["first"].cast(pl.Int64)
    between = first - spans["last"].shift() - 1
    before = words.select("role")[first - 1]["role"]
    joined = ((between == 0) & words["gap"].gather(first).is_in([",", "/", "@", "-"])) | (
        (between == 1) & before.is_in(["and", "at", "in"])
    )
    return joined.fill_null(False)


def _widened(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Takes in the "12 North" of "12 North Elm Street", and the "Station" of "Larkmead Station"."""
    named = col("outcome") != "ordinary_phrase"
    for roles in (TYPES, ["heading"]):
        after = words.select("role", "pause", "capital")[spans["last"] + 1]
        free = (col("last") + 1 < col("first").shift(-1)).fill_null(True)
        spans = spans.with_columns(last=col("last") + (named & free & after["role"].is_in(roles) & ~after["pause"]))
    is_street = words["role"].gather(spans["last"]).is_in(["street", "heading"]) | (
        spans["rank"] == SHORTENED
    ).fill_null(False)
    for role, allowed in (("direction", True), ("number", is_street)):
        before = words["role"].gather(spans["first"].cast(pl.Int64) - 1)
        free = (col("first") > col("last").shift() + 1).fill_null(True)
        spans = spans.with_columns(
            first=col("first") - (named & free & allowed & (before == role) & ~words["pause"].gather(spans["first"]))
        )
    return spans


def _without_qualifiers(spans: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """In "Elm Cafe in Larkmead", the district only says roughly where the cafe is."""
    after_in = words["key"].gather(spans["first"].cast(pl.Int64) - 1) == "in"
    after_comma = words["gap"].gather(spans["first"]) == ","
    qualifies = (
        col("linked") & (after_in | (after_comma & col("district"))) & (col("area_id") != col("area_id").shift())
    )
    return spans.with_columns(
        outcome=pl.when(qualifies).then(pl.lit("too_large")).otherwise("outcome"),
        area_id=pl.when(qualifies).then(None).otherwise("area_id"),
        large=col("large") | qualifies.fill_null(False),
    )
