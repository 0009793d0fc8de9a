"""The demo: every main step, run on the synthetic city."""

import logging
from pathlib import Path
from typing import TypedDict

from scipy.stats import kendalltau

import townwatch as tw
from townwatch.errors import TownwatchError
from townwatch.registry import Plugins
from townwatch.sharing import drafted
from townwatch.synthetic.city import FILES, SyntheticCity

log = logging.getLogger(__name__)

NOTICE = "This city is synthetic: its areas, residents, posts and incidents are all made up."
README = """{notice}

tw demo made this folder, with {areas:,} areas and {posts:,} posts. It is safe to delete.

areas.geojson, posts.csv, places.csv, survey.csv, covariates.csv, incidents.csv and weather.csv
are what an analyst would hold. reports.csv is the same survey with a row for each respondent.
truth.csv is what no analyst has: every area's real trust. tw.db is the workspace.
"""


class Demo(TypedDict):
    folder: str
    report: str
    areas: int
    surveyed: int
    posts: int
    located: int
    located_by_name: int
    kendall_tau: float
    """Agreement with the known truth, among the areas that were not surveyed."""
    changed_area: str
    change_found: bool
    findings: list[str]


def demo(folder: str | Path = "tw-demo", *, small: bool = False, plugins: Plugins | None = None) -> Demo:
    """Generate a synthetic city in a folder of its own, and study it. A second run picks up where the first got to."""
    folder = Path(folder)
    city = SyntheticCity(50, 12_000, surveyed=0.5) if small else SyntheticCity()
    _generate(city, folder)
    with tw.Workspace.create(folder / "tw.db", plugins=plugins) as workspace:
        with workspace.transaction():
            workspace.note_fact("notice", NOTICE)
        _study(workspace, folder)
        log.info("$ tw report report.html")
        report = tw.report(workspace, folder / "report.html")
        located, changed = workspace.steps.summary("geolocate"), city.changed_area
        return {
            "folder": str(folder),
            "report": report["file"],
            "areas": city.areas,
            "surveyed": workspace.value("select sum(surveyed) from ranking"),
            "posts": city.posts,
            "located": located["located"],
            "located_by_name": located["by_method"]["names"],
            "kendall_tau": _agreement_with_truth(workspace, city),
            "changed_area": city.names[changed],
            "change_found": bool(workspace.value("select 1 from alerts where area_id = ?", city.ids[changed])),
            "findings": report["findings"],
        }


def _generate(city: SyntheticCity, folder: Path) -> None:
    """Write the files that are missing. None is ever overwritten."""
    readme, text = folder / "README.txt", README.format(notice=NOTICE, areas=city.areas, posts=city.posts)
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        folder.mkdir(parents=True, exist_ok=True)
        readme.write_text(text, "utf-8")
    elif not readme.is_file() or readme.read_text("utf-8", "replace") != text:
        raise TownwatchError(f"{folder} holds something other than this demo.", "name a new folder: tw demo FOLDER")
    log.info("Making a synthetic city in %s.", folder)
    for name in FILES:
        if not (folder / name).exists():
            with drafted(folder / name, replace=False) as draft:
                city.write_file(name, draft)


def _study(workspace: tw.Workspace, folder: Path) -> None:
    commands = {
        "ingest areas areas.geojson": lambda: tw.ingest_areas(workspace, folder / "areas.geojson"),
        "ingest posts posts.csv": lambda: tw.ingest_posts(workspace, folder / "posts.csv"),
        "ingest places places.csv": lambda: tw.ingest_places(workspace, folder / "places.csv"),
        "ingest survey survey.csv --measure trust": lambda: tw.ingest_survey(
            workspace, folder / "survey.csv", measure="trust"
        ),
        "ingest covariates covariates.csv": lambda: tw.ingest_covariates(workspace, folder / "covariates.csv"),
        "ingest incidents incidents.csv": lambda: tw.ingest_incidents(workspace, folder / "incidents.csv"),
        "ingest series weather.csv": lambda: tw.ingest_series(workspace, folder / "weather.csv"),
        "geolocate": lambda: tw.geolocate(workspace),
        "featurize sentiment": lambda: tw.featurize(workspace, "sentiment"),
        "featurize topics --topics 8": lambda: tw.featurize(workspace, "topics", topics=8),
        "pair": lambda: tw.pair(workspace),
        "rank": lambda: tw.rank(workspace),
        "evaluate": lambda: tw.evaluate(workspace),
        "plan --budget 10": lambda: tw.plan(workspace, budget=10),
        "monitor --period quarter": lambda: tw.monitor(workspace, period="quarter"),
        "trend": lambda: tw.trend(workspace),
        "outlook": lambda: tw.outlook(workspace),
    }
    for command, run in commands.items():
        log.info("$ tw %s", command)
        run()


def _agreement_with_truth(workspace: tw.Workspace, city: SyntheticCity) -> float:
    truth = dict(zip(city.ids, city.trust))
    scores = dict(workspace.rows("select area_id, score from ranking where not surveyed"))
    return float(kendalltau(list(scores.values()), [truth[area] for area in scores]).statistic)
