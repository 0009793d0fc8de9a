from collections.abc import Iterator
from typing import Annotated, Any, Literal

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.errors import counted
from townwatch.monitoring.step import DEFAULT_FEATURES, MonitorSummary

MOST_SIGNALS_SHOWN = 12
ALERT_COLUMNS = ["period", "area_id", "name", "signal", "value", "expected", "authors", "q_value"]


def command(
    period: Annotated[Literal["year", "quarter", "month"], typer.Option(help="How long a period is.")] = "quarter",
    features: Annotated[str, typer.Option(metavar="A,B", help="Featurizers to follow.")] = ",".join(DEFAULT_FEATURES),
    measure: Annotated[str | None, typer.Option(help="The survey's measure, if there are several.")] = None,
) -> None:
    """Follow each area over time, and raise alerts where it changes."""
    result = tw.monitor(session.workspace(), period, features=features, measure=measure)
    show(result, *_alerts(result), *_waves(result))


def _alerts(result: MonitorSummary) -> Iterator[Any]:
    signals, latest = sorted(result["signals"], key=lambda row: -row["alerts"]), result["latest_alerts"]
    title = "Signals" if len(signals) <= MOST_SIGNALS_SHOWN else f"Of {len(signals)} signals, those with most alerts"
    yield table(signals[:MOST_SIGNALS_SHOWN], ["signal", "areas", "first", "last", "tests", "alerts"], title)
    rows = (alert | {"q_value": f"{alert['q_value']:.1g}"} for alert in latest)
    yield table(rows, ALERT_COLUMNS, "Alerts" if len(latest) == result["alerts"] else "The latest alerts")
    tests = counted(result["tests"], "comparison")
    if not signals:
        yield "No area has enough dated posts or incidents to watch."
    elif not result["tests"]:
        shorter = "" if result["period"] == "month" else " Try a shorter --period."
        yield f"No area has a second {result['period']} to compare with its first.{shorter}"
    elif not latest:
        yield f"No alerts: in {tests}, no area moved against its own past and the city by more than chance allows."
    else:
        yield f"{counted(result['alerts'], 'alert')} in {tests}. On average, at most 5% of alerts are chance."
        yield "Text signals are means over authors, and incidents are counted per 30 days."
        yield "The views alerts and signals hold them all. tw serve shows each area's history."


def _waves(result: MonitorSummary) -> Iterator[Any]:
    if waves := result["waves"]:
        title = f"The largest changes in {waves['measure']}, with 90% intervals"
        yield table(waves["largest"], ["area_id", "name", "change", "low", "high", "change_from_posts"], title)
        yield from waves["findings"]
