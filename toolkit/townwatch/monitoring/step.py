"""`tw monitor`: signals by area and period, and alerts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from townwatch.errors import unknown
from townwatch.options import names_in
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    from townwatch.monitoring.waves import WaveSummary

MEMORY = {"year": 4, "quarter": 8, "month": 12}
"""How many earlier periods make up an area's past."""
DEFAULT_FEATURES = ("sentiment", "crime_terms")


class SignalSummary(TypedDict):
    signal: str
    areas: int
    first: str
    last: str
    tests: int
    alerts: int


class MonitorSummary(TypedDict):
    period: str
    signals: list[SignalSummary]
    tests: int
    alerts: int
    latest_alerts: list[dict[str, Any]]
    """The first few rows of the view `alerts`, newest first, with each area's name."""
    waves: WaveSummary | None


def monitor(
    workspace: Workspace,
    period: str = "quarter",
    *,
    features: str | Sequence[str] = DEFAULT_FEATURES,
    measure: str | None = None,
) -> MonitorSummary:
    """Follow each area's posts and incidents from period to period, and raise alerts where they change."""
    if period not in MEMORY:
        raise unknown("period", period, MEMORY)
    names = sorted(set(names_in(features)))
    for name in names:
        workspace.plugins.get("featurizer", name)

    def work() -> MonitorSummary:
        from townwatch.monitoring.alerts import raise_alerts

        return raise_alerts(workspace, period, names, measure)

    return workspace.steps.run("monitor", "tw monitor", {"period": period, "features": names, "measure": measure}, work)
