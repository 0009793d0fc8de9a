"""Needs torch and a model download, so it stands apart from townwatch's own tests."""

import pytest
from townwatch_transformer import Transformer
from transformers import pipeline

import townwatch as tw
from townwatch.testing import check_sentiment_tool

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@pytest.fixture
def workspace(tmp_path):
    posts = tmp_path / "posts.csv"
    posts.write_text("id,text\n1,What a lovely street\n2,This park is filthy and frightening\n", "utf-8")
    with tw.Workspace.create(tmp_path / "tw.db") as workspace:
        tw.ingest_posts(workspace, posts)
        yield workspace


def scores(workspace, model):
    tw.featurize(workspace, "sentiment", tools=[f"transformer:{model}"])
    return dict(workspace.rows("select post_id, score from post_sentiment where tool = ?", f"transformer:{model}"))


def test_keeps_the_contract():
    check_sentiment_tool(Transformer(MODEL), tolerance=0.002)


def test_a_model_by_name_or_by_folder(workspace, tmp_path):
    by_name = scores(workspace, MODEL)
    assert by_name["1"] > 0.9 and by_name["2"] < -0.9
    pipeline("text-classification", MODEL).save_pretrained(tmp_path / "model")
    assert scores(workspace, tmp_path / "model") == by_name


def test_a_folder_without_a_model_is_named(workspace, tmp_path):
    with pytest.raises(tw.TownwatchError, match="could not be loaded"):
        scores(workspace, tmp_path)
