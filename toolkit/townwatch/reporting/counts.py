"""Charts of incident counts, with the forecast that follows them."""

from datetime import date, timedelta
from typing import TYPE_CHECKING

from townwatch.reporting import wording
from townwatch.reporting.charts import Chart, Line

if TYPE_CHECKING:
    from townwatch.reporting.results import Results

RECENT = 56  # days, or months in a monthly feed


def recent_counts(results: Results, dataset: str, kind: str) -> Chart:
    """The last weeks before the forecast, and the forecast with its 90% band."""
    counts = _counts(results, dataset, kind)
    ahead = {row["day"]: row for row in results.view("forecasts", dataset=dataset, type=kind, command="trend")}
    days = _calendar(min(counts), max(ahead or counts))[-RECENT - len(ahead) :]
    rows = [ahead.get(day, {}) for day in days]
    lines = [Line("recorded", [counts.get(day) for day in days], "quiet")]
    if any(row.get("expected") is not None for row in rows):
        lines.append(Line("forecast, with its 90% range", [row.get("expected") for row in rows]))
    band = [None if row.get("low") is None else (row["low"], row["high"]) for row in rows]
    return Chart([wording.day(iso) for iso in days], lines, band, from_zero=True)


def monthly_counts(results: Results, dataset: str, kind: str) -> Chart:
    """The mean per day in each month, which gaps and part months do not pull down."""
    by_month: dict[str, list[int]] = {}
    for day, count in _counts(results, dataset, kind).items():
        by_month.setdefault(day[:7], []).append(count)
    months = _calendar(min(by_month), max(by_month))
    means = [sum(by_month[month]) / len(by_month[month]) if month in by_month else None for month in months]
    return Chart([wording.day(month) for month in months], [Line("recorded", means)], from_zero=True)


def _counts(results: Results, dataset: str, kind: str) -> dict[str, int]:
    """A day that the feed covers, with no row of this type, had none."""
    sql = "select day, count from daily_counts where dataset = ? and type = ?"
    covered, own = (dict(results.workspace.rows(sql, dataset, name)) for name in ("total", kind))
    return dict.fromkeys(covered, 0) | own


def _calendar(first: str, last: str) -> list[str]:
    """Every day from one to the other, or every month if they are months."""
    start, end = (date.fromisoformat(f"{day}-01"[:10]) for day in (first, last))
    days = (start + timedelta(days) for days in range((end - start).days + 1))
    return list(dict.fromkeys(day.isoformat()[: len(first)] for day in days))
