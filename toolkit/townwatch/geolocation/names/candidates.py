"""Spans that could be a place: the gazetteer's names, and others that are built or announced like one."""

from itertools import count

import numpy as np
import polars as pl
from polars import col

from townwatch.geolocation.names.characters import Characters
from townwatch.geolocation.names.gazetteer import Gazetteer
from townwatch.geolocation.names.keys import key_of
from townwatch.geolocation.names.lexicon import RARE, RAREST, UNCOMMON
from townwatch.geolocation.names.spans import count_within, ends
from townwatch.geolocation.names.vocabulary import TYPES
from townwatch.geolocation.names.words import keys_in

POSITION = pl.int_range(pl.len(), dtype=pl.Int32)

SHORTEST_NAME_IN_A_HASHTAG, SHORTEST_REST = 6, 2

MOST_WORDS = 5
SHORTEST_RARE_WORD = 4


def known_names(words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The spans of all names in the gazetteer, with their `entry`. They may overlap."""
    first = np.flatnonzero(((words["role"] != "link") | words["visited"]).to_numpy()).astype(np.int32)
    keys, following, found = keys_in(words).at(first), keys_in(words, marked=True), []
    for more in count():
        hits = gazetteer.look_up(keys)
        rows = hits["row"].to_numpy()
        found.append(hits.select("entry", first=first[rows], last=first[rows] + more).drop_nulls())
        rows = rows[hits["continues"].to_numpy() & (first[rows] + more + 1 < len(words))]
        if not len(rows):
            break
        first = first[rows]
        keys = keys.at(rows).then(following.at(first + more + 1))
    return pl.concat(found)


def names_within_hashtags(texts: pl.Series, words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """Names that start or end a hashtag with no capitals to split it by, longest first.

    `lead` and `trail` count the characters before and after the name.
    """
    tags = words.select("text", "start", "end", first=POSITION).filter(
        (words["hashtag"] | words["visited"])
        & (words["rarity"] == RAREST)
        & (words["letters"] > SHORTEST_NAME_IN_A_HASHTAG)
    )
    spellings = texts.gather(tags["text"]).str.slice(tags["start"], tags["end"] - tags["start"])
    characters = Characters(spellings.to_list())
    tag = np.repeat(np.arange(len(tags)), characters.ends - characters.starts)
    start, cut, end = characters.starts[tag], np.arange(len(tag)), characters.ends[tag]
    found = []
    for left, right in ((start, cut), (cut, end)):
        lead, trail = left - start, end - right
        tried = np.flatnonzero((right - left >= SHORTEST_NAME_IN_A_HASHTAG) & (lead + trail >= SHORTEST_REST))
        hits = gazetteer.look_up(characters.keys.between(left[tried], right[tried])).drop_nulls()
        rows = tried[hits["row"].to_numpy()]
        found.append(hits.select("entry", first=tags["first"].gather(tag[rows]), lead=lead[rows], trail=trail[rows]))
    return pl.concat(found).sort(col("lead") + col("trail"), "lead").with_columns(last="first")


def unknown_names(words: pl.DataFrame) -> pl.DataFrame:
    """The likes of "Elm Grove Road", "Larkmead Elementary" and "at the Fennick"."""
    plain = words["role"] == "other"
    rare = words.select(
        plain & (col("rarity") >= RARE) & (col("capital") | (col("letters") >= SHORTEST_RARE_WORD))
    ).to_series()
    is_street = col("role") == "street"
    capitalised = col("capital") & (~col("shouted") | rare) & (col("hashtag") | ~col("glued") | (col("mark") != ""))
    namelike = col("content") & (col("role") != "heading") & (capitalised | (rare & is_street.shift(-1)))
    goes_on = (namelike.shift() & ~col("pause") & (col("mark") != "#")).fill_null(False)
    runs = (
        words.lazy()
        .select(
            first=pl.when(~goes_on).then(POSITION).forward_fill(),
            last=POSITION,
            typed=goes_on & ~col("glued") & col("role").is_in(TYPES) & (col("capital") | (rare.shift() & is_street)),
            closing=namelike & ~(namelike & goes_on).shift(-1),
        )
        .filter(col("typed") | col("closing"), col("last") - col("first") < MOST_WORDS)
        .collect()
    )

    first, _ = ends(words)
    opening = first - first.follows("the")
    is_at = opening.follows("at", "near") | (opening["mark"] == "@")
    has_cue = is_at | opening.follows("in", "on", "to", "and", "number")
    is_uncommon = count_within(plain & (words["rarity"] >= UNCOMMON)) > 0
    return runs.filter((col("typed") & (has_cue | is_uncommon)) | (is_at & (count_within(rare) > 0))).select(
        "first", "last"
    )


def numbered_routes(words: pl.DataFrame) -> pl.DataFrame:
    """The likes of "Highway 6" and "I-10"."""
    first, last = ends(words)
    pairs = words.select(first=POSITION - 1, last=POSITION).filter(words["role"] == "number")
    return pairs.filter(
        (last.follows("route") & first["capital"] & ~first["glued"])
        | (last.follows("street") & (first["key"] == key_of("highway")))
    )
