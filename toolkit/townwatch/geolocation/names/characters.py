"""Texts as arrays of characters: what kind each is, and the plain letters that it stands for."""

import sys
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from townwatch.geolocation.names.keys import Keys, key_of

UPPER, LOWER, DIGIT, AMPERSAND, LINK, JOINER, APOSTROPHE, SPACE, HYPHEN, DOT, PAUSE, STOP = (1 << n for n in range(12))
IN_WORD = UPPER | LOWER | DIGIT | AMPERSAND
PUNCTUATION = {"&": AMPERSAND, "_": JOINER, "'": APOSTROPHE, "’": APOSTROPHE, "-": HYPHEN, ".": DOT}
PUNCTUATION |= dict.fromkeys(" \xa0#+", SPACE) | dict.fromkeys('!?:\n"“…', PAUSE | STOP)
UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
CHARACTERS_AT_ONCE = 100_000

# By code point, and filled in as characters are met.
_kinds = np.zeros(sys.maxunicode + 1, np.uint16)
_values, _sizes = np.zeros(len(_kinds), np.uint64), np.zeros(len(_kinds), np.int64)


class Characters:
    """The texts in a row, with `end` after each. Their keys ignore case, accents, spaces and punctuation."""

    def __init__(self, texts: Sequence[str], end: str = "") -> None:
        self.text = end.join([*texts, ""])
        self.codes = np.frombuffer(self.text.encode("utf-32-le"), np.uint32).astype(np.intp)
        lengths = np.fromiter(map(len, texts), np.int64, len(texts)) + len(end)
        self.starts, self.ends = lengths.cumsum() - lengths, lengths.cumsum()
        while not (kinds := _kinds.take(self.codes)).all():
            for code in np.unique(self.codes[kinds == 0]).tolist():
                letters = _plain(chr(code))
                _values[code], _sizes[code], _kinds[code] = key_of(letters), len(letters), _kind(chr(code))
        self.kinds = kinds
        self.keys = Keys(_values, _sizes).at(self.codes).chain()


def spelled(texts: Sequence[str]) -> Keys:
    """The key of each text as it is written."""
    runs = (Characters(texts[part]) for part in parts(texts))
    return Keys(*map(np.concatenate, zip(*(run.keys.between(run.starts, run.ends) for run in runs))))


def parts(texts: Sequence[str]) -> list[slice]:
    """Runs of texts whose arrays of characters fit in the processor's cache."""
    reach = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum() // CHARACTERS_AT_ONCE
    edges = [0, *(np.flatnonzero(np.diff(reach)) + 1).tolist(), len(texts)]
    return [slice(*pair) for pair in pairwise(edges)]


def _kind(character: str) -> int:
    category = unicodedata.category(character)
    if category[0] in "LM" and character != "\ufe0f":  # which only colours an emoji
        return UPPER if category == "Lu" else LOWER
    return DIGIT if category[0] == "N" else PUNCTUATION.get(character, PAUSE)


def _plain(character: str) -> str:
    if not character.isalnum():
        return "and" if character == "&" else ""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold().translate(UNACCENTED)))
