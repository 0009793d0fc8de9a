"""Scoring posts with tools, and combining the tools."""

import pytest
from textblob import TextBlob

from driver import inside

PLUGIN = """
from pathlib import Path
from townwatch import hookimpl

def spy(texts):
    with Path("seen.txt").open("a") as seen:
        seen.writelines(text + "\\n" for text in texts)
    return [len(text) / 100 for text in texts]

class Constant:
    @staticmethod
    def prepare(workspace, value="0"):
        return lambda texts: [float(value)] * len(texts)

@hookimpl
def register_sentiment_tools(register):
    register("spy", spy)
    register("constant", Constant)
    register("raises", lambda texts: 1 / 0)
    register("short", lambda texts: [0.5])
    register("wild", lambda texts: [3] * len(texts))
    register("endless", lambda texts: [float("inf")] * len(texts))
    register("wordy", lambda texts: ["positive"] * len(texts))
"""


@pytest.fixture
def with_plugin(tw):
    tw.write("plugins/tools.py", PLUGIN)
    return "--plugins-dir", "plugins", "featurize", "sentiment", "--tools"


def scores(tw, tool):
    return dict(tw.rows("select post_id, score from post_sentiment where tool = ?", tool))


def test_posts_without_evidence_have_no_score(tw):
    tw.add_posts({"007": "A really lovely street :)", "008": "Calle cuatro"})
    result = tw.json("featurize", "sentiment", "--tools", "vader,textblob")
    assert scores(tw, "vader") == {"007": pytest.approx(0.8, abs=0.05), "008": None}
    assert scores(tw, "textblob") == {"007": TextBlob("A really lovely street :)").polarity, "008": None}
    assert [(row["tool"], row["share"]) for row in result["tables"]["Coverage"]] == [("textblob", 0.5), ("vader", 0.5)]


def test_bins_are_shares_of_all_the_area_s_posts(tw):
    tw.add_areas(1)
    texts = ["horrible, evil, disgusting", "a bit dull", "it is ok", "ok then", "a street"]
    tw.add_posts([{"text": text, **inside(0)} for text in texts])
    tw("featurize", "sentiment")
    shares = dict(tw.rows("select feature, value from area_features"))
    assert shares == pytest.approx({"very_negative": 0.2, "negative": 0.2, "positive": 0.4, "very_positive": 0})


def test_tools_are_combined_by_the_mean_of_those_that_are_not_zero(tw, with_plugin):
    tw.add_areas(1)
    tw.add_posts([{"text": "a street", **inside(0)}])
    tw(*with_plugin, "constant,constant:0.9,constant:0.3,vader")
    assert tw.rows("select feature from area_features where value = 1") == [("very_positive",)]
    assert list(scores(tw, "constant:0.9").values()) == [0.9]


def test_only_new_posts_are_scored(tw, with_plugin):
    texts = {str(n): "x" * (n % 90 + 1) for n in range(200)}
    tw.add_posts(dict(list(texts.items())[:70]))
    tw(*with_plugin, "spy")
    tw.add_posts(texts)
    tw(*with_plugin, "spy")
    assert (tw.folder / "seen.txt").read_text().split() == list(texts.values())
    assert scores(tw, "spy") == {key: len(text) / 100 for key, text in texts.items()}


def test_a_forgotten_post_loses_its_score_and_the_others_keep_theirs(tw):
    tw.add_posts({"1": "good", "2": "bad", "3": "lovely"})
    tw("featurize", "sentiment")
    before = scores(tw, "vader")
    tw("forget", "--post", "2")
    assert str(before.pop("2")) not in "".join(tw.dump())
    tw.add_posts({"4": "good"})
    tw("featurize", "sentiment")
    assert scores(tw, "vader") == before | {"4": before["1"]}


@pytest.mark.parametrize(
    ("tool", "fault"),
    [
        ("raises", "ZeroDivisionError"),
        ("short", "1 scores for 2 texts"),
        ("wild", "the score 3"),
        ("endless", "the score inf"),
        ("wordy", "positive"),
    ],
)
def test_a_faulty_tool_is_named_and_spoils_nothing(tw, with_plugin, tool, fault):
    tw.add_posts({"1": "good", "2": "bad"})
    message = tw.fails(*with_plugin, f"vader,{tool}")
    assert f"sentiment tool {tool}" in message and fault in message


@pytest.mark.parametrize(
    ("tools", "message"), [("vadar", "try vader"), ("vader:fast", "takes no argument"), (",", "names no tool")]
)
def test_bad_names_of_tools(tw, tools, message):
    tw.add_posts({"1": "good"})
    assert message in tw.fails("featurize", "sentiment", "--tools", tools)


def test_posts_in_another_language_get_a_warning(tw):
    tw.add_posts({"1": "Barrio tranquilo", "2": "Calle sucia"})
    assert "only English" in tw("featurize", "sentiment").err
