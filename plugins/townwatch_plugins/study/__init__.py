"""The published study's classifiers, baselines and metrics."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_rankers(register: Register) -> None:
    register_lazily(
        register,
        __name__,
        rf="forest:Forest",
        lr="classifiers:Logistic",
        svm="classifiers:SupportVectors",
        mlp="classifiers:Perceptron",
        best_covariate="baselines:BestCovariate",
        coordinates="baselines:Coordinates",
        population="baselines:Population",
        venue_count="baselines:VenueCount",
        post_count="baselines:PostCount",
        user_count="baselines:UserCount",
        random="baselines:Random",
    )


@hookimpl
def register_metrics(register: Register) -> None:
    register_lazily(
        register,
        __name__,
        kendall_tau="metrics:kendall_tau",
        tau_x="metrics:tau_x",
        tau_x_published="metrics:tau_x_published",
    )
