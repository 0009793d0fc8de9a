"""The `lr`, `svm` and `mlp` rankers: scikit-learn's classifiers on pairs of areas, with the published settings."""

import warnings
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from townwatch.options import option
from townwatch.pairs.base import in_blocks
from townwatch.ranking.pairwise import Labels, PairTable, PairwiseRanker

Matrix = NDArray[np.float32]
Predict = Callable[[Matrix], Labels]
WIDEST_MODEL = 3_000
"""A support vector machine works out a number for each training pair, for every row that it predicts."""
COST = "The cost of a wrong label. Lower gives a simpler model."


@dataclass(frozen=True, kw_only=True)
class ScaledClassifier(PairwiseRanker):
    """Sees each feature of areas on a scale from 0 to 1, set by the surveyed areas."""

    @abstractmethod
    def fit(self, pairs: Matrix, labels: Labels) -> Predict: ...

    def classify(self, train: PairTable, labels: Labels, test: PairTable) -> Labels:
        from sklearn.exceptions import ConvergenceWarning

        surveyed = train.by_area[np.unique(train.first)]
        low, spread = surveyed.min(axis=0), np.ptp(surveyed, axis=0)
        train, test = (
            replace(table, by_area=np.clip((table.by_area - low) / np.where(spread > 0, spread, np.inf), 0, 1))
            for table in (train, test)
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            predict = self.fit(train.matrix(), labels)
        blocks = in_blocks(np.arange(len(test)), max(test.width, WIDEST_MODEL))
        return np.concatenate([predict(test.matrix(rows)) for rows in blocks])


@dataclass(frozen=True, kw_only=True)
class Logistic(ScaledClassifier):
    """Logistic regression with an L1 penalty."""

    cost: float = option(0.1, COST, at_least=1e-6)

    grid: ClassVar = {"cost": (0.1, 0.01, 1, 10)}

    def fit(self, pairs: Matrix, labels: Labels) -> Predict:
        from sklearn.linear_model import LogisticRegression
        from sklearn.multiclass import OneVsRestClassifier

        model = LogisticRegression(alpha=1 / self.cost, l1_ratio=1, solver="newton-cd")
        return OneVsRestClassifier(model).fit(pairs, labels).predict


@dataclass(frozen=True, kw_only=True)
class SupportVectors(ScaledClassifier):
    """A support vector machine with an RBF kernel."""

    cost: float = option(1.0, COST, at_least=1e-6)
    gamma: float = option(0.1, "How fast the kernel falls with distance.", at_least=1e-9)

    grid: ClassVar = {"cost": (1, 0.1, 10), "gamma": (0.1, 0.01, 1)}
    most_pairs = WIDEST_MODEL

    def fit(self, pairs: Matrix, labels: Labels) -> Predict:
        from sklearn.metrics.pairwise import rbf_kernel
        from sklearn.svm import SVC

        # One matrix product gives the kernel many times faster than libsvm's own loop.
        model = SVC(C=self.cost, kernel="precomputed").fit(rbf_kernel(pairs, gamma=self.gamma), labels)
        return lambda unknown: model.predict(rbf_kernel(unknown, pairs, gamma=self.gamma))


@dataclass(frozen=True, kw_only=True)
class Perceptron(ScaledClassifier):
    """A multilayer perceptron, trained by Adam."""

    layers: int = option(3, "The number of hidden layers.", at_least=1, at_most=10)
    units: int = option(100, "The size of each hidden layer.", at_least=1, at_most=2_000)
    epochs: int = option(20, "Passes over the pairs. Many more only memorise the surveyed areas.", at_least=1)

    grid: ClassVar = {"layers": (3, 1), "units": (100, 30)}

    def fit(self, pairs: Matrix, labels: Labels) -> Predict:
        from sklearn.neural_network import MLPClassifier

        batch = min(200, len(pairs) // 10 + 1)  # A small survey still gets ten steps in each pass.
        model = MLPClassifier(
            [self.units] * self.layers, batch_size=batch, max_iter=self.epochs, random_state=self.seed
        )
        return model.fit(pairs, labels).predict
