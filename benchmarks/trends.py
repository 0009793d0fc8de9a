"""Measures tw trend and tw outlook. Times are CPU seconds.

python benchmarks/trends.py counts FILE TIMEZONE   accuracy on a file of date,type,count
python benchmarks/trends.py drift                  temporal against batch topics, on a synthetic stream
python benchmarks/trends.py speed                  on synthetic counts and a million synthetic posts
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import townwatch as tw

DAYS = np.arange("2019-01-01", "2023-01-01", dtype="datetime64[D]")
LIVE_THEMES, THEME_DAYS, THEME_WORDS, POST_WORDS = 24, 180, 30, 8


@contextmanager
def scratch(timezone: str = "UTC") -> Iterator[tw.Workspace]:
    with tempfile.TemporaryDirectory() as folder, tw.Workspace.create(Path(folder, "tw.db"), timezone) as workspace:
        yield workspace


def saved(workspace: tw.Workspace, rows: pl.DataFrame) -> Path:
    rows.write_csv(path := workspace.path.with_name("rows.csv"))
    return path


def synthetic_counts(tension: np.ndarray, types: int, random: np.random.Generator) -> pl.DataFrame:
    """Each day's counts follow the tension of the day before."""
    level = np.exp(0.2 * np.roll(tension, 1) + 0.1 * (DAYS.astype(int) % 7 < 3))
    return pl.concat(
        pl.DataFrame({"date": DAYS, "type": f"type {n}", "count": random.poisson(200 / n * level)})
        for n in range(1, types + 1)
    )


def drifting_posts(tension: np.ndarray, per_day: int, random: np.random.Generator) -> pl.DataFrame:
    """Each post is on one of 24 themes, and each theme gives way to one with new words after six months.

    Talk of the first theme, whatever its words are at the time, rises with tension.
    """
    day = np.arange(len(DAYS)).repeat(per_day)
    tense = random.random(len(day)) < np.exp(0.6 * tension[day]) / LIVE_THEMES
    slot = np.where(tense, 0, random.integers(1, LIVE_THEMES, len(day)))
    theme = (day + slot * THEME_DAYS // LIVE_THEMES + 75) // THEME_DAYS * LIVE_THEMES + slot
    letters = random.choice(list("bdfgklmnprtvz"), ((theme.max() + 1) * THEME_WORDS, 4))
    vocabulary = pl.Series(["o".join(word) + "u" for word in letters])
    words = [
        vocabulary.gather(theme * THEME_WORDS + random.integers(THEME_WORDS, size=len(day))) for _ in range(POST_WORDS)
    ]
    return pl.select(id=np.arange(len(day)), created_at=DAYS[day], text=pl.concat_str(words, separator=" "))


def counts(path: str, timezone: str) -> None:
    with scratch(timezone) as workspace:
        tw.ingest_incidents(workspace, path)
        print(tw.trend(workspace)["comparison"])
        print(workspace.records("select avg(brier) as brier, avg(coverage) as coverage from trend_scores"))
        print(tw.outlook(workspace)["backtest"])


def drift() -> None:
    progressive: dict[str, Any] = {"validation": "progressive", "refit_every": 28}
    for seed in range(2):
        random = np.random.default_rng(seed)
        tension = random.normal(size=len(DAYS))
        with scratch() as workspace:
            tw.ingest_incidents(workspace, saved(workspace, synthetic_counts(tension, 1, random)))
            tw.ingest_posts(workspace, [saved(workspace, drifting_posts(tension, 300, random))])
            for classifier in ("counts", "svc"):
                compared = {"features": ["temporal_topics"], "compare": [["topics"]], "classifier": classifier}
                result = tw.trend(workspace, types=["total"], lags=[1], **progressive, **compared)
                scores = {row["features"]: round(row["macro_f1"], 3) for row in result["comparison"]}
                print(f"seed {seed}, {classifier}: {scores}, no posts {result['comparison'][0]['baseline_f1']:.3f}")


def speed() -> None:
    def timed(label: str, **settings: Any) -> None:
        start = time.process_time()
        tw.trend(workspace, **settings)
        print(f"{label}: {time.process_time() - start:.1f} s", flush=True)

    random = np.random.default_rng(0)
    tension = random.normal(size=len(DAYS))
    with scratch() as workspace:
        tw.ingest_incidents(workspace, saved(workspace, synthetic_counts(tension, 15, random)))
        timed("16 series by 7 lags, no posts")
        tw.ingest_posts(workspace, [saved(workspace, drifting_posts(tension, 1_000_000 // len(DAYS) + 1, random))])
        timed("16 series by 7 lags, a million posts, with tokens and sentiment")
        timed(
            "One series, temporal topics, progressive",
            types=["total"],
            features=["temporal_topics"],
            validation="progressive",
        )


if __name__ == "__main__":
    jobs: dict[str, Any] = {"counts": counts, "drift": drift, "speed": speed}
    if len(sys.argv) < 2 or sys.argv[1] not in jobs:
        sys.exit(__doc__)
    jobs[sys.argv[1]](*sys.argv[2:])
