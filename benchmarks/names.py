"""Times the matching of place names on one core, or measures what a ranking loses when posts have only names.

Usage: python benchmarks/names.py                 (synthetic posts and 100,000 names)
       python benchmarks/names.py CITY_FOLDER     (areas.geojson, posts.csv.gz, places.csv.gz, survey, covariates)
"""

import csv
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from scipy.stats import kendalltau

import townwatch as tw
from townwatch.ranking.base import run_ranker
from townwatch.ranking.inputs import load_city, load_survey
from townwatch.synthetic import geography
from townwatch.synthetic.city import SyntheticCity
from townwatch_plugins.rankers.gp import GaussianProcess

NAMES, POSTS = 100_000, 500_000
POST_FEATURES, MAP_FEATURES = ["common_users", "terms", "sentiment"], ["distance", "covariates"]
FEWEST_POSTS, FOLDS, REPEATS = 30, 5, 10


def cpu_seconds(db: Path) -> float:
    before = os.times()
    command = [sys.executable, "-m", "townwatch", "--db", str(db), "geolocate"]
    subprocess.run(
        command, check=True, capture_output=True, env=os.environ | {"TW_CORES": "1", "POLARS_MAX_THREADS": "1"}
    )
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def time_matching(folder: Path) -> None:
    city = SyntheticCity(posts=POSTS)
    city.write(folder, ["areas.geojson", "posts.csv"])
    rng, named = city.random("more places"), city.places()
    stems = geography.made_up_names(rng)
    lon, lat = city.points_in(rng.integers(city.areas, size=NAMES), rng).T
    more = pl.DataFrame({"name": geography.place_names(stems, NAMES, rng), "lat": lat, "lon": lon})
    pl.concat([named, more]).unique("name", keep="first", maintain_order=True).head(NAMES).write_csv(
        folder / "places.csv"
    )
    pl.read_csv(folder / "posts.csv", n_rows=1).write_csv(folder / "one.csv")

    seconds = []
    for posts in ("one.csv", "posts.csv"):
        with tw.Workspace.create(folder / f"{posts}.db") as workspace:
            tw.ingest_areas(workspace, folder / "areas.geojson")
            tw.ingest_places(workspace, folder / "places.csv")
            tw.ingest_posts(workspace, folder / posts)
        seconds.append(cpu_seconds(workspace.path))
    print(f"tw geolocate with {NAMES:,} names: start-up {seconds[0]:.2f} CPU seconds,", end=" ")
    print(f"then {POSTS / (seconds[1] - seconds[0]):,.0f} posts a CPU second.")


def compare_rankings(folder: Path, scratch: Path) -> None:
    """Both ways are scored on the same areas: those with a survey value and enough posts by coordinates."""
    with (folder / "survey.csv").open(encoding="utf-8") as file:
        measure = next(csv.reader(file))[1]
    with tw.Workspace.create(scratch / "tw.db") as workspace:
        tw.ingest_areas(workspace, folder / "areas.geojson")
        tw.ingest_posts(workspace, folder / "posts.csv.gz")
        tw.ingest_places(workspace, folder / "places.csv.gz")
        tw.ingest_covariates(workspace, folder / "covariates.csv")
        tw.ingest_survey(workspace, folder / "survey.csv", measure=measure)
        survey = None
        for locators in ("coordinates", "names"):
            located = tw.geolocate(workspace, locators=locators)["located"]
            city = load_city(workspace, POST_FEATURES + MAP_FEATURES)
            if survey is None:
                survey = load_survey(workspace)
                survey = survey.take(city.posts[survey.areas] >= FEWEST_POSTS)
            print(f"By {locators}: {located:,} posts. Kendall's tau on {len(survey.areas)} hidden areas:")
            for features in (POST_FEATURES, POST_FEATURES + MAP_FEATURES, MAP_FEATURES):
                print(f"  {hidden_tau(city.only(features), survey):.2f}  {', '.join(features)}")


def hidden_tau(city: tw.City, survey: tw.Survey) -> float:
    rng, taus = np.random.default_rng(0), []
    for _ in range(REPEATS):
        folds = rng.permutation(len(survey.areas)) % FOLDS
        for fold in range(FOLDS):
            hidden = survey.take(folds == fold)
            estimate = run_ranker("gp", GaussianProcess(), city, survey.take(folds != fold), hidden.areas)
            taus.append(kendalltau(estimate.score, hidden.values).statistic)
    return float(np.mean(taus))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        if sys.argv[1:]:
            compare_rankings(Path(sys.argv[1]), Path(temporary))
        else:
            time_matching(Path(temporary))
