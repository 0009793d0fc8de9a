"""The scoring engine that the lexicon tools share: find the longest terms in a sentence, then apply their rules."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, starmap
from math import copysign
from typing import NamedTuple

from townwatch.lexicons import Content, require_lexicon
from townwatch.sentiment.tools import Tool, based_on
from townwatch.workspace import Workspace

TOKEN = re.compile(r"#?\w+(?:['*-]+\w+)*|[.!?]")
LINK_OR_HANDLE = re.compile(r"(?:https?://|www\.).*|@\w+")
REPEATS = re.compile(r"(\w)\1\1+")
SENTENCE_END = re.compile(r"(?<=[.!?])\s|\n")
NEARBY = 12
"""Within a sentence, the most words between a term and what counts as before or after it."""

Condition = tuple[str, int]
"""A list's name and a reach: it holds if one of the list's phrases ends at most that many words before the term
(below 0) or starts that many after it. With a reach of 0, the name is a field of `Word`, "first" or "question"."""


class Rule(NamedTuple):
    conditions: list[Condition]
    outcomes: list[float]
    """The term's value for each combination of conditions: the first adds 1 to the index, the second 2, and so on."""


def lexicon_content(
    entries: Mapping[str, Rule],
    lists: Mapping[str, Iterable[str]],
    *,
    unless: Iterable[Condition] = (),
    boosters: Mapping[str, int] | None = None,
    slang: Mapping[str, str] | None = None,
    strongest: int | None = None,
) -> Content:
    """What a reader stores for the engine. Keys are written as by `phrase`; one that ends in * matches any ending.

    No term counts where an `unless` condition holds. A text's score is the mean of its terms' values or, given the
    `strongest` value, the sum of its highest and lowest over that.
    """
    return {
        "entries": {term: list(rule) for term, rule in entries.items() if term},
        "lists": {name: sorted(set(map(phrase, terms)) - {""}) for name, terms in lists.items()},
        "unless": list(unless),
        "boosters": boosters or {},
        "slang": slang or {},
        "strongest": strongest,
    }


def phrase(term: str) -> str:
    """A term as the engine sees it in a text. One that is mostly symbols, such as an emoticon, stays whole."""
    term = _folded(term)
    if " " not in term and not re.match(r"#?\w\w", term):
        return term
    return " ".join(token.lstrip("#") for token in TOKEN.findall(term)) + "*" * term.endswith("*")


def _folded(text: str) -> str:
    return text.lower().replace("’", "'")


class Word(NamedTuple):
    text: str
    term: str | None
    """The entry that it matches alone."""
    hashtag: bool = False
    capitals: bool = False
    capitalised: bool = False


class Phrases:
    """Finds which of some phrases start or end at a word."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._phrases = {tuple(each.split()) for each in phrases}
        self.longest: dict[str, int] = {}
        """By its first word, the length of the longest phrase."""
        for words in sorted(self._phrases, key=len):
            self.longest[words[0]] = len(words)
        self._most_words = max(self.longest.values(), default=0)

    def lengths_at(self, words: tuple[str, ...], start: int) -> Iterator[int]:
        """Longest first."""
        for length in range(min(self.longest.get(words[start], 0), len(words) - start), 0, -1):
            if words[start : start + length] in self._phrases:
                yield length

    def near(self, words: tuple[str, ...], start: int, end: int, reach: int) -> bool:
        first, last = (end, end + reach) if reach > 0 else (max(0, start + reach - self._most_words + 1), start)
        if self.longest.keys().isdisjoint(words[first:last]):
            return False
        ends = (at + length for at in range(first, min(last, len(words))) for length in self.lengths_at(words, at))
        return any(reach > 0 or start + reach < after <= start for after in ends)


class Engine:
    def __init__(self, content: Content) -> None:
        self._content, self._entries = content, content["entries"]
        self._terms = Phrases(self._entries)
        self._lists = {name: Phrases(phrases) for name, phrases in content["lists"].items()}
        self._longest_stem = max((len(term) - 1 for term in self._entries if term.endswith("*")), default=0)
        self._words_in = cache(self._read_piece)

    def score(self, text: str) -> float | None:
        values = [value for sentence in SENTENCE_END.split(text) for value in self._values(sentence)]
        if not values:
            return None
        strongest = self._content["strongest"]
        score = (max(0, *values) + min(0, *values)) / strongest if strongest else sum(values) / len(values)
        return max(-1, min(score, 1))

    def _read_piece(self, piece: str) -> list[Word]:
        """The words in a run of characters between spaces."""
        if not piece.isalpha() and _folded(piece) in self._entries:
            return [Word(_folded(piece), _folded(piece))]
        return [
            Word(text, self._term_of(text), token.startswith("#"), token.isupper(), token.istitle())
            for token in TOKEN.findall(LINK_OR_HANDLE.sub("", piece).replace("’", "'"))
            for text in self._spelt_out(token.lower().lstrip("#"))
        ]

    def _spelt_out(self, word: str) -> list[str]:
        """Slang in full, and "goooood" as "good"."""
        if REPEATS.search(word):
            word = next(filter(self._term_of, [word, REPEATS.sub(r"\1\1", word), REPEATS.sub(r"\1", word)]), word)
        return self._content["slang"].get(word, word).split()

    def _term_of(self, word: str) -> str | None:
        stems = [word[:length] + "*" for length in range(min(len(word), self._longest_stem), 0, -1)]
        return next(filter(self._entries.__contains__, [word, *stems]), None)

    def _values(self, sentence: str) -> Iterator[float]:
        read = list(chain.from_iterable(map(self._words_in, sentence.split())))
        words, end = tuple([word.text for word in read]), 0
        for start in [at for at, word in enumerate(read) if word.term or word.text in self._terms.longest]:
            length = next(self._terms.lengths_at(words, start), 1)
            term = read[start].term if length == 1 else " ".join(words[start : start + length])
            if term and start >= end:
                end, boost = start + length, self._content["boosters"].get(words[start - 1], 0) if start else 0
                if value := self._value(term, partial(self._holds, read[start], words, start, end)):
                    yield copysign(max(abs(value) + boost, 0), value)

    def _value(self, term: str, holds: Callable[[str, int], bool]) -> float:
        conditions, outcomes = self._entries[term]
        value = outcomes[sum(holds(*condition) << bit for bit, condition in enumerate(conditions))]
        return 0 if not value or any(starmap(holds, self._content["unless"])) else value

    def _holds(self, word: Word, words: tuple[str, ...], start: int, end: int, name: str, reach: int) -> bool:
        if reach:
            return self._lists[name].near(words, start, end, reach)
        return start == 0 if name == "first" else words[-1] == "?" if name == "question" else getattr(word, name)


@dataclass(frozen=True)
class LexiconTool:
    """Scores with the lexicon of this name, which tw lexicon add reads."""

    name: str

    def prepare(self, workspace: Workspace) -> Tool:
        content = require_lexicon(workspace, self.name)
        return based_on(content, partial(_score_all, content))


def _score_all(content: Content, texts: list[str]) -> list[float | None]:
    return list(map(Engine(content).score, texts))
