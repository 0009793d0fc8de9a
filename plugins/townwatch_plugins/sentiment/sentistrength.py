"""SentiStrength's word lists: Thelwall, Buckley and Paltoglou, Sentiment Strength Detection for the Social Web."""

import logging
import re
from math import copysign
from pathlib import Path

from townwatch.errors import listed
from townwatch.lexicons import Content, Lexicon
from townwatch_plugins.sentiment.engine import LexiconTool, Rule, lexicon_content, phrase
from townwatch_plugins.sentiment.files import Folder, Rows

log = logging.getLogger(__name__)

NEGATED = ("negations", -2)
STRONGEST = 4


def read(path: Path) -> Content:
    """Strengths of 1 and -1 are neutral in SentiStrength, so values are counted from there."""
    folder, entries = Folder(path, "latin-1"), {}
    words = folder.rows("EmotionLookupTable.txt", "SentimentLookupTable.txt", required=True)
    for term, strength in _strengths(words + folder.rows("IdiomLookupTable.txt")).items():
        value = copysign(max(abs(strength) - 1, 0), strength)
        # Negation turns a positive word into a weaker negative, and a negative word neutral.
        entries[term] = Rule([NEGATED], [value, -value / 2 if value > 0 else 0])
    for emoticon, strength in _strengths(folder.rows("EmoticonLookupTable.txt")).items():
        entries[emoticon] = Rule([], [strength])
    return lexicon_content(
        entries,
        {"negations": folder.terms("NegatingWordList.txt")},
        boosters=_strengths(folder.rows("BoosterWordList.txt")),
        slang={phrase(short): phrase(full) for short, full, _ in folder.rows("SlangLookupTable.txt") if full},
        strongest=STRONGEST,
    )


def _strengths(rows: Rows) -> dict[str, int]:
    found = [(term, re.fullmatch(r"[+-]?[0-5]", strength)) for term, strength, _ in rows]
    if unread := [term for term, strength in found if not strength]:
        log.warning("Left out %s: a term needs a tab and then a strength from -5 to 5.", listed(unread, 5))
    return {phrase(term): int(strength[0]) for term, strength in found if strength}


LEXICON = Lexicon(
    read,
    layout="SentiStrength's data folder, which holds EmotionLookupTable.txt",
    source="http://sentistrength.wlv.ac.uk/",
    terms="its licence forbids passing its files on, so do not share a workspace that holds them",
)
TOOL = LexiconTool("sentistrength")
