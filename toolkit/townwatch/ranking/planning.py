"""`tw plan`: the areas whose survey would teach the most about the whole city."""

from collections.abc import Iterator
from typing import Any, TypedDict

import numpy as np
from scipy.linalg.blas import dger

from townwatch.errors import TownwatchError
from townwatch.pairs.base import Positions, in_blocks
from townwatch.progress import track
from townwatch.ranking.base import Ranker, Survey
from townwatch.ranking.inputs import Names, choose_features, load_city, load_waves
from townwatch.ranking.kernels import kernels_of
from townwatch.ranking.process import Process
from townwatch.workspace import Workspace

MOST_TARGETS = 2500
NO_SURVEY = Survey(np.empty(0, np.intp), np.empty(0), np.empty(0))


class Plan(TypedDict):
    measure: str | None
    features: list[str]
    notes: list[str]
    areas: list[dict[str, Any]]
    """The rows of the view `survey_plan`."""


def plan(
    workspace: Workspace, budget: int, *, measure: str | None = None, features: Names | None = None, without: Names = ()
) -> Plan:
    """Choose up to `budget` areas to survey next, with or without a survey so far."""
    if budget < 1:
        raise TownwatchError(f"--budget cannot be {budget}.", "give the number of areas that you can survey")

    def work() -> dict[str, Any]:
        survey = [NO_SURVEY, *load_waves(workspace, measure)][-1]
        city = load_city(workspace, choose_features(workspace, Ranker.default_features, features, without))
        candidates, notes = np.setdiff1d(np.arange(len(city)), survey.areas), []
        if not len(survey):
            notes.append("There is no survey yet, so these areas best span the city's range of places.")
        if not len(candidates):
            candidates = survey.areas
            notes.append("Every area is surveyed, so these are the most worth surveying again.")
        if budget > len(candidates):
            notes.append(f"There are only {len(candidates):,} areas to choose from.")
        picks = choose_areas(Process(kernels_of(city), survey), len(city), candidates, budget)
        rows = [(position, city.areas.ids[area], left) for position, (area, left) in enumerate(picks, 1)]
        workspace.execute("delete from _survey_plan")
        workspace.insert("_survey_plan", ["position", "area_id", "uncertainty_left"], rows)
        return {"measure": survey.measure or None, "features": city.names, "notes": notes}

    settings = {"budget": budget, "measure": measure, "features": features, "without": without or ()}
    summary = workspace.steps.run("plan", f"tw plan --budget {budget}", settings, work)
    return Plan(**summary, areas=workspace.records("select * from survey_plan"))  # type: ignore[typeddict-item]


def choose_areas(process: Process, size: int, candidates: Positions, budget: int) -> Iterator[tuple[int, float]]:
    """One at a time, the area that removes the most variance from all areas, and the share of it then left."""
    everywhere, budget = np.arange(size), min(budget, len(candidates))
    variance = process.predict(everywhere)[0]
    # In a large city a sample of areas stands for the rest.
    targets = np.sort(np.random.default_rng(0).permutation(size)[:MOST_TARGETS])
    with_all = process.covariance_with(everywhere)
    shared = np.vstack([with_all(rows) for rows in in_blocks(targets, size)])
    lessons, is_open, total = np.zeros((budget, size)), np.isin(everywhere, candidates), variance.sum()
    for step in track(range(budget), "Choosing areas"):
        shared[np.arange(len(targets)), targets] = 0  # An area's own variance is counted exactly.
        gain = (np.einsum("ij,ij->j", shared, shared) * size / len(targets) + variance**2) / (variance + process.noise)
        area = int(np.where(is_open, gain, -np.inf).argmax())
        covariance = with_all(np.array([area]))[0] - lessons[:step, area] @ lessons[:step]
        lessons[step] = lesson = covariance / np.sqrt(variance[area] + process.noise)
        shared = dger(-1.0, lesson, lesson[targets], a=shared.T, overwrite_a=True).T  # Less their outer product.
        variance, is_open[area] = variance - lesson**2, False
        yield area, float(variance.sum() / total)
