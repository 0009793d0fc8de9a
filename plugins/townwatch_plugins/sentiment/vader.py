"""Hutto and Gilbert, VADER: A Parsimonious Rule-based Model for Sentiment Analysis of Social Media Text.

The word lists are the vaderSentiment package's. Each distinct word is looked up once, and a kernel applies the rules.
"""

from functools import cache
from string import punctuation

import numpy as np
import polars as pl
from vaderSentiment import vaderSentiment as package

from townwatch.sentiment.tools import releases_gil
from townwatch.text.words import offsets_of, positions, split_words
from townwatch_plugins.sentiment import vader_kernel as kernel
from townwatch_plugins.sentiment.vader_kernel import Floats

IN_CAPITALS = r"^[^\p{Lowercase}\p{Lt}]*\p{Uppercase}[^\p{Lowercase}\p{Lt}]*$"
EXCLAMATIONS = np.arange(5) * 0.292
QUESTIONS = np.array([0, 0, 2 * 0.18, 3 * 0.18, 0.96])
SATURATION = 15


@releases_gil
def vader(texts: list[str]) -> Floats:
    """VADER's compound score."""
    pieces = split_words(texts)
    valences, starts, marks = kernel.read(_rules()[1], _described(pieces.vocabulary), pieces.ids, pieces.offsets)
    counts = np.diff(starts)
    total = np.bincount(np.repeat(np.arange(len(texts)), counts), valences, len(texts)).astype(float)
    # Where valences cancel, the last bit decides the sign, and the package's `sum` makes up for rounding.
    for text in np.flatnonzero((np.abs(total) < 1e-9) & (counts > 2)):
        total[text] = sum(valences[starts[text] : starts[text + 1]].tolist())
    total += np.sign(total) * (EXCLAMATIONS.take(marks[:, 0], mode="clip") + QUESTIONS.take(marks[:, 1], mode="clip"))
    return np.where(counts > 0, np.round(total / np.sqrt(total * total + SATURATION), 4), np.nan)


def _described(pieces: pl.Series) -> kernel.Pieces:
    spelt = pieces.str.replace_many(*_emoji()).str.strip_prefix(" ")
    marks = np.column_stack([spelt.str.count_matches(mark, literal=True) for mark in "!?"]).astype(np.int32)
    parts = spelt.str.split(" ")
    written = parts.explode()
    bare = written.str.strip_chars(punctuation)
    # What is short without its punctuation may be an emoticon.
    words = bare.zip_with(bare.str.len_chars() > 2, written)
    lower = words.str.to_lowercase()
    known = positions(lower, _rules()[0])
    unknown = np.where(lower.str.contains("n't", literal=True), kernel.CONTRACTION, kernel.NOTHING)
    numbers, capitals = np.where(known < 0, unknown, known).astype(np.int32), words.str.contains(IN_CAPITALS)
    return kernel.Pieces(offsets_of(parts.list.len().to_numpy()), numbers, capitals.to_numpy(writable=True), marks)


@cache
def _analyser() -> package.SentimentIntensityAnalyzer:
    return package.SentimentIntensityAnalyzer()


@cache
def _emoji() -> tuple[list[str], list[str]]:
    """The emoji that VADER reads, and the words that it reads them as."""
    names = {emoji: " ".join(["", *name.split()]) for emoji, name in _analyser().emojis.items() if len(emoji) == 1}
    return list(names), list(names.values())


@cache
def _rules() -> tuple[pl.Series, kernel.Rules]:
    """The words that VADER knows, and what it knows about each."""
    lexicon, boosts, negations = _analyser().lexicon, package.BOOSTER_DICT, {"n't", *package.NEGATE}
    phrases = [phrase for phrase in [*package.SPECIAL_CASES, *boosts] if " " in phrase]
    number = {word: n for n, word in enumerate(dict.fromkeys([*kernel.NAMED, *" ".join(phrases).split()]))}
    size = len(number) + 1  # the last row stands for all other words
    idiom, pair_boost = np.full((size, size, size), np.nan), np.zeros((size, size))
    for phrase in phrases:
        cell = tuple(number[word] for word in phrase.split())
        if phrase in boosts:
            pair_boost[cell] = boosts[phrase]
        else:
            idiom[(*cell, kernel.NOTHING)[:3]] = package.SPECIAL_CASES[phrase]
    words = list(dict.fromkeys([*number, *sorted(negations), *boosts, *lexicon]))
    return pl.Series(words), kernel.Rules(
        valence=np.array([lexicon.get(word, np.nan) for word in words]),
        boost=np.array([boosts.get(word, 0.0) for word in words]),
        negates=np.array([word in negations or "n't" in word for word in words]),
        idiom=idiom,
        pair_boost=pair_boost,
    )
