"""VADER's rules as compiled loops over numbered words.

The order of the arithmetic is the package's, and so are its oddities, so that the scores are equal.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Numbers = NDArray[np.int32]
Flags = NDArray[np.bool_]
Offsets = NDArray[np.int64]

# The first words in `Rules`. Nothing stands before or after a text, and "n't" is any unknown word that holds it.
NAMED = ["", "n't", "at", "but", "doubt", "kind", "least", "never", "no", "nor", "of", "or", "so", "this", "very"]
NAMED += ["without"]
NOTHING, CONTRACTION, AT, BUT, DOUBT, KIND, LEAST, NEVER, NO, NOR, OF, OR, SO, THIS, VERY, WITHOUT = range(len(NAMED))

NEGATED, SHOUTED, INSISTED = -0.74, 0.733, 1.25
BOOST_AT_DISTANCE = (0.0, 1.0, 0.95, 0.9)
BEFORE_BUT, AFTER_BUT = 0.5, 1.5

# These make no arrays, and counting references to the ones that they are given would take most of their time.
helper = njit(cache=True, _nrt=False)  # type: ignore[call-overload]


class Rules(NamedTuple):
    """What VADER knows, by the number of a word. The words of phrases have the lowest numbers."""

    valence: Floats  # NaN outside the lexicon
    boost: Floats
    negates: Flags
    idiom: Floats  # by three words, the last of which may be NOTHING; NaN for no idiom
    pair_boost: Floats  # by two words


class Pieces(NamedTuple):
    """The words within each distinct run of characters between spaces. An emoji makes several."""

    starts: Offsets
    words: Numbers
    capitals: Flags
    marks: Numbers  # a row for each piece: how many "!" and "?" it holds


@njit(cache=True, nogil=True)
def read(rules: Rules, pieces: Pieces, ids: Numbers, offsets: Offsets) -> tuple[Floats, Offsets, Numbers]:
    """The valence in context of each word that has one, where each text's valences start, and its marks."""
    texts, most = len(offsets) - 1, 0
    for piece in ids:
        most += pieces.starts[piece + 1] - pieces.starts[piece]
    line, shouted, found = np.empty(most, np.int32), np.empty(most, np.bool_), np.empty(most)
    starts, marks = np.zeros(texts + 1, np.int64), np.zeros((texts, 2), np.int32)
    for text in range(texts):
        length = 0
        for piece in ids[offsets[text] : offsets[text + 1]]:
            marks[text, 0] += pieces.marks[piece, 0]
            marks[text, 1] += pieces.marks[piece, 1]
            for word in range(pieces.starts[piece], pieces.starts[piece + 1]):
                line[length], shouted[length] = pieces.words[word], pieces.capitals[word]
                length += 1
        starts[text + 1] = starts[text] + _rate(rules, line[:length], shouted[:length], found[starts[text] :])
    return found[: starts[-1]], starts, marks


@helper
def _rate(rules: Rules, line: Numbers, shouted: Flags, found: Floats) -> int:
    """Put one text's valences in `found`, and count them."""
    may_shout, before_but, count = not shouted.all(), -1, 0
    for at, word in enumerate(line):
        if word == BUT and before_but < 0:
            before_but = count
        if not np.isnan(rules.valence[word]) and not rules.boost[word]:
            found[count] = _in_context(rules, line, shouted, may_shout, at)
            count += found[count] != 0
    if before_but >= 0:
        _contrast(found[:count], before_but)
    return count


@helper
def _in_context(rules: Rules, line: Numbers, shouted: Flags, may_shout: bool, at: int) -> float:
    word, following = line[at], _word(line, at + 1)
    back = word, _word(line, at - 1), _word(line, at - 2), _word(line, at - 3)
    if word == KIND and following == OF:
        return 0.0
    valence = rules.valence[word]
    if back[1] == NO or back[2] == NO or (back[3] == NO and back[1] in (OR, NOR)):
        valence *= NEGATED
    elif word == NO and not np.isnan(rules.valence[following]):
        valence = 0.0
    if may_shout and shouted[at]:
        valence += SHOUTED if valence > 0 else -SHOUTED
    for distance in range(1, min(at, 3) + 1):
        if not np.isnan(rules.valence[back[distance]]):
            continue
        boost = rules.boost[back[distance]]
        if boost:
            boost = -boost if valence < 0 else boost
            if may_shout and shouted[at - distance]:
                boost += SHOUTED if valence > 0 else -SHOUTED
            valence += boost * BOOST_AT_DISTANCE[distance]
        valence *= _negation(back, distance, rules.negates[back[distance]])
        if distance == 3:
            valence = _in_phrase(rules.idiom, rules.pair_boost, back, following, _word(line, at + 2), valence)
    return valence * NEGATED if back[1] == LEAST and back[2] not in (AT, VERY) else valence


@helper
def _word(line: Numbers, at: int) -> int:
    return line[at] if 0 <= at < len(line) else np.int32(NOTHING)  # type: ignore[return-value]


@helper
def _negation(back: tuple[int, ...], distance: int, negates: bool) -> float:
    """The factor from the word at this distance. "Never so good" and "without doubt good" are not negated."""
    if distance > 1:
        if (back[distance] == NEVER and back[distance - 1] in (SO, THIS)) or (distance == 3 and back[1] in (SO, THIS)):
            return INSISTED
        if back[distance] == WITHOUT and DOUBT in (back[1], back[distance - 1]):
            return 1.0
    return NEGATED if negates else 1.0


@helper
def _in_phrase(idiom: Floats, boost: Floats, back: tuple[int, ...], next1: int, next2: int, valence: float) -> float:
    """An idiom around the word replaces its valence. A phrase such as "sort of" before it is then added."""
    other = len(idiom) - 1
    word, back1, back2, back3 = min(back[0], other), min(back[1], other), min(back[2], other), min(back[3], other)
    next1, next2 = min(next1, other), min(next2, other)
    for value in (  # the last that applies wins
        idiom[back3, back2, NOTHING],
        idiom[back3, back2, back1],
        idiom[back2, back1, NOTHING],
        idiom[back2, back1, word],
        idiom[back1, word, NOTHING],
        idiom[word, next1, NOTHING],
        idiom[word, next1, next2],
    ):
        valence = valence if np.isnan(value) else value
    return valence + boost[back3, back2] + boost[back2, back1]


@helper
def _contrast(found: Floats, before_but: int) -> None:
    """Weaken what precedes "but", and strengthen the rest. As in the package, the first equal valence is changed."""
    for at in range(len(found)):
        first = 0
        while found[first] != found[at]:
            first += 1
        found[first] *= BEFORE_BUT if first < before_but else AFTER_BUT
