"""Numbers and names as a reader outside the trade would have them."""

import math
from collections.abc import Iterable

METHODS = {
    "gp": "The default: location, census figures and posts",
    "gp_without_posts": "The default without posts",
    "rf": "The published method (random forest)",
    "lr": "Pairwise logistic regression",
    "svm": "Pairwise support vector machine",
    "mlp": "Pairwise neural network",
    "best_covariate": "The best census figure alone",
    "coordinates": "Coordinates alone",
    "population": "Population alone",
    "post_count": "Number of posts alone",
    "user_count": "Number of authors alone",
    "venue_count": "Number of venues alone",
    "random": "A random order",
}
SIGNALS = {"sentiment": "Mood of posts", "crime_talk": "Talk of crime and disorder", "estimate": "Estimate from posts"}


def number(value: float | None, sign: str = "") -> str:
    """About three figures. With `sign` "+", a rise shows its plus."""
    if value is None:
        return "–"
    decimals = 0 if isinstance(value, int) or abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    if 0 < abs(value) < 0.01:
        decimals = min(1 - math.floor(math.log10(abs(value))), 3)
    return f"{value:{sign}z,.{decimals}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def words(name: str) -> str:
    """A column's name as words: "helpful neighbors"."""
    return name.replace("_", " ")


def signal_name(signal: str) -> str:
    kind, _, detail = signal.partition("/")
    return SIGNALS.get(signal) or (f"Incidents per 30 days ({detail})" if kind == "incidents" else words(signal))


def joined(names: Iterable[str]) -> str:
    """ "a, b and c"."""
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
