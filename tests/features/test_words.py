from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from townwatch.text.tokens import tokenise
from townwatch.text.words import concatenate, split_words

spacey = st.text(st.sampled_from("ab é😀\t\n\x00\x1c\x85\xa0\u1680\u2003\u200b\u2028\u202f\u3000ก"))
texts = st.lists(st.text() | spacey, max_size=8)


@given(texts)
def test_splitting_equals_str_split(texts):
    assert split_words(texts).lists() == [text.split() for text in texts]


def test_splitting_more_distinct_words_than_the_first_table_holds():
    text = " ".join(map(str, range(5000)))
    assert split_words([text]).lists() == [text.split()]


@given(texts)
def test_a_texts_tokens_do_not_depend_on_its_batch(texts):
    tokens = tokenise(texts)
    assert tokens.offsets[0] == 0 and tokens.offsets[-1] == len(tokens.ids) and (tokens.lengths >= 0).all()
    assert tokens.lists() == [tokenise([text]).lists()[0] for text in texts]


@given(texts, texts)
def test_joined_and_reordered_words_keep_their_texts(first, second):
    joined = concatenate([split_words(first), split_words(second)])
    backwards = joined.take(np.arange(len(joined))[::-2]).compact()
    assert backwards.lists() == [text.split() for text in first + second][::-2]


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=6), max_size=5))
def test_counts_of_words_and_bigrams(lists):
    terms = ["b", "a b", "c c", "z", "a z"]
    counts = split_words([" ".join(words) for words in lists]).counts(terms).toarray()
    tallies = [Counter([*words, *map(" ".join, pairwise(words))]) for words in lists]
    assert counts.tolist() == [[tally[term] for term in terms] for tally in tallies]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("The dogs were barking!", ["dog", "bark"]),
        ("#SafeStreets,@Council_1", ["#safestreets", "@council_1"]),
        ("park👍🏽👨‍👩‍👧🇬🇧", ["park", "👍🏽", "👨‍👩‍👧", "🇬🇧"]),
        ("noise:https://example.org/dogs 12", ["noise"]),
        ("thieves playing", ["thief", "play"]),
        ("weed near us", ["weed", "near"]),
        ("CAFÉ’s ｐａｒｋ", ["café", "park"]),
    ],
)
def test_tokens(text, tokens):
    assert tokenise([text]).lists() == [tokens]
