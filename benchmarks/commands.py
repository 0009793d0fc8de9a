"""Times every command through the CLI and the API, and every web page, and prints the worst gaps first.

A gap is a measurement over its budget. With no folder, it generates synthetic cities of each size.
A city folder holds areas.geojson, posts.csv[.gz] and survey.csv, and may hold places, covariates and incidents.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import httpx
from rich.console import Console

import townwatch as tw
from townwatch.cli.output import table
from townwatch.options import flag

TW = [sys.executable, "-m", "townwatch"]
START_UP, NOTHING_TO_DO, PAGE, MEGABYTES = 2.0, 1.0, 1.0, 2000
SLOWEST_PAGES = 8


class Job(NamedTuple):
    command: str
    arguments: list[Any]
    options: dict[str, Any]
    seconds_per_million_posts: float
    is_step: bool = True

    @property
    def words(self) -> list[str]:
        options = [word for name, value in self.options.items() for word in (flag(name), value)]
        return [str(word) for word in (*self.command.split(), *self.arguments, *options)]

    @property
    def label(self) -> str:
        return " ".join(word for word in self.words if not Path(word).is_absolute())


def jobs(city: Path, out: Path) -> Iterator[Job]:
    measure = (city / "survey.csv").read_text("utf-8").splitlines()[0].split(",")[1]
    files = {file.name.split(".")[0].replace("weather", "series"): file for file in city.iterdir()}
    for kind in ("areas", "posts", "places", "survey", "covariates", "incidents", "series"):
        if kind in files:
            options = {"measure": measure} if kind == "survey" else {}
            yield Job(f"ingest {kind}", [files[kind]], options, 5 * (kind == "posts"), is_step=False)
    yield Job("geolocate", [], {}, 15 if "places" in files else 2)
    for name, seconds in (("terms", 4), ("crime_terms", 2), ("topics", 6), ("doc2vec", 4), ("sentiment", 4)):
        yield Job("featurize", [name], {}, seconds)
    yield Job("pair", [], {}, 1)
    yield Job("rank", [], {"classifier": "rf"}, 5)
    yield Job("rank", [], {}, 2)
    yield Job("evaluate", [], {}, 30)
    yield Job("explain", [first_area(city)], {}, 0, is_step=False)
    yield Job("plan", [], {"budget": 10}, 2)
    yield Job("monitor", [], {}, 10)
    if "incidents" in files:
        yield Job("trend", [], {}, 20)
        yield Job("outlook", [], {}, 10)
    yield Job("export", ["ranking", out / "ranking.geojson"], {}, 0, is_step=False)
    yield Job("report", [out / "report.html"], {}, 1, is_step=False)
    yield Job("status", [], {}, 0, is_step=False)


def first_area(city: Path) -> str:
    return json.loads((city / "areas.geojson").read_bytes())["features"][0]["properties"]["id"]


def run(db: Path, *words: str, stdin: Any = None) -> tuple[float, float]:
    """A command's seconds, and its peak resident megabytes."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([*TW, "--db", db, *words], stdin=stdin, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tw {' '.join(words)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def time_commands(city: Path, out: Path) -> list[dict[str, Any]]:
    db, rows = out / "cli.db", []
    run(db, "init")
    for job in jobs(city, out):
        seconds, megabytes = run(db, *job.words)
        again = run(db, *job.words)[0] if job.is_step else None
        rows.append({"what": job.label, "cli": seconds, "again": again, "megabytes": round(megabytes), "job": job})
    return rows


def time_api(rows: list[dict[str, Any]], out: Path) -> None:
    with tw.Workspace.create(out / "api.db") as workspace:
        for row in rows:
            job, start = row["job"], time.perf_counter()
            getattr(tw, job.command.replace(" ", "_"))(workspace, *job.arguments, **job.options)
            row["api"] = time.perf_counter() - start


def pages(area: str) -> list[str]:
    """A search comes first."""
    from townwatch_plugins.web.catalogue import DATABASE, metadata
    from townwatch_plugins.web.pages import MENU, area_url, view_url

    catalogue = metadata()["databases"][DATABASE]
    paths = [view_url("posts", _search="park"), *MENU, area_url(area), view_url("posts", _area=area)]
    return list(dict.fromkeys([*paths, *map(view_url, [*catalogue["tables"], *catalogue["queries"]])]))


def time_pages(city: Path, out: Path) -> Iterator[dict[str, Any]]:
    command = [*TW, "--db", out / "cli.db", "--json", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            url = json.loads("".join(next(server.stdout) for _ in range(3)))["url"]
            with httpx.Client(base_url=url, timeout=600, trust_env=False) as site:
                paths = pages(first_area(city))
                print(f"The first search waited {site.get(paths[0]).elapsed.total_seconds():.1f} s for the index.")
                times = [(site.get(page).raise_for_status().elapsed.total_seconds(), page) for page in paths]
                for seconds, page in sorted(times, reverse=True)[:SLOWEST_PAGES]:
                    yield {"what": f"page {page}", "cli": seconds, "gap": seconds / PAGE}
        finally:
            server.terminate()


def with_gaps(rows: list[dict[str, Any]], db: Path) -> list[dict[str, Any]]:
    with tw.Workspace(db) as workspace:
        posts = workspace.value("select count(*) from posts")
    for row in rows:
        if "job" in row:
            budget = START_UP + row["job"].seconds_per_million_posts * posts / 1e6
            slowest = max(row["cli"], row.get("api", 0))
            row["gap"] = max(slowest / budget, (row["again"] or 0) / NOTHING_TO_DO, row["megabytes"] / MEGABYTES)
    return [dict.fromkeys(["api", "again", "megabytes"]) | row | {"posts": posts} for row in rows]


def synthetic(folder: Path, areas: int, posts: int, surveyed: float) -> Path:
    # In a child, since the peak memory of a process starts from its parent's.
    script = "import sys, townwatch.synthetic.city as c; c.SyntheticCity({}, {}, surveyed={}).write(sys.argv[1])"
    subprocess.run([sys.executable, "-c", script.format(areas, posts, surveyed), folder], check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("city", nargs="?", type=Path)
    parser.add_argument("--posts", nargs="+", type=int, default=[20_000, 500_000])
    parser.add_argument("--areas", type=int, default=200)
    parser.add_argument("--surveyed", type=float, default=0.4, help="the share of areas")
    parser.add_argument("--cli-only", action="store_true")
    asked = parser.parse_args()
    with TemporaryDirectory() as scratch:
        outs = [Path(scratch, str(posts)) for posts in ([0] if asked.city else asked.posts)]
        cities = [asked.city or synthetic(out / "city", asked.areas, int(out.name), asked.surveyed) for out in outs]
        for out in outs:
            out.mkdir(exist_ok=True)
        by_city = [time_commands(city.absolute(), out) for city, out in zip(cities, outs)]
        results = []
        for rows, city, out in zip(by_city, cities, outs):
            if not asked.cli_only:
                time_api(rows, out)
                rows.extend(time_pages(city, out))
            results += with_gaps(rows, out / "cli.db")
    columns = {"gap": "gap", "what": "what", "posts": "posts", "cli": "seconds", "api": "by API"}
    columns |= {"again": "nothing to do", "megabytes": "peak MB"}
    Console(width=140).print(table(sorted(results, key=lambda row: -row["gap"]), columns))


if __name__ == "__main__":
    main()
