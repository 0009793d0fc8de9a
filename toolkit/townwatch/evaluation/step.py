"""`tw evaluate`: tests rankers and baselines on areas that they did not see."""

from collections.abc import Callable
from datetime import date
from typing import TYPE_CHECKING, Any, Literal, get_args

from townwatch.errors import unknown
from townwatch.evaluation.ablation import Gain, feature_gains
from townwatch.evaluation.availability import TopAreas, by_availability
from townwatch.evaluation.comparison import Comparison, compare
from townwatch.evaluation.folds import Holdout
from townwatch.evaluation.plan import Plan
from townwatch.options import names_in
from townwatch.ranking.inputs import Names
from townwatch.window import Window
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    from townwatch.evaluation.published import SameAreas

Protocol = Literal["hidden", "published"]


class Evaluation(Comparison):
    """A study that was not asked for is an empty list."""

    ablation: list[Gain]
    availability: list[TopAreas]
    published: list[SameAreas]


def evaluate(
    workspace: Workspace,
    classifier: Names = "rf",
    *,
    measure: str | None = None,
    features: Names | None = None,
    without: Names = (),
    since: str | date | None = None,
    until: str | date | None = None,
    holdout: Holdout = "areas",
    metrics: Names = (),
    ablation: bool = False,
    availability: bool = False,
    protocol: Protocol = "hidden",
    seed: int = 0,
    **options: Any,
) -> Evaluation:
    """Test `gp` with and without posts, the named classifiers and the baselines, and say whether the posts helped.

    `options`, such as `tie` and `tune`, go to the rankers that have them.
    """
    for what, given, choices in (("holdout", holdout, Holdout), ("protocol", protocol, Protocol)):
        if given not in get_args(choices):
            raise unknown(what, given, get_args(choices))
    classifier, features, without, metrics = map(names_in, (classifier, features, without, metrics))
    for name in metrics:
        workspace.plugins.get("metric", name)
    window = Window.of_days(since, until, workspace.timezone)
    plan = Plan(workspace, classifier, measure, features, without, window, holdout, seed, options)
    settings: dict[str, Any] = {"classifier": classifier, "measure": measure, "features": features, "without": without}
    settings |= {"since": since, "until": until, "holdout": holdout, "seed": seed, **options}

    def study(asked: bool, name: str, flags: str, work: Callable[[Plan], list[Any]]) -> list[Any]:
        if not asked:
            return []
        step, command = f"evaluate/{name}", f"tw evaluate {flags}"
        return workspace.steps.run(step, command, settings, lambda: {"rows": work(plan)})["rows"]

    with workspace.transaction():
        return Evaluation(
            published=study(protocol == "published", "published", "--protocol published", _published),
            **workspace.steps.run(
                "evaluate", "tw evaluate", settings | {"metrics": metrics}, lambda: compare(plan, metrics)
            ),
            availability=study(availability, "availability", "--availability", by_availability),
            ablation=study(ablation, "ablation", "--ablation", feature_gains),
        )


def _published(plan: Plan) -> list[SameAreas]:
    from townwatch.evaluation.published import on_the_same_areas  # It alone needs polars and the feature engine.

    return on_the_same_areas(plan)
