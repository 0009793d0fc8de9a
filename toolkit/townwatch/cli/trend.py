import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.cli.plugin_options import takes_options_of
from townwatch.errors import TownwatchError
from townwatch.options import names_in

if TYPE_CHECKING:
    from townwatch.forecasting.step import TrendSummary

Dataset = Annotated[str | None, typer.Option(help="The feed, such as 311.", show_default="crime")]
Types = Annotated[
    list[str] | None,
    typer.Option("--type", help="A type of incident. Repeat it for more.", show_default="total and the 15 commonest"),
]
Delay = Annotated[int, typer.Option(help="How many days late the feed arrives.")]
SCORES = {
    "macro_f1": "forecaster",
    "baseline_f1": "no posts",
    "mean_reversion_f1": "mean reversion",
    "weekday_f1": "weekday",
    "majority_f1": "majority",
}


@takes_options_of("forecaster", "featurizer")
def command(
    dataset: Dataset = None,
    types: Types = None,
    lag: Annotated[str, typer.Option(help="Days ahead, as 1-7 or 1,3,7.", show_default="1-7; months: 1-3")] = "",
    window: Annotated[str, typer.Option(help="Days in each example and mean. 1,7 also scores the second.")] = "1",
    features: Annotated[
        str,
        typer.Option(help="Featurizers, calendar and series, as a,b.", show_default="terms,sentiment,calendar,series"),
    ] = "",
    compare: Annotated[list[str] | None, typer.Option(help="Other features to score. Repeat it for more.")] = None,
    classifier: Annotated[str, typer.Option(help="counts, the published svc, or a plugin's.")] = "counts",
    validation: Annotated[
        Literal["holdout", "progressive"], typer.Option(help="Fit once, or again as the test days pass.")
    ] = "holdout",
    refit_every: Annotated[int | None, typer.Option(help="Days between progressive fits.", show_default="7")] = None,
    history: Annotated[int | None, typer.Option(help="Days to learn from at each fit.", show_default="all")] = None,
    delay: Delay = 0,
    since: Annotated[str | None, typer.Option(help="Leave out earlier days: 2020, 2020-03 or 2020-03-15.")] = None,
    until: Annotated[str | None, typer.Option(help="Leave out later days.")] = None,
    test_from: Annotated[str | None, typer.Option(help="The first test day.", show_default="the last 20%")] = None,
    **options: Any,
) -> None:
    """Forecast whether each type of incident will go up, and say whether the posts helped."""
    result = tw.trend(
        session.workspace(),
        dataset=dataset,
        types=types or (),
        lags=_numbers(lag, "--lag"),
        windows=_numbers(window, "--window"),
        features=features,
        compare=compare or (),
        classifier=classifier,
        validation=validation,
        refit_every=refit_every,
        history=history,
        delay=delay,
        since=since,
        until=until,
        test_from=test_from,
        **options,
    )
    by_type = [row | {"helped": ", ".join(map(str, row["posts_help_at"]))} for row in result["by_type"]]
    helped = {"helped": "posts help at lag"} if result["with_posts"] else {}
    compared = result["comparison"] if len(result["comparison"]) > 1 else []
    show(
        result,
        _chances(result),
        table(
            by_type, {"type": "type"} | SCORES | helped, f"Macro-F1 from {result['first_test_day']}, mean of the lags"
        ),
        table(
            compared, {"features": "features", "window": "window"} | SCORES | {"posts_help": "posts help"}, "Compared"
        ),
        result["verdict"],
        f"A low {result['unit']} is usually followed by a higher one, so up need not mean high.",
        "Next: tw outlook, for totals against normal",
    )


def _numbers(text: str, option: str) -> list[int]:
    numbers: list[int] = []
    for part in names_in(text):
        found = re.fullmatch(r"(\d{1,4})(?: ?- ?(\d{1,4}))?", part)
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise TownwatchError(f"{option} cannot be {text!r}.", "write it as 3, 1-7 or 1,3,7")
        numbers += span
    return numbers


def _chances(result: TrendSummary) -> Any:
    rows: dict[str, dict[str, str]] = {}
    for row in result["forecasts"]:
        rows.setdefault(row["type"], {"type": row["type"]})[f"+{row['lag']}"] = f"{row['probability_up']:4.0%}"
    title = f"The chance of more than on {result['made_on']}, by {result['unit']}s ahead"
    return table(rows.values(), list(next(iter(rows.values()))), title)
