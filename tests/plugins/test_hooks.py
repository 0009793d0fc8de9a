"""Each hook's example in the manual does what the manual says."""

from functools import partial

import pytest

from manual import DOCS, blocks, write_plugin
from townwatch import hooks


@pytest.fixture
def run(town):
    for _, code in blocks(DOCS / "plugins.md", "python"):
        write_plugin(code)
    return partial(town.json, "--plugins-dir", "plugins")


@pytest.mark.parametrize("hook", [name for name in vars(hooks) if name.startswith("register_")])
def test_every_hook_has_docs_and_a_test(hook):
    assert f"### {hook}\n" in (DOCS / "plugins.md").read_text("utf-8") and f"test_{hook}" in globals()


def test_register_sentiment_tools(town, run):
    town.add_posts({"a": "Friendly but noisy", "b": "Barrio tranquilo"})
    run("featurize", "sentiment", "--tools", "streetwords")
    assert town.rows("select score from post_sentiment where post_id in ('a', 'b') order by post_id") == [
        (0.25,),
        (None,),
    ]


def test_register_featurizers(town, run):
    run("featurize", "wordiness", "--cap", 1)
    assert town.rows("select distinct feature, value from area_features") == [("tokens", 1)]


def test_register_readers(town, run):
    run("ingest", "posts", town.write("board.jsonl", '{"notice_no": 4, "wording": "Lost cat"}\n'))
    assert town.rows("select id, text from posts where source = 'noticeboard'") == [("notice-4", "Lost cat")]


def test_register_locators(town, run):
    town.add_posts({"a": "Trouble in SYN007 again"})
    run("geolocate", "--locators", "coordinates,area_ids")
    assert town.rows("select post_id, area_id from post_areas where method = 'area_ids'") == [("a", "SYN007")]


def test_register_lexicons(town, run):
    assert run("lexicon", "add", "slang", town.write("slang.txt", "mint grim"))["entries"] == 2


def test_register_pair_features(town, run):
    run("pair", "--features", "latitude_gap")
    run("rank", "--features", "latitude_gap")
    assert town.rows("select distinct feature from area_pairs") == [("latitude_gap",)]


def test_register_rankers(town, run):
    run("rank", "--classifier", "nearest")
    assert set(town.rows("select score from ranking")) <= set(town.rows("select value from survey"))


def test_register_metrics(town, run):
    run("evaluate", "--metrics", "found_lowest", "--trees", 5)
    assert town.rows("select 1 from evaluation_curves where metric = 'found_lowest' and method = 'gp'")


def test_register_forecasters(town, run):
    run("trend", "--classifier", "base_rate", "--type", "total", "--lag", 1, "--features", "calendar")
    assert len(town.rows("select distinct predicted_up from backtests")) == 1


def test_register_commands(town, run):
    town.add_posts({"a": "x" * 999})
    assert run("longest") == {"characters": 999}
