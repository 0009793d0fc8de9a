"""From single reports to a value for each area, and how far those values can be trusted."""

import numpy as np
import polars as pl

SPLITS = 20


def voices(reports: pl.DataFrame) -> pl.DataFrame:
    """One row for each person and area, in an order that does not depend on the file's.

    `reports` has the columns area, person, value and weight.
    """
    ordered = reports.sort("area", "value", "weight", "person")
    return ordered.group_by("area", "person", maintain_order=True).agg(pl.col("value", "weight").mean())


def by_area(voices: pl.DataFrame) -> pl.DataFrame:
    """The weighted mean, the count, Kish's effective count and the standard deviation of each area's voices."""
    value, weight = pl.col("value"), pl.col("weight")
    mean = (value * weight).sum() / weight.sum()
    effective = weight.sum() ** 2 / (weight**2).sum()
    variance = (weight * (value - mean) ** 2).sum() / weight.sum() * effective / (effective - 1)
    areas = voices.group_by("area", maintain_order=True).agg(
        value=mean, reports=pl.len(), effective_reports=effective, spread=pl.when(pl.len() > 1).then(variance.sqrt())
    )
    # Rounded, so that the same reports give the same rows however the sums were split among cores.
    return areas.with_columns(pl.col(pl.Float64).round_sig_figs(12))


def cronbach_alpha(answers: pl.DataFrame) -> float | None:
    """Over the reports that answer every item."""
    whole = answers.drop_nulls().to_numpy()
    count, items = whole.shape
    if count < 3 or items < 2 or not (total := whole.sum(axis=1).var()):
        return None
    return round(float(items / (items - 1) * (1 - whole.var(axis=0).sum() / total)), 6)


def contrary_items(answers: pl.DataFrame) -> list[str]:
    """The items that run against most of the others, as one does that should be reversed."""
    whole = answers.drop_nulls().to_numpy()
    if len(whole) < 10 or answers.width < 2:
        return []
    loadings = np.linalg.eigh(np.cov(whole.T))[1][:, -1]
    majority = np.sign(np.sign(loadings).sum()) or np.sign(loadings[0])
    return [item for item, loading in zip(answers.columns, loadings * majority) if loading < -0.2]


def split_half_tau(voices: pl.DataFrame) -> float | None:
    """Kendall's tau between the orders of areas that two halves of the people give, averaged over seeded splits."""
    from scipy.stats import kendalltau

    people = voices.with_row_index().select(pl.col("index").min().over("person")).to_series().to_numpy()
    random, taus = np.random.default_rng(0), []
    for _ in range(SPLITS):
        drawn = voices.with_columns(draw=random.random(len(voices))[people])
        first = pl.col("draw").rank("ordinal").over("area") * 2 <= pl.len().over("area")
        halves = by_area(drawn.filter(first)).join(by_area(drawn.remove(first)), on="area")
        if halves.height >= 3:
            taus.append(kendalltau(halves["value"], halves["value_right"]).statistic)
    known = [tau for tau in taus if not np.isnan(tau)]
    return round(float(np.mean(known)), 6) if known else None
