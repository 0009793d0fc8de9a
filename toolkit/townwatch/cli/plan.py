from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.cli.rank import Features, Measure, Without
from townwatch.errors import counted


def command(
    budget: Annotated[int, typer.Option(help="How many areas you can survey.")],
    measure: Measure = None,
    features: Features = None,
    without: Without = "",
) -> None:
    """Choose the areas to survey next."""
    result = tw.plan(session.workspace(), budget, measure=measure, features=features, without=without)
    rows = [row | {"left": f"{row['uncertainty_left']:.0%}"} for row in result["areas"]]
    show(
        result,
        table(rows, {"position": "", "area_id": "id", "name": "area", "left": "uncertainty left"}, "Survey next"),
        f"Surveying {counted(len(rows), 'area')} would leave {rows[-1]['left']} of the variance in the estimates.",
        *result["notes"],
        "Next: tw export survey_plan plan.csv",
    )
