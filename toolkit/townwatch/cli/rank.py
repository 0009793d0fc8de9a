from typing import Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import cell, show, table
from townwatch.cli.plugin_options import takes_options_of
from townwatch.errors import counted

SHOWN_AT_EACH_END = 8

Measure = Annotated[str | None, typer.Option(help="The survey's measure, if there are several.")]
Features = Annotated[
    str | None,
    typer.Option(metavar="A,B", help="Use just these: featurizers, pair features, covariates, incidents or places."),
]
Without = Annotated[str, typer.Option(metavar="A,B", help="Leave these features out.", show_default=False)]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="Use posts from this year, month or day on.")]
Until = Annotated[str | None, typer.Option(metavar="DATE", help="Use posts through this year, month or day.")]


@takes_options_of("ranker")
def command(
    classifier: Annotated[str, typer.Option(help="gp, rf, lr, svm, mlp, or a plugin's.")] = "gp",
    measure: Measure = None,
    features: Features = None,
    without: Without = "",
    since: Since = None,
    until: Until = None,
    **options: Any,
) -> None:
    """Rank every area on the surveyed measure."""
    result = tw.rank(
        session.workspace(),
        classifier,
        measure=measure,
        features=features,
        without=without,
        since=since,
        until=until,
        **options,
    )
    rows = [_readable(row) for row in result["areas"]]
    columns = [name for name in rows[0] if any(row[name] is not None for row in rows)]
    if len(rows) > 3 * SHOWN_AT_EACH_END:
        rows[SHOWN_AT_EACH_END:-SHOWN_AT_EACH_END] = [dict.fromkeys(columns) | {"area": "..."}]
    show(
        result,
        table(rows, columns, f"Areas by {result['measure']}"),
        f"Ranked {counted(len(result['areas']), 'area')} from {result['surveyed']:,} surveyed,"
        f" with {result['ranker']} on {', '.join(result['features'])}.",
        *result["notes"],
        "Next: tw evaluate to see how far to trust it, tw explain AREA, or tw export ranking ranking.csv",
    )


def _readable(row: dict[str, Any]) -> dict[str, Any]:
    return {
        "rank": row["rank"],
        "area": row["name"],
        "score": row["score"],
        "90% interval": span(row["low"], row["high"]),
        "likely rank": span(row["rank_low"], row["rank_high"]),
        "survey": row["survey_value"],
        "caution": row["caution"],
    }


def span(low: float | None, high: float | None) -> str | None:
    return None if low is None else f"{cell(low)} to {cell(high)}"
