"""The kernel's scores equal the vaderSentiment package's."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from vaderSentiment import vaderSentiment as package

from townwatch_plugins.sentiment.vader import vader
from townwatch_plugins.sentiment.vader_kernel import NAMED

ANALYSER = package.SentimentIntensityAnalyzer()
RATED = ["good", "bad", "nice", "fine", "ok", "awful", "love", "hate", "no", "kind", "doubt", ":)", ":-(", "<3", "lol"]
OTHERS = [
    "not",
    "isn't",
    "mayn't",
    "barely",
    "really",
    "kind of",
    "sort of",
    "just enough",
    "street",
    "é",
    "ǅ",
    "😀",
    "💔",
]
PHRASES = ["never so", "never this", "without doubt", "at least", "no or", *package.SPECIAL_CASES]

words = st.sampled_from(RATED) | st.sampled_from(NAMED) | st.sampled_from(OTHERS + PHRASES)
words |= st.sampled_from(sorted(ANALYSER.lexicon)) | st.sampled_from(sorted(ANALYSER.emojis))
casings = st.sampled_from([str, str, str.upper, str.title])
gaps = st.sampled_from([" "] * 8 + ["", ", ", "! ", "?? ", "\n", "\u00a0", " (", "... "])
posts = st.lists(st.builds(lambda word, casing, gap: casing(word) + gap, words, casings, gaps), max_size=14).map(
    "".join
)


def assert_same_as_package(texts):
    expected = map(ANALYSER.polarity_scores, texts)
    assert [None if math.isnan(score) else score for score in vader(texts)] == [
        score["compound"] if score["pos"] or score["neg"] else None for score in expected
    ]


@settings(max_examples=100)
@given(st.lists(posts, min_size=5, max_size=10))
def test_posts_made_of_the_words_that_rules_turn_on(texts):
    assert_same_as_package(texts)


@given(st.lists(st.text(), max_size=5))
def test_any_text(texts):
    assert_same_as_package(texts)


def test_every_three_words_before_a_rated_one():
    context = [*NAMED[1:], "not", "sort", "good", "VERY", "street"]
    assert_same_as_package([f"{a} {b} {c} bad" for a in context for b in context for c in context])


@pytest.mark.parametrize(
    "text",
    [
        "good good but good good",
        "ok fine but awful ok good",
        "well it was the kiss of death!!!!!",
        "this cake is to die for",
        "I sat at the bus stop",
        "GOOD BAD",
        "good😀bad 🔛",
        "good nice bad awful hate love ok!",
    ],
)
def test_the_package_s_oddities(text):
    assert_same_as_package([text])
