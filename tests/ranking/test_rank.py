import pytest
from scipy.stats import kendalltau

from driver import area_id, inside

MAP = ["--features", "distance,covariates"]
PLUGINS = """
from dataclasses import dataclass
import numpy as np
from townwatch import Estimate, PairFeature, Ranker, hookimpl
from townwatch.pairs.base import Pairs

def ranker(result):
    @dataclass(frozen=True, kw_only=True)
    class Custom(Ranker):
        default_features = ("distance",)
        def estimate(self, city, survey, areas):
            return result(areas)
    return Custom

def pair_feature(values):
    class Blocks(Pairs):
        def block(self, rows, columns):
            return values(rows[:, None], columns)
    @dataclass(frozen=True, kw_only=True)
    class Custom(PairFeature):
        reads_posts = False
        def fit(self, areas, posts):
            return Blocks()
    return Custom

@hookimpl
def register_rankers(register):
    register("by_id", ranker(Estimate))
    register("raises", ranker(lambda areas: 1 / 0))
    register("short", ranker(lambda areas: Estimate(areas[1:])))
    register("nan", ranker(lambda areas: Estimate(areas * np.nan)))
    register("bare", ranker(lambda areas: areas))

@hookimpl
def register_pair_features(register):
    register("same_row", pair_feature(lambda rows, columns: rows // 6 == columns // 6))
    register("raises", pair_feature(lambda rows, columns: 1 / 0))
    register("short", pair_feature(lambda rows, columns: columns))
    register("nan", pair_feature(lambda rows, columns: rows * columns * np.nan))
"""


def hidden_tau(tw, truth):
    rows = tw.rows("select area_id, score from ranking where not surveyed")
    return kendalltau([truth[area] for area, _ in rows], [score for _, score in rows]).statistic


@pytest.fixture
def plugins(tw):
    return ["--plugins-dir", tw.write("plugins/mine.py", PLUGINS).parent]


def test_every_area_is_ranked_with_intervals(tw, surveyed):
    result = tw.json("rank")
    assert result["features"] == ["common_users", "covariates", "distance", "sentiment", "terms"]
    rows = result["areas"]
    assert [row["rank"] for row in rows] == list(range(1, 37))
    assert [row["score"] for row in rows] == sorted((row["score"] for row in rows), reverse=True)
    assert all(row["low"] < row["score"] < row["high"] for row in rows)
    assert all(row["rank_low"] <= row["rank"] <= row["rank_high"] for row in rows)
    assert sum(row["surveyed"] for row in rows) == 18
    cautions = {row["area_id"]: row["caution"] for row in rows if row["caution"]}
    assert cautions == {surveyed.silent: "no posts", surveyed.thin: "few posts"}


def test_posts_add_what_only_they_know(tw, surveyed):
    tw("rank", *MAP)
    without = hidden_tau(tw, surveyed.trust)
    tw("rank")
    assert hidden_tau(tw, surveyed.trust) > max(0.75, without + 0.3)


def test_a_ranking_is_redone_only_when_its_inputs_change(tw, surveyed):
    tw("rank", *MAP)
    assert "Up to date" in tw("rank", *MAP).err
    surveyed.survey(range(30), "--replace")
    assert tw.json("rank", *MAP)["surveyed"] == 30


def test_since_and_until_pick_the_posts(tw, surveyed):
    tw.add_posts([{"id": "late", "created_at": "2023-02-01", "text": "lovely garden", **inside(0)}])
    tw("rank", "--since", "2023")
    assert tw.rows("select area_id, posts from ranking where posts") == [("A00", 1)]
    assert "widen --since" in tw.fails("rank", "--until", "2020", "--features", "terms")


def test_a_city_without_posts_is_ranked_on_its_map(tw):
    tw.add_areas(36)
    tw.ingest("survey", [{"id": area_id(area), "trust": area // 6} for area in range(0, 36, 5)], "--measure", "trust")
    assert tw.json("rank")["features"] == ["distance"]
    assert hidden_tau(tw, {area_id(area): area // 6 for area in range(36)}) > 0.7


def test_a_mere_map_of_a_covariate_is_called_one(tw, town):
    values = {area_id(area): wealth for area, wealth in enumerate(town.wealth)}
    values["A08"] += 25
    town.survey(range(36), values=values)
    assert "largely a map of wealth" in tw("rank", *MAP).out
    assert tw.rows("select area_id, verdict from above_expected limit 1") == [("A08", "above")]


def test_the_latest_wave_is_ranked_with_help_from_the_earlier(tw, town):
    town.survey(range(0, 36, 4), "--wave", "2024")
    tw("rank", *MAP)
    alone = hidden_tau(tw, town.trust)
    town.survey(range(36), "--wave", "2019", values={area: value - 500 for area, value in town.trust.items()})
    result = tw.json("rank", *MAP)
    assert (result["wave"], result["surveyed"]) == ("2024", 9)
    assert hidden_tau(tw, town.trust) > max(0.75, alone)
    assert all(80 < row["score"] < 220 for row in result["areas"])


def test_incident_rates_are_a_feature(tw, town):
    assert "tw ingest survey" in tw.fails("rank")
    town.survey(range(0, 36, 2), values={area_id(area): -mood for area, mood in enumerate(town.mood)})
    assert "tw ingest incidents" in tw.fails("rank", "--features", "incidents")
    thefts = [(area, day) for area, mood in enumerate(town.mood) for day in range(mood + 1)]
    tw.ingest("incidents", [{"date": f"2021-01-{day % 28 + 1:02}", "type": "theft", **inside(a)} for a, day in thefts])
    tw("rank", "--features", "incidents")
    assert hidden_tau(tw, {area_id(area): -mood for area, mood in enumerate(town.mood)}) > 0.9


def test_bad_choices_name_the_cause(tw, town):
    town.survey(range(3))
    assert "too few areas" in tw.fails("rank")
    town.survey(range(12), "--name", "safety")
    assert "--measure" in tw.fails("rank")
    assert "try safety" in tw.fails("rank", "--measure", "safty")
    assert "try terms" in tw.fails("rank", "--measure", "safety", "--without", "term")
    assert "no feature is left" in tw.fails("rank", "--measure", "safety", "--features", "terms", "--without", "terms")
    assert "gp has no option --tie" in tw.fails("rank", "--tie", "0.4")
    assert "no ranker named 'forest'" in tw.fails("rank", "--classifier", "forest")


def test_a_faulty_plugin_is_named_and_spoils_nothing(tw, surveyed, plugins):
    assert tw.json(*plugins, "rank", "--classifier", "by_id")["areas"][0]["area_id"] == "A35"
    for name in ("raises", "short", "nan", "bare"):
        assert f"ranker {name} failed" in tw.fails(*plugins, "rank", "--classifier", name)
    for name in ("raises", "short", "nan"):
        assert f"pair feature {name} failed" in tw.fails(*plugins, "pair", "--features", f"distance,{name}")
        assert f"pair feature {name} failed" in tw.fails(*plugins, "rank", "--features", name)


def test_a_new_pair_feature_works_in_gp(tw, plugins):
    values = {area_id(area): [3, 1, 5, 2, 6, 4][area // 6] for area in range(36)}
    tw.add_areas(36)
    tw.ingest("survey", [{"id": area, "trust": values[area]} for area in list(values)[::2]], "--measure", "trust")
    tw(*plugins, "rank", "--features", "same_row")
    assert hidden_tau(tw, values) > 0.9
