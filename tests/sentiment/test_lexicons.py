"""Each lexicon's layout and rules, on made-up files."""

import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from driver import inside
from townwatch_plugins.sentiment.engine import Engine, Phrases, Rule, lexicon_content, phrase

OPINION = {
    "positive-words.txt": "; A header\n;\n\nclean\nfriendly\nwell-kept\nenvious\n",
    "negative-words.txt": "; A header\r\n\r\ndirty\r\nnaïve\r\nenvious\r\n",
}
SENTISTRENGTH = {
    "EmotionLookupTable.txt": "love*\t3\tnote\r\nlovelorn\t-2\r\nawful\t-4\r\ngrim*\t-3\r\ncafé\t2\r\nplain\t1\r\n",
    "BoosterWordList.txt": "very\t1\r\nslightly\t-1\r\n",
    "NegatingWordList.txt": "not\r\n",
    "EmoticonLookupTable.txt": ":-(\t-1\r\n:D\t1\r\n",
    "IdiomLookupTable.txt": "no love lost\t-3\r\n",
    "SlangLookupTable.txt": "luv\tlove\r\n",
}
UMIGON = {
    "1_positive tone.txt": "tidy\t!isImmediatelyPrecededByANegation\t11:12\t2\n"
    "means a lot\t\t11\n"
    "calm\t!isImmediatelyPrecededByANegation+++isPrecededByStrongWord\t"
    "if (A && B) {11} else if (A == 'false') {12} else {10}\n"
    "cool\tisImmediatelyPrecededBySpecificTerm///is|looks\t011\n"
    "odd\tisSaidOnAFullMoon\t11:10\n",
    "2_negative tone.txt": "grim\tnull\t12\nwhy\tisAllCaps+++isQuestionMarkAtEndOfText\tif(A || B){12} else{10}\n",
    "3_strength of opinion.txt": "truly\t\t22\n",
    "10_negations.txt": "not\nfar from\n",
    "13_hashtags.txt": "stop\tisHashtagStart\t12\n",
    "16_moderators.txt": "although\n",
    "20_moderators_backward.txt": "but\n",
}


def write_folder(tw, files, encoding="cp1252"):
    for name, text in files.items():
        tw.write(f"lists/{name}", text.encode(encoding))
    return tw.folder / "lists"


def assert_scores(tw, tool, expected):
    tw.add_posts({text: text for text in expected})
    tw("featurize", "sentiment", "--tools", tool)
    assert dict(tw.rows("select post_id, score from post_sentiment")) == pytest.approx(expected)


def test_opinion(tw):
    assert tw.json("lexicon", "add", "opinion", write_folder(tw, OPINION))["entries"] == 5
    expected = {
        "Clean, well-kept and DIRTY": 1 / 3,
        "It isn’t very friendly": -1,
        "Not today. #Friendly": 1,
        "so naïve": -1,
        "diiiirty": -1,
        "envious header @clean https://example.org/clean": None,
    }
    assert_scores(tw, "opinion", expected)


def test_sentistrength(tw):
    tw("lexicon", "add", "sentistrength", write_folder(tw, SENTISTRENGTH))
    expected = {
        "lovely": 0.5,
        "very lovely, and loved": 0.75,
        "lovely but awful": -0.25,
        "slightly grimy": -0.25,
        "lovelorn": -0.25,
        "not lovely": -0.25,
        "not awful": None,
        "no love lost": -0.5,
        "luv it": 0.5,
        "café": 0.25,
        "rain :-(": -0.25,
        "sun :D": 0.25,
        "plain d": None,
    }
    assert_scores(tw, "sentistrength", expected)


def test_umigon(tw):
    assert "cannot follow: odd" in tw("lexicon", "add", "umigon", write_folder(tw, UMIGON, "utf-8-sig")).err
    expected = {
        "tidy": 1,
        "far from tidy": -1,
        "it means a lot": 1,
        "truly a calm street": 1,
        "a calm street": None,
        "not calm": -1,
        "it looks cool": 1,
        "cool water": None,
        "WHY": -1,
        "why me?": -1,
        "that is why": None,
        "#stopthenoise": -1,
        "stop here": None,
        "tidy but grim": -1,
        "although grim. Tidy": 1,
    }
    assert_scores(tw, "umigon", expected)


def moods(marks):
    return [(f"{word} day number {n} {mark}", word == "sunny") for n in range(60) for word, mark in marks.items()]


def sentiment140_signs(tw):
    tw.add_posts({"a": "so sunny", "b": "so soggy", "c": "xyzzy"})
    tw("featurize", "sentiment", "--tools", "sentiment140")
    return tw.rows("select sign(score) from post_sentiment where post_id in ('a', 'b', 'c') order by post_id")


def test_sentiment140_learns_from_the_emoticons_in_the_workspace(tw):
    tw.add_posts([{"text": text} for text, _ in moods({"sunny": ":)", "soggy": "😞"})])
    assert sentiment140_signs(tw) == [(1,), (-1,), (None,)]


def test_sentiment140_learns_from_its_file(tw):
    rows = (f'"{4 * up}","1","Mon","NO_QUERY","user","{text}, olé"\n' for text, up in moods({"sunny": "", "soggy": ""}))
    tw("lexicon", "add", "sentiment140", tw.write("training.csv", "".join(rows).encode("latin-1")))
    assert sentiment140_signs(tw) == [(1,), (-1,), (None,)]


@pytest.mark.parametrize("tool", ["opinion", "umigon", "sentistrength", "sentiment140"])
def test_a_tool_without_its_lexicon_says_where_to_get_it(tw, tool):
    tw.add_posts({"1": "good :)"})
    message = tw.fails("featurize", "sentiment", "--tools", tool)
    assert "http" in message and f"tw lexicon add {tool}" in message


@pytest.mark.parametrize(
    ("name", "path", "message"),
    [
        ("opinion", "nowhere", "no file nowhere"),
        ("opinion", "lists/positive-words.txt", "negative-words.txt"),
        ("umigon", "lists", "not UTF-8"),
        ("sentistrength", "lists", "EmotionLookupTable.txt"),
        ("sentiment140", "lists", "has 0 and 0"),
        ("crime_terms", "empty.txt", "no entries"),
        ("crime_terms", "table.csv", "'theft,property'"),
        ("opinions", "lists", "try opinion"),
    ],
)
def test_a_wrong_path_or_name_is_refused(tw, name, path, message):
    write_folder(tw, OPINION)
    tw.write("empty.txt", "\n")
    tw.write("table.csv", "theft,property\n")
    assert message in tw.fails("lexicon", "add", name, path)


def test_a_lexicon_is_replaced_only_on_request_and_then_posts_are_scored_anew(tw):
    folder = write_folder(tw, OPINION)
    tw("lexicon", "add", "opinion", folder)
    assert_scores(tw, "opinion", {"leafy": None})
    with zipfile.ZipFile(tw.folder / "lists.zip", "w") as archive:
        for file in folder.iterdir():
            archive.write(file, f"English/{file.name.upper()}")
    assert not tw.json("lexicon", "add", "opinion", "lists.zip")["changed"]
    write_folder(tw, {"positive-words.txt": "leafy\n"})
    assert "--replace" in tw.fails("lexicon", "add", "opinion", folder)
    tw("lexicon", "add", "opinion", folder, "--replace")
    assert_scores(tw, "opinion", {"leafy": 1})


def test_the_list_gives_sources_terms_and_what_is_added(tw):
    tw("lexicon", "add", "opinion", write_folder(tw, OPINION))
    out = tw("lexicon", "list").out
    assert "opinion: 5 entries" in out and "umigon: not added" in out and "CC BY 4.0" in out


def test_crime_terms_uses_the_built_in_list_until_it_is_replaced(tw):
    tw.add_areas(2)
    texts = ["Two burglaries, and broken windows", "Fireworks over a mug of tea, on my break"]
    tw.add_posts([{"text": text, **inside(area)} for area, text in enumerate(texts)])
    found = "select area_id, feature from area_features where value > 0 order by 1, 2"
    assert tw.json("featurize", "crime_terms")["features"] == 100
    assert tw.rows(found) == [("A00", "break window"), ("A00", "burglary")]
    added = tw("lexicon", "add", "crime_terms", tw.write("ours.txt", "# Ours\nFireworks\n\nbreak in\n"))
    assert "Left out break in" in added.err
    tw("featurize", "crime_terms")
    assert tw.rows(found) == [("A01", "firework")]


@given(st.text(), st.lists(st.text(max_size=4), max_size=5))
def test_any_text_scores_within_the_range(text, terms):
    entries = {phrase(term): Rule([("list", -2)], [3, -3]) for term in terms}
    score = Engine(lexicon_content(entries, {"list": terms})).score(" ".join([text, *terms]))
    assert score is None or -1 <= score <= 1


letters = st.lists(st.sampled_from("abc"), min_size=1, max_size=3)


@given(st.lists(letters, max_size=3), letters, letters, st.sampled_from([-3, -2, -1, 1, 2, 3]))
def test_a_phrase_is_near_when_it_lies_within_reach(phrases, before, after, reach):
    if reach < 0:
        near = any(before[: max(0, len(before) - gap)][-len(p) :] == p for p in phrases for gap in range(-reach))
    else:
        near = any(after[gap:][: len(p)] == p for p in phrases for gap in range(reach))
    words = (*before, "term", *after)
    assert Phrases(map(" ".join, phrases)).near(words, len(before), len(before) + 1, reach) == near
