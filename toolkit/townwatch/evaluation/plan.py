"""What an evaluation was asked to test."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from townwatch.errors import TownwatchError, listed
from townwatch.evaluation.folds import FEWEST_AREAS, Holdout, rounds_of
from townwatch.evaluation.trial import Method, Trial
from townwatch.options import flag, option_fields
from townwatch.ranking.base import City, Survey
from townwatch.ranking.inputs import choose_features, load_city, load_survey, reads_posts
from townwatch.window import Window
from townwatch.workspace import Workspace

WITH_POSTS, WITHOUT_POSTS = "gp", "gp_without_posts"


@dataclass(frozen=True)
class Plan:
    """The options of `evaluate` that all its studies share."""

    workspace: Workspace
    classifiers: Sequence[str]
    measure: str | None
    features: Sequence[str]
    without: Sequence[str]
    window: Window
    holdout: Holdout
    seed: int
    options: Mapping[str, Any]

    def rankers(self) -> list[Method]:
        """`gp` with and without posts, then the classifiers. Each takes those of the options that it knows."""
        names = list(dict.fromkeys([WITH_POSTS, WITHOUT_POSTS, *self.classifiers]))
        known = {name: option_fields(self.workspace.plugins.get("ranker", name)).keys() for name in names}
        if stray := set(self.options).difference(*known.values()):
            raise TownwatchError(
                f"none of {listed(names)} has the option {flag(min(stray))}.", "name its ranker with --classifier"
            )
        methods: dict[str, Method] = {}
        for name in names:
            options = {key: value for key, value in self.options.items() if key in known[name]}
            ranker = self.workspace.steps.plugin("ranker", name, seed=self.seed, **options)
            if name == WITHOUT_POSTS:
                features = frozenset(f for f in methods[WITH_POSTS].features if not reads_posts(self.workspace, f))
            else:
                features = frozenset(self.chosen(ranker.default_features))
            methods[name] = Method(name, ranker, features)
        return list(methods.values())

    def baseline(self, name: str) -> Method:
        """It keeps its own features, as far as the workspace has their data."""
        ranker = self.workspace.steps.plugin("ranker", name, seed=self.seed)
        return Method(name, ranker, frozenset(choose_features(self.workspace, [*ranker.default_features, "distance"])))

    def chosen(self, defaults: Sequence[str]) -> list[str]:
        return choose_features(self.workspace, defaults, self.features, self.without)

    def survey(self) -> Survey:
        return load_survey(self.workspace, self.measure, FEWEST_AREAS)

    def city(self, methods: Iterable[Method]) -> City:
        return load_city(self.workspace, {name for method in methods for name in method.features}, self.window)

    def trial(self, city: City, survey: Survey) -> Trial:
        return Trial(city, survey, rounds_of(city.areas, survey, self.holdout, self.seed))

    def store(self, table: str, records: Sequence[Mapping[str, Any]]) -> None:
        """Replace a table's rows."""
        self.workspace.execute(f"delete from {table}")
        if records:
            columns = list(records[0])
            self.workspace.insert(table, columns, ([record[name] for name in columns] for record in records))
