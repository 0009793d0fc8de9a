"""Cuts texts into words that know their place in the text. Posts and names go through the same cut."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from polars import col

from townwatch.geolocation.names.characters import (
    APOSTROPHE,
    DIGIT,
    DOT,
    HYPHEN,
    IN_WORD,
    JOINER,
    LINK,
    LOWER,
    PAUSE,
    SPACE,
    STOP,
    UPPER,
    Characters,
    parts,
)
from townwatch.geolocation.names.keys import Keys
from townwatch.geolocation.names.lexicon import RAREST, ROLE, lexicon
from townwatch.geolocation.names.vocabulary import FUNCTION_WORDS

MARKS = {ord(mark): mark.strip() for mark in " @#,/-("}
MARK = pl.Enum([*MARKS.values(), "other"])

# Each starts with one fixed character, which is several times as quick to search for.
LINKS = [re.compile(r":(?=//)\S+"), re.compile(r"\.(?<=www\.)\S+"), re.compile(r"@\w+")]
END = "\n@_\n"
"""A handle that closes each text, so that every word has neighbours and no name runs into the next text."""
LONGEST_ABBREVIATION = 4
AFTER_A_PAUSE = np.uint64(1 << 40)


def cut(texts: Sequence[str], known: pl.DataFrame) -> pl.DataFrame:
    """A row per word, described with the help of a `lexicon`. "HydePark" and "Hyde's" are two `glued` words each.

    `mark` is the punctuation just before a word, and `pause` says whether a name would not run through it.
    """
    words = pl.concat((pl.DataFrame(_split(texts[part], part.start)) for part in parts(texts)), rechunk=True)
    words = words.join(known, on="written", how="left", maintain_order="left")
    inside, gap = col("inside"), col("gap")
    opens_text = (col("text") != col("text").shift()).fill_null(True)
    is_link = inside & LINK > 0
    possessive = (gap == APOSTROPHE) & (col("key") != col("written")).fill_null(False)  # its s is not South
    full_stop = (gap & DOT > 0) & ((col("end") - col("start")).shift() > LONGEST_ABBREVIATION)
    role = pl.coalesce(
        *(
            pl.when(holds).then(pl.lit(name, ROLE))
            for name, holds in {"link": is_link, "number": inside == DIGIT, "filler": possessive}.items()
        ),
        "role",
        pl.lit("other", ROLE),
    )
    described = words.lazy().select(
        *("text", "start", "end", "written", "letters"),
        mark=col("mark").replace_strict(MARKS, default="other", return_dtype=MARK),
        key=pl.when(~possessive).then("key").fill_null(col("written")),
        size=pl.when(~possessive).then("size").fill_null(col("letters")),
        role=role,
        rarity=col("rarity").fill_null(RAREST),
        capital=inside & (UPPER | DIGIT | LINK) == UPPER,
        shouted=(inside == UPPER) & (col("letters") > 1),
        glued=(gap | JOINER | APOSTROPHE == JOINER | APOSTROPHE) & ~is_link,
        possessive=possessive,
        pause=opens_text | full_stop | (gap & PAUSE > 0) | (gap & (HYPHEN | SPACE) == HYPHEN | SPACE),
        opens_sentence=opens_text | full_stop | (gap & STOP > 0) | is_link.shift(),
    )
    is_at = ((col("role").shift() == "at") & ~col("pause")) | (col("mark") == "@")
    return described.with_columns(
        content=~col("role").is_in([*FUNCTION_WORDS, "number", "link"]),
        hashtag=pl.when(~col("glued") | col("pause")).then(col("mark") == "#").forward_fill(),
        # A handle names an account, unless the author is "at" it.
        visited=(col("role") == "link") & (is_at | ((col("role") == "the") & is_at).shift()),
    ).collect()


def _split(texts: Sequence[str], first_text: int) -> dict[str, NDArray[Any]]:
    """The words, with the kinds of character `inside` each and in the `gap` before it."""
    characters = Characters([text.replace("&amp;", "&    ") for text in texts], END)
    kinds = characters.kinds
    kinds[_within_links(characters.text)] = LOWER | LINK
    letters = (kinds & IN_WORD).astype(np.uint8)
    before, here = letters[:-1], letters[1:]
    goes_on = (
        (before == here) | ((before == UPPER) & (here == LOWER)) | ((before == DIGIT) & (here & (UPPER | LOWER) > 0))
    )
    edges = np.flatnonzero(np.r_[len(kinds) > 0, ~goes_on])

    stretches = np.bitwise_or.reduceat(kinds, edges)
    words = np.flatnonzero(stretches & IN_WORD > 0)
    starts, ends, gaps = edges[words], edges[words + 1], stretches[words - 1]
    text = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(starts, characters.starts), append=len(starts)))
    keys = characters.keys.between(starts, ends)
    mark = starts - 1 - (characters.codes[starts - 1] == ord(" "))
    return {
        "text": (first_text + text).astype(np.int32),
        "start": (starts - characters.starts[text]).astype(np.int32),
        "end": (ends - characters.starts[text]).astype(np.int32),
        "written": keys.values,
        "letters": keys.sizes.astype(np.int32),
        "inside": stretches[words],
        "gap": gaps * (gaps & IN_WORD == 0),
        "mark": np.where(letters[mark], ord(" "), characters.codes[mark]).astype(np.int32),
    }


def _within_links(text: str) -> NDArray[np.int64]:
    spans = chain.from_iterable(map(re.Match.span, chain.from_iterable(link.finditer(text) for link in LINKS)))
    starts, ends = np.fromiter(spans, np.int64).reshape(-1, 2).T
    lengths = ends - starts
    return np.repeat(ends - lengths.cumsum(), lengths) + np.arange(lengths.sum())


def keys_in(words: pl.DataFrame, *, marked: bool = False) -> Keys:
    """Each word's key. If `marked`, it differs after a pause, and so fits only a name with that pause."""
    values = words["key"].to_numpy()
    return Keys(values + AFTER_A_PAUSE * words["pause"].to_numpy() if marked else values, words["size"].to_numpy())


def keys_of(names: Sequence[str]) -> pl.Series:
    """What the spellings of each name have in common."""
    words = cut(names, lexicon())
    edges = np.searchsorted(words["text"].to_numpy(), np.arange(len(names) + 1))
    return pl.Series(keys_in(words).chain().between(edges[:-1], edges[1:]).values)
