"""The published classifier."""

import warnings
from dataclasses import dataclass

import numpy as np

from townwatch.forecasting.base import Examples, Forecast, Forecaster, Labelled
from townwatch.options import option


@dataclass(frozen=True)
class SupportVectors(Forecaster):
    """A linear support vector machine on the chosen features. It does not see past counts."""

    svc_c: float = option(1.0, "LinearSVC's C. Smaller values fit the training days less closely.", at_least=1e-6)

    def forecast(self, past: Labelled, now: Examples) -> Forecast:
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.svm import LinearSVC

        rows = past.has_posts if past.has_posts.any() else slice(None)
        features, up = past.features[rows], past.up[rows]
        if up.all() or not up.any() or not features.size:
            return Forecast(np.full(len(now), up.mean()))
        # On centred features the solver needs a fraction of the passes.
        centre = features.mean(axis=0)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=self.svc_c, tol=0.01, random_state=0).fit(features - centre, up)
        # Under the squared hinge loss, the margin estimates 2p - 1.
        return Forecast(np.clip((model.decision_function(now.features - centre) + 1) / 2, 0, 1))
