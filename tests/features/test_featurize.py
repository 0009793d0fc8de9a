import os
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

from driver import inside, view_rows
from townwatch import batches

FEATURIZERS = [("terms",), ("topics", "--topics", "6"), ("doc2vec",), ("sentiment",)]


def features(tw, name):
    rows = tw.rows("select area_id, feature, value from area_features where featurizer = ?", name)
    return {(area, feature): value for area, feature, value in rows}


def start_again(tw, *posts):
    Path("tw.db").unlink()
    tw("init")
    tw("ingest", "areas", "areas.geojson")
    tw("ingest", "places", "places.csv")
    tw("ingest", "posts", *posts)


def test_reposts_and_an_authors_repeats_do_not_count_again(tw):
    tw.add_areas(1)
    good = {"text": "A lovely park", **inside(0)}
    repeats = [{"id": n, "author": "ada", **good} for n in range(5)]
    tw.add_posts([*repeats, {"id": "r", "is_repost": 1, **good}, {"id": "b", **good, "text": "A horrible park"}])
    assert tw.json("featurize", "sentiment")["posts"] == 2
    assert features(tw, "sentiment")["A00", "very_positive"] == 0.5


def test_one_vote_for_each_author(tw):
    tw.add_areas(1)
    loud = [{"id": n, "author": "ada", "text": f"A horrible park {n}", **inside(0)} for n in range(9)]
    tw.add_posts([*loud, {"id": "b", "author": "bo", "text": "A lovely park", **inside(0)}])
    tw("featurize", "sentiment", "--weighting", "author")
    assert features(tw, "sentiment")["A00", "very_positive"] == 0.5


def test_models_learn_from_unlocated_posts_unless_told_not_to(tw):
    tw.add_areas(1)
    tw.add_posts([{"id": 1, "text": "park", **inside(0)}, {"id": 2, "text": "river"}])
    assert tw.json("featurize", "terms")["features"] == 2
    assert tw.json("featurize", "terms", "--train-on", "located")["features"] == 1


@pytest.mark.parametrize("featurizer", FEATURIZERS, ids=lambda words: words[0])
def test_adding_posts_equals_a_run_from_scratch(town, monkeypatch, featurizer):
    town("featurize", *featurizer, "--sample", 1000)
    whole = features(town, featurizer[0])
    monkeypatch.setattr(batches, "BATCH_SIZE", 700)
    posts = pl.read_csv("posts.csv", infer_schema=False).reverse()
    posts.head(1000).write_csv("some.csv")
    start_again(town, "some.csv")
    town("featurize", *featurizer, "--sample", 1000)
    town("ingest", "posts", "posts.csv")
    town("featurize", *featurizer, "--sample", 1000)
    assert features(town, featurizer[0]) == pytest.approx(whole, abs=1e-6)


def test_cores_hash_seed_and_locale_change_nothing(town):
    script = """
import townwatch as tw, townwatch.batches
townwatch.batches.BATCH_SIZE = 500
with tw.Workspace(r"{}") as workspace:
    tw.rank(workspace, features="distance,common_users,terms,topics,doc2vec,sentiment")
"""
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for number, locale in (("1", ascii_only), ("3", {})):
        town.write(f"{number}.db", Path("tw.db").read_bytes())
        settings = {"TW_CORES": number, "POLARS_MAX_THREADS": number, "PYTHONHASHSEED": number, **locale}
        subprocess.run([sys.executable, "-c", script.format(f"{number}.db")], env=os.environ | settings, check=True)
    assert view_rows("1.db") == view_rows("3.db")


def test_bad_requests(tw):
    assert "tw ingest posts" in tw.fails("featurize", "terms")
    tw.add_posts({"1": "A quiet street"})
    assert "try topics" in tw.fails("featurize", "topic")
    assert "terms has no option --topics" in tw.fails("featurize", "terms", "--topics", 5)
    assert "a whole number or auto" in tw.fails("featurize", "topics", "--topics", "many")
