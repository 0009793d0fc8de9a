from dataclasses import dataclass

import numpy as np
import pytest

from townwatch import Averages, Estimate, Featurizer, Ranker, Workspace
from townwatch.registry import Plugins
from townwatch.sentiment.tools import load_tool
from townwatch.testing import check_featurizer, check_ranker, check_sentiment_tool

PLUGINS = Plugins()
IGNORE_THE_FEATURES = {"population", "venue_count", "post_count", "user_count", "random"}


@pytest.mark.parametrize("name", PLUGINS.names("featurizer"))
def test_built_in_featurizers(name):
    check_featurizer(PLUGINS.create("featurizer", name, **({"topics": 5} if name == "topics" else {})))


@pytest.mark.parametrize("name", PLUGINS.names("ranker"))
def test_built_in_rankers(name):
    check_ranker(PLUGINS.create("ranker", name), learns=name not in IGNORE_THE_FEATURES)


@pytest.mark.parametrize("name", ["vader", "textblob"])
def test_built_in_sentiment_tools(tw, name):
    with Workspace() as workspace:
        check_sentiment_tool(load_tool(workspace, name))


def test_a_tool_that_reads_its_neighbours_fails():
    with pytest.raises(AssertionError, match="other texts"):
        check_sentiment_tool(lambda texts: [1 / len(texts)] * len(texts))


def test_an_unseeded_featurizer_fails():
    @dataclass(frozen=True, kw_only=True)
    class Unseeded(Featurizer):
        """Noise."""

        def fit(self, sample):
            return Averages(["noise"], lambda posts: np.random.default_rng().random((len(posts), 1)))

    with pytest.raises(AssertionError, match="same features"):
        check_featurizer(Unseeded())


def test_an_upside_down_ranker_fails():
    @dataclass(frozen=True, kw_only=True)
    class UpsideDown(Ranker):
        """The survey, reversed."""

        default_features = ("distance",)

        def estimate(self, city, survey, areas):
            return Estimate(np.bincount(survey.areas, -survey.values, len(city))[areas])

    with pytest.raises(AssertionError, match="higher score"):
        check_ranker(UpsideDown())
