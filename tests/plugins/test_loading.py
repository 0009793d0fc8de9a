import os
import subprocess
import sys
from pathlib import Path

import pytest

from townwatch.registry import Plugins
from townwatch.testing import check_featurizer

EXAMPLES = Path(__file__).parents[2] / "examples"
FEATURIZER = """
from dataclasses import dataclass
import numpy as np
from townwatch import Averages, Featurizer, hookimpl

@dataclass(frozen=True, kw_only=True)
class Mine(Featurizer):
    def fit(self, sample):
        return Averages(["value"], lambda posts: {})

@hookimpl
def register_featurizers(register):
    register("{}", Mine)
"""


def test_the_example_featurizer_keeps_the_contract():
    check_featurizer(Plugins(EXAMPLES).create("featurizer", "tone"))


def test_a_new_featurizer_works_in_rank_monitor_and_trend(town):
    tone = ["--plugins-dir", EXAMPLES]
    assert "--long" in town(*tone, "featurize", "--help").out
    town(*tone, "featurize", "tone", "--long", 70)
    town(*tone, "rank", "--features", "tone")
    assert town.rows("select count(*) from ranking_parts where feature = 'tone' and contribution != 0")[0][0] > 0
    town(*tone, "monitor", "--period", "year", "--features", "tone")
    assert town.rows("select 1 from signals where signal like '%is_long'")
    town(*tone, "trend", "--type", "total", "--lag", 1, "--features", "tone", "--classifier", "svc")
    assert town.rows("select features from trend_comparison") == [("tone",)]


@pytest.mark.parametrize(
    "source",
    ["1 / 0", "import missing", "def broken(", "from townwatch import *\n@hookimpl\ndef register_rankrs(): ..."],
)
def test_a_plugin_that_fails_to_load_is_named_and_the_rest_work(tw, source):
    tw.write("plugins/broken.py", source)
    tw.write("plugins/mine.py", FEATURIZER.format("0", "mine"))
    listed = tw("--plugins-dir", "plugins", "plugins")
    assert "broken.py was not loaded" in listed.err and "mine.py" in listed.out


def test_a_plugin_cannot_take_a_built_in_name(town):
    town.write("plugins/mine.py", FEATURIZER.format("1 / 0", "terms"))
    assert "is ignored" in town("--plugins-dir", "plugins", "featurize", "terms").err


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("np.ones(3)", "shape"),
        ("np.ones((len(posts), 2))", "shape"),
        ("np.full((len(posts), 1), np.nan)", "NaN"),
    ],
)
def test_a_faulty_featurizer_is_named_and_spoils_nothing(town, rows, fault):
    town.write("plugins/mine.py", FEATURIZER.format(rows, "mine"))
    message = town.fails("--plugins-dir", "plugins", "rank", "--features", "mine,distance")
    assert "featurizer mine failed" in message and fault in message


def test_editing_a_plugin_makes_its_features_stale(town):
    for value in (1, 2):
        town.write("plugins/mine.py", FEATURIZER.format(f"np.full((len(posts), 1), {value})", "mine"))
        town("--plugins-dir", "plugins", "featurize", "mine")
        assert town.rows("select distinct value from area_features") == [(value,)]


def test_with_gensim_broken_the_rest_works(town):
    town.write("site/gensim.py", "raise ImportError('gensim is broken')")

    def run(command):
        broken = os.environ | {"PYTHONPATH": "site"}
        return subprocess.run([sys.executable, "-m", "townwatch", *command.split()], env=broken, capture_output=True)

    assert run("rank --classifier rf").returncode == 0
    assert b"gensim is broken" in run("featurize topics --engine online").stderr
