from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.cli.plugin_options import takes_options_of
from townwatch.cli.rank import Features, Measure, Since, Until, Without

if TYPE_CHECKING:
    from townwatch.evaluation.step import Evaluation

MOST_BANDS_SHOWN = 20
TAU = {"kendall_tau": "tau", "interval": "95% interval", "auc_erc": "AUC-ERC"}


@takes_options_of("ranker")
def command(
    classifier: Annotated[str, typer.Option(metavar="A,B", help="Rankers to test beside gp: rf, lr, svm, mlp.")] = "rf",
    measure: Measure = None,
    features: Features = None,
    without: Without = "",
    since: Since = None,
    until: Until = None,
    holdout: Annotated[
        Literal["areas", "region"], typer.Option(help="Hide scattered areas, or a whole part of the city at a time.")
    ] = "areas",
    metrics: Annotated[str, typer.Option(metavar="A,B", help="Plugins' metrics to add.", show_default=False)] = "",
    ablation: Annotated[bool, typer.Option("--ablation", help="Also measure what each feature adds.")] = False,
    availability: Annotated[
        bool, typer.Option("--availability", help="Also test on the top 20% to 100% of areas by posts.")
    ] = False,
    protocol: Annotated[
        Literal["hidden", "published"],
        typer.Option(help="published adds the paper's split by time, beside its score on a shuffled survey."),
    ] = "hidden",
    seed: Annotated[int, typer.Option(help="Seed for the folds and the rankers.")] = 0,
    **options: Any,
) -> None:
    """Test rankers and baselines on areas that they did not see, and say whether the posts helped."""
    result = tw.evaluate(
        session.workspace(),
        classifier,
        measure=measure,
        features=features,
        without=without,
        since=since,
        until=until,
        holdout=holdout,
        metrics=metrics,
        ablation=ablation,
        availability=availability,
        protocol=protocol,
        seed=seed,
        **options,
    )
    warning = result["warning"] and f"Warning: {result['warning']}"
    show(result, *_methods(result), _bands(result), *_studies(result), result["sentence"], warning)


def _methods(result: Evaluation) -> list[Any]:
    extra, hidden = result["extra_metrics"], "a region" if result["holdout"] == "region" else "a fifth"
    rows = [
        row | {metric: values[row["method"]] for metric, values in extra.items()}
        for row in _with_interval(result["methods"], "low", "high")
    ]
    columns = {"method": "method", **TAU, "auc_erc_strict": "strict AUC-ERC"} | {metric: metric for metric in extra}
    title = f"{result['measure']}: {result['areas']:,} surveyed areas, hidden {hidden} at a time"
    return [
        table(rows, columns, title),
        "Tau is 1 for the survey's order and 0 for chance. AUC-ERC counts ties as right, so compare it with random's.",
        *(f"No {name} baseline: {reason}" for name, reason in result["skipped"].items()),
        "",
    ]


def _bands(result: Evaluation) -> Any:
    bands = [band for band in result["bands"] if band["method"] == "gp"]
    if len(bands) > MOST_BANDS_SHOWN:
        return "The view evaluation_bands has the error by band of each covariate and of post count.\n"
    rows = [{**band, "span": f"{_short(band['band_from'])} to {_short(band['band_to'])}"} for band in bands]
    columns = {"variable": "by", "span": "band", "areas": "areas", "error": "mean error", "bias": "too high by"}
    return table(rows, columns, "Where gp goes wrong, in the survey's units")


def _short(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.4g}"


def _studies(result: Evaluation) -> list[Any]:
    gains = _with_interval(result["ablation"], "gain_low", "gain_high")
    gain = {"tau_with": "tau with", "tau_without": "without", "gain": "gain", "interval": "95% interval"}
    leak = {"kendall_tau": "tau", "shuffled_tau": "shuffled", "auc_erc": "AUC-ERC", "shuffled_auc_erc": "shuffled"}
    return [
        table(
            [row for row in gains if row["test"] == "leave_one_out"],
            {"method": "method", "feature": "feature", **gain},
            "Each feature left out",
        ),
        table(
            [row for row in gains if row["test"] == "on_off"],
            {"feature": "feature", **gain, "wilcoxon_p": "Wilcoxon p"},
            "Content features on and off, across classifiers and ties",
        ),
        table(
            _with_interval(result["availability"], "low", "high"),
            {"top_percent": "top %", "areas": "areas", "fewest_posts": "fewest posts", "method": "method", **TAU},
            "Only the areas with the most posts",
        ),
        table(
            result["published"],
            {"method": "method", "areas": "areas", **leak, "auc_erc_random": "random"},
            "The published protocol: the same areas, split by time",
        ),
        "A fair test gives a shuffled survey a tau of 0. What it scores here is leak, not skill.\n"
        if result["published"]
        else None,
    ]


def _with_interval(rows: Sequence[Mapping[str, Any]], low: str, high: str) -> list[dict[str, Any]]:
    return [{**row, "interval": f"{row[low]:+.2f} to {row[high]:+.2f}"} for row in rows]
