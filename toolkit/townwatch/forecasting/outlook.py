"""`tw outlook`: totals for the next two weeks against the seasonal normal."""

from collections.abc import Sequence
from typing import Any, TypedDict

from townwatch.forecasting.step import check_range
from townwatch.options import several
from townwatch.workspace import Workspace


class OutlookSummary(TypedDict):
    dataset: str
    unit: str
    """week, or month in a monthly feed."""
    made_on: str
    counts_through: str
    replay: bool
    city: list[dict[str, Any]]
    areas: int
    unusual_areas: list[dict[str, Any]]
    """The areas and types that are furthest above normal in the first week."""
    backtest: list[dict[str, Any]]
    """For the city and for the areas: mean errors, and the share of totals in their intervals."""
    record: dict[str, Any]
    """How the city's earlier outlooks have turned out."""


def outlook(
    workspace: Workspace,
    *,
    dataset: str | None = None,
    types: Sequence[str] = (),
    as_of: str | None = None,
    delay: int = 0,
) -> OutlookSummary:
    """Issue an outlook from the last whole day, `delay` days ago, or replay the day `as_of`."""
    check_range("delay", [delay], 0)
    types = several(types)

    def work() -> OutlookSummary:
        from townwatch.forecasting.issuing import issue

        return issue(workspace, dataset, types, as_of, delay)

    settings = {"dataset": dataset, "types": types, "as_of": as_of, "delay": delay}
    return workspace.steps.run("outlook", "tw outlook", settings, work)
