"""How well `gp` ranks areas that it did not see, what each source adds, and what `tw plan` saves.

Usage: python benchmarks/accuracy.py CITY_FOLDER...

A folder holds areas.geojson, posts.csv.gz, survey.csv (id and one measure) and covariates.csv (id, population and
deprivation figures). Only areas with a survey value and 30 posts are surveyed or scored.
"""

import csv
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import kendalltau

import townwatch as tw
from townwatch.ranking.inputs import load_city, load_survey
from townwatch.ranking.kernels import kernels_of
from townwatch.ranking.planning import choose_areas
from townwatch.ranking.process import Process
from townwatch_plugins.rankers.gp import GaussianProcess

MAP, POSTS = ["distance", "covariates"], ["common_users", "terms", "sentiment"]
SOURCES = {
    "default": MAP + POSTS,
    "without posts": MAP,
    **{f"without posts + {name}": [*MAP, name] for name in [*POSTS, "topics", "doc2vec"]},
    "posts alone": POSTS,
    **{f"{name} alone": [name] for name in MAP + POSTS},
}
MOST_SURVEYED = 157
BUDGETS = (10, 20, 40, 80, 160)


def load(folder: Path) -> tuple[tw.City, tw.Survey]:
    with (folder / "survey.csv").open(encoding="utf-8") as file:
        measure = next(csv.reader(file))[1]
    with TemporaryDirectory() as scratch, tw.Workspace.create(Path(scratch, "tw.db")) as workspace:
        tw.ingest_areas(workspace, folder / "areas.geojson")
        tw.ingest_posts(workspace, folder / "posts.csv.gz")
        tw.ingest_covariates(workspace, folder / "covariates.csv")
        tw.ingest_survey(workspace, folder / "survey.csv", measure=measure)
        city = load_city(workspace, {name for names in SOURCES.values() for name in names})
        survey = load_survey(workspace)
    return city, survey.take(city.posts[survey.areas] >= 30)


def splits(survey: tw.Survey, size: int) -> Iterator[np.ndarray]:
    count = 100 if len(survey) < 200 else 10
    return (np.random.default_rng(seed).permutation(survey.areas)[:size] for seed in range(count))


def score(city: tw.City, survey: tw.Survey, surveyed: np.ndarray) -> tuple[float, float]:
    """Kendall's tau on the other areas, and the share of them that their 90% intervals hold."""
    hidden = survey.without(surveyed)
    found = GaussianProcess().estimate(city, survey.without(hidden.areas), hidden.areas)
    held = (found.low <= hidden.values) & (hidden.values <= found.high)
    return np.nan_to_num(kendalltau(found.score, hidden.values).statistic), held.mean()


def compare(city: tw.City, survey: tw.Survey, labels: list[str]) -> None:
    size = min(MOST_SURVEYED, 2 * len(survey) // 3)
    print(f"  {survey.measure}: {size} surveyed, {len(survey) - size} hidden")
    for label in labels:
        tau, held = np.mean([score(city.only(SOURCES[label]), survey, areas) for areas in splits(survey, size)], axis=0)
        print(f"    {label:30} tau {tau:6.3f}   intervals hold {held:.0%}")


def without_deprivation(city: tw.City, survey: tw.Survey) -> tuple[tw.City, tw.Survey]:
    """A measure that the census does not give away: the deprivation figure itself, with population to go on."""
    census = city.features["covariates"]
    population = census.names.index("population")
    hidden = 1 if population == 0 else 0
    features = {**city.features, "covariates": tw.Features(["population"], census.values[:, [population]])}
    values = census.values[survey.areas, hidden].astype(float)
    return replace(city, features=features), replace(survey, values=values, measure=census.names[hidden])


def compare_plans(city: tw.City, survey: tw.Survey) -> None:
    """Plan before any survey, then count the random picks that give the same tau."""
    sizes = np.round(10 * 2 ** np.arange(0, 5.1, 0.5)).astype(int)
    at_random = [np.mean([score(city, survey, areas)[0] for areas in splits(survey, size)]) for size in sizes]
    prior = Process(kernels_of(city), survey.without(survey.areas))
    # One plan is one draw of luck, so each of these may choose from a different half of the areas.
    plans = [
        np.array([area for area, _ in choose_areas(prior, len(city), half, max(BUDGETS))])
        for half in splits(survey, len(survey) // 2)
    ]
    for budget in BUDGETS:
        tau = np.mean([score(city, survey, picks[:budget])[0] for picks in plans])
        same = np.exp(np.interp(tau, at_random, np.log(sizes)))
        print(f"  {budget} planned: tau {tau:.3f}; random {np.interp(budget, sizes, at_random):.3f}, needs {same:.0f}")


def main() -> None:
    for folder in map(Path, sys.argv[1:]):
        city, survey = load(folder)
        print(folder.name)
        compare(city, survey, list(SOURCES))
        compare(*without_deprivation(city, survey), ["default", "without posts"])
        if len(survey) > 5 * max(BUDGETS):
            compare_plans(city.only(SOURCES["default"]), survey)


if __name__ == "__main__":
    main()
