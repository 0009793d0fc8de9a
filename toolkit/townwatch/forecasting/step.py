"""`tw trend`: will each type go up in the coming days, and did the posts help to tell?"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypedDict

from townwatch.errors import TownwatchError
from townwatch.options import flag, names_in, several
from townwatch.workspace import Workspace

Validation = Literal["holdout", "progressive"]
LONGEST = 90
"""For a lag, a window or a delay."""


class TrendSummary(TypedDict):
    dataset: str
    classifier: str
    features: list[str]
    unit: str
    """day, or month in a monthly feed."""
    first_test_day: str
    made_on: str
    with_posts: bool
    by_type: list[dict[str, Any]]
    """Mean scores over the lags, and the lags at which posts helped."""
    comparison: list[dict[str, Any]]
    """Mean scores of each window and set of features."""
    forecasts: list[dict[str, Any]]
    verdict: str


@dataclass(frozen=True)
class Settings:
    dataset: str | None
    types: Sequence[str]
    lags: Sequence[int]
    windows: Sequence[int]
    features: Sequence[str]
    compare: Sequence[Sequence[str]]
    classifier: str
    validation: Validation
    refit_every: int | None
    history: int | None
    delay: int
    since: str | None
    until: str | None
    test_from: str | None

    def __post_init__(self) -> None:
        check_range("lag", self.lags, 1)
        check_range("window", self.windows, 1)
        check_range("delay", [self.delay], 0)
        for name in ("refit_every", "history"):
            check_range(name, [getattr(self, name)], 1, 100_000)
        if self.validation not in ("holdout", "progressive"):
            raise TownwatchError(f"--validation cannot be {self.validation!r}.", "give holdout or progressive")
        if self.refit_every and self.validation == "holdout":
            raise TownwatchError("holdout fits only once.", "add --validation progressive, or leave out --refit-every")


def check_range(name: str, values: Sequence[int | None], low: int, high: int = LONGEST) -> None:
    for value in values:
        if value is not None and not low <= value <= high:
            raise TownwatchError(f"{flag(name)} cannot be {value}.", f"give a whole number from {low} to {high:,}")


def trend(
    workspace: Workspace,
    *,
    dataset: str | None = None,
    types: Sequence[str] = (),
    lags: int | Sequence[int] = (),
    windows: int | Sequence[int] = (1,),
    features: Sequence[str] = (),
    compare: Sequence[Sequence[str]] = (),
    classifier: str = "counts",
    validation: Validation = "holdout",
    refit_every: int | None = None,
    history: int | None = None,
    delay: int = 0,
    since: str | None = None,
    until: str | None = None,
    test_from: str | None = None,
    **options: Any,
) -> TrendSummary:
    """Backtest a forecaster beside its baselines, then forecast the coming days.

    Each set in `compare`, and each window after the first, is only scored. `options` go to the forecaster
    and the featurizers that take them.
    """
    settings = Settings(
        dataset=dataset,
        types=several(types),
        lags=sorted(set(several(lags))),
        windows=list(dict.fromkeys(several(windows))) or [1],
        features=names_in(features),
        compare=[names_in(each) for each in several(compare)],
        classifier=classifier,
        validation=validation,
        refit_every=refit_every,
        history=history,
        delay=delay,
        since=since,
        until=until,
        test_from=test_from,
    )

    def work() -> TrendSummary:
        from townwatch.forecasting.backtest import run_backtest
        from townwatch.forecasting.design import design
        from townwatch.forecasting.results import store

        experiment, folds = design(workspace, settings, options)
        return store(workspace, experiment, *run_backtest(experiment, folds))

    return workspace.steps.run("trend", "tw trend", asdict(settings) | options, work)
