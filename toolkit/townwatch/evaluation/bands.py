"""What a method said of each hidden area, and its error by band of each covariate and of post count."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict

import numpy as np

from townwatch.evaluation.agreement import percentiles
from townwatch.evaluation.trial import Method, Trial
from townwatch.ranking.base import Floats

BANDS = 4


class Band(TypedDict):
    method: str
    variable: str
    band: int
    band_from: float
    band_to: float
    areas: int
    rank_error: float
    rank_bias: float
    error: float | None
    bias: float | None


class _Predictions(NamedTuple):
    """An entry for each surveyed area: the mean over the times that it was hidden."""

    score: Floats
    survey_percentile: Floats
    percentile: Floats


def _predictions(trial: Trial, method: Method) -> _Predictions:
    sums, times = np.zeros((3, len(trial.survey))), np.zeros(len(trial.survey))
    for rows, scores in trial.scored(method):
        sums[:, rows] += [scores, percentiles(trial.survey.values[rows]), percentiles(scores)]
        times[rows] += 1
    return _Predictions(*sums / times)


def prediction_records(trial: Trial, method: Method) -> list[dict[str, Any]]:
    ids = [trial.city.areas.ids[area] for area in trial.survey.areas]
    numbers = np.column_stack([trial.survey.values, *_predictions(trial, method)]).tolist()
    names = ("survey", *_Predictions._fields)
    return [{"method": method.name, "area_id": area, **dict(zip(names, row))} for area, row in zip(ids, numbers)]


def error_by_band(trial: Trial, method: Method, variables: Mapping[str, Floats]) -> list[Band]:
    """`variables` have a value for each surveyed area."""
    found, in_units = _predictions(trial, method), method.ranker.in_survey_units
    misplaced, missed = found.percentile - found.survey_percentile, found.score - trial.survey.values
    bands = []
    for variable, values in variables.items():
        quarters = percentiles(values) * BANDS // 100
        for number, quarter in enumerate(np.unique(quarters), 1):
            inside = quarters == quarter
            band = Band(
                method=method.name,
                variable=variable,
                band=number,
                band_from=float(f"{values[inside].min():.7g}"),
                band_to=float(f"{values[inside].max():.7g}"),
                areas=int(inside.sum()),
                rank_error=float(abs(misplaced[inside]).mean()),
                rank_bias=float(misplaced[inside].mean()),
                error=float(abs(missed[inside]).mean()) if in_units else None,
                bias=float(missed[inside].mean()) if in_units else None,
            )
            bands.append(band)
    return bands
