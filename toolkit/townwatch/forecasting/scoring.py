"""Scores a backtest, and decides whether the posts helped."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.stats import false_discovery_control

from townwatch.forecasting.calendar import Floats

RESAMPLES, FALSE_DISCOVERY_RATE = 10_000, 0.05
SCORED = {
    "macro_f1": "predicted_up",
    "baseline_f1": "no_posts",
    "majority_f1": "majority",
    "weekday_f1": "weekday",
    "mean_reversion_f1": "mean_reversion",
}


def confusion(actual: NDArray[Any], predicted: NDArray[Any]) -> Floats:
    """A row for each day, which marks it as rightly not up, wrong, or rightly up."""
    return np.eye(3)[actual.astype(int) + predicted.astype(int)]


def macro_f1(counts: NDArray[Any]) -> Floats:
    """From sums of `confusion` rows. A class that neither occurs nor is predicted is left out."""
    right, wrong = 2 * counts[..., ::2], counts[..., 1:2]
    return (right / np.maximum(right + wrong, 1)).sum(axis=-1) / (right + wrong > 0).sum(axis=-1)


def score(backtest: pl.DataFrame, blocks: Mapping[tuple[int, int], int], with_posts: list[int]) -> pl.DataFrame:
    """A row for each trial, type and lag.

    `blocks` gives, by trial and lag, how many days in a row are resampled together. `with_posts` lists trials.
    """
    cells = backtest.group_by("trial", "type", "lag", maintain_order=True)
    scores = pl.DataFrame(
        [dict(zip(("trial", "type", "lag"), key)) | _score(days, blocks[key[0], key[2]]) for key, days in cells],
        infer_schema_length=None,
    )
    # Where the forecaster chose, on earlier data, to give the no-post answers, nothing was put to the test.
    tested = (scores["differs"] & scores["trial"].is_in(with_posts)).to_numpy()
    q_values = np.ones(len(scores))
    q_values[tested] = false_discovery_control(scores["p_value"].to_numpy()[tested])
    helped = (pl.col("q_value") <= FALSE_DISCOVERY_RATE) & (pl.col("gain_low") > 0)
    return scores.with_columns(q_value=q_values).with_columns(posts_help=helped).drop("differs", "p_value")


def _score(days: pl.DataFrame, block: int) -> dict[str, Any]:
    marks = {name: confusion(days["actual_up"].to_numpy(), days[column].to_numpy()) for name, column in SCORED.items()}
    differs = bool((days["predicted_up"] != days["no_posts"]).any())
    low, high, p_value = _gain(marks["macro_f1"], marks["baseline_f1"], block) if differs else (0.0, 0.0, 1.0)
    return {
        **{name: float(macro_f1(each.sum(axis=0))) for name, each in marks.items()},
        "test_days": len(days),
        "gain_low": low,
        "gain_high": high,
        "p_value": p_value,
        "differs": differs,
        "brier": ((days["probability_up"] - days["actual_up"]) ** 2).mean(),
        "coverage": days["actual"].is_between(days["low"], days["high"]).mean(),
    }


def _gain(forecaster: Floats, baseline: Floats, block: int) -> tuple[float, float, float]:
    """A block bootstrap: the 95% interval of the gain in macro-F1, and the one-sided p-value of no gain."""
    starts = np.arange(0, len(forecaster), block)
    drawn = np.random.default_rng(0).multinomial(len(starts), np.full(len(starts), 1 / len(starts)), RESAMPLES)
    gains = np.subtract(*(macro_f1(drawn @ np.add.reduceat(marks, starts)) for marks in (forecaster, baseline)))
    low, high = np.quantile(gains, [0.025, 0.975])
    # A few blocks can all favour one side by luck, which resampling them cannot show.
    return float(low), float(high), max((1 + (gains <= 0).sum()) / (1 + RESAMPLES), 0.5 ** len(starts))
