"""`tw evaluate --ablation`: what each feature adds on hidden areas."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypedDict

from townwatch.evaluation.agreement import Tau
from townwatch.evaluation.plan import WITHOUT_POSTS, Plan
from townwatch.evaluation.trial import Method, Trial

CONTENT_FEATURES = ("crime_terms", "topics", "doc2vec")


class Gain(TypedDict):
    measure: str
    test: str
    method: str
    feature: str
    tau_with: float
    tau_without: float
    gain: float
    gain_low: float
    gain_high: float
    wilcoxon_p: float | None


class _Test(NamedTuple):
    """A feature, and the methods that are each run with it and without."""

    name: str
    feature: str
    methods: list[Method]

    def runs(self, switched_on: bool) -> list[Method]:
        switch = frozenset.union if switched_on else frozenset.difference
        methods = [method.using(switch(method.features, [self.feature])) for method in self.methods]
        return [variant for method in methods for variant in dict.fromkeys(method.at_each_tie())]


def feature_gains(plan: Plan) -> list[Gain]:
    rankers = [method for method in plan.rankers() if method.name != WITHOUT_POSTS]
    tests = [_Test("leave_one_out", name, [method]) for method in rankers for name in sorted(method.features)]
    if classifiers := [method for method in rankers if method.pairwise]:
        content = [name for name in plan.chosen([*CONTENT_FEATURES, "distance"]) if name in CONTENT_FEATURES]
        tests += _on_off_tests(classifiers, content)
    runs = [run for test in tests for switched_on in (True, False) for run in test.runs(switched_on)]
    survey = plan.survey()
    trial = plan.trial(plan.city(runs), survey)
    trial.run(runs)
    gains = [_gain(trial, test) for test in tests]
    plan.store("_evaluation_ablation", gains)
    return gains


def _on_off_tests(classifiers: Sequence[Method], content: Sequence[str]) -> Iterator[_Test]:
    """The published test: each content feature, beside every mix of the others."""
    for feature in content:
        others = [name for name in content if name != feature]
        mixes = [mix for size in range(len(content)) for mix in combinations(others, size)]
        methods = [
            method.using([*method.features.difference(content), *mix]) for method in classifiers for mix in mixes
        ]
        yield _Test("on_off", feature, methods)


def _gain(trial: Trial, test: _Test) -> Gain:
    on, off = ([trial.tau(run) for run in test.runs(switched_on)] for switched_on in (True, False))
    gain = Tau.mean(on) - Tau.mean(off)
    low, high = gain.interval()
    return Gain(
        measure=trial.survey.measure,
        test=test.name,
        method=",".join(dict.fromkeys(method.name for method in test.methods)),
        feature=test.feature,
        tau_with=Tau.mean(on).value,
        tau_without=Tau.mean(off).value,
        gain=gain.value,
        gain_low=low,
        gain_high=high,
        wilcoxon_p=_wilcoxon([(a - b).value for a, b in zip(on, off)]) if test.name == "on_off" else None,
    )


def _wilcoxon(gains: list[float]) -> float:
    from scipy.stats import wilcoxon

    return float(wilcoxon(gains).pvalue) if any(gains) else 1.0
