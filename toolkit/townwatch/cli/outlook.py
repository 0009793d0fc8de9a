from typing import TYPE_CHECKING, Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.cli.trend import Dataset, Delay, Types
from townwatch.errors import counted

if TYPE_CHECKING:
    from townwatch.forecasting.outlook import OutlookSummary

FORECAST = ["type", "expected", "90% interval", "normal", "verdict"]


def command(
    dataset: Dataset = None,
    types: Types = None,
    as_of: Annotated[str | None, typer.Option(help="Replay a past day, with only what was known then.")] = None,
    delay: Delay = 0,
) -> None:
    """Forecast the next two weeks' totals against the seasonal normal, for the city and each area."""
    result = tw.outlook(session.workspace(), dataset=dataset, types=types or (), as_of=as_of, delay=delay)
    unit, record = result["unit"], result["record"]
    errors = {"error": "outlook", "last_year_error": "last year", "last_four_error": f"last four {unit}s"}
    backtest = [row | {"held": f"{row['coverage']:.0%}"} for row in result["backtest"]]
    show(
        result,
        f"{'Replay of the outlook' if result['replay'] else 'Outlook'} for {result['dataset']} on {result['made_on']},"
        f" from counts through {result['counts_through']}.\n",
        *(_week(result, lag) for lag in sorted({row["lag"] for row in result["city"]})),
        table(
            map(_readable, result["unusual_areas"]), ["name", *FORECAST], f"Areas most above normal in the first {unit}"
        ),
        table(backtest, {"scope": ""} | errors | {"held": "in the interval"}, f"Mean error in past {unit}s"),
        f"The view outlook has all {counted(result['areas'], 'area')}."
        if result["areas"]
        else "An outlook by area needs areas, and incidents whose coordinates lie in them.",
        f"Of {counted(record['forecasts'], 'total')} in {counted(record['outlooks'], 'earlier outlook')},"
        f" {record['coverage']:.0%} fell in the interval."
        if record["forecasts"]
        else None,
    )


def _week(result: OutlookSummary, lag: int) -> Any:
    rows = [_readable(row) for row in result["city"] if row["lag"] == lag]
    title = " to ".join(dict.fromkeys([rows[0]["first_day"], rows[0]["day"]]))
    return table(rows, [*FORECAST, *(["actual"] if rows[0]["actual"] is not None else [])], title)


def _readable(row: dict[str, Any]) -> dict[str, Any]:
    counts = {name: round(row[name]) for name in ("expected", "normal", "actual") if row.get(name) is not None}
    return row | counts | {"90% interval": f"{row['low']:,.0f} to {row['high']:,.0f}"}
