"""Numbers and names as a reader outside the trade would have them."""

import math
from collections.abc import Iterable
from datetime import date

METHODS = {
    "gp": "The default method",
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


def number(value: float | None, sign: str = "", most_decimals: int = 6) -> str:
    """Two or three figures. With `sign` "+", a rise shows its plus."""
    if value is None:
        return "–"
    decimals = 0 if isinstance(value, int) or abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    if 0 < abs(value) < 0.01:
        decimals = 1 - math.floor(math.log10(abs(value)))
    return f"{value:{sign}z,.{min(decimals, most_decimals)}f}".replace("-", "−")


def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


def pairs_in_order(tau: float | None) -> str:
    """Kendall's tau as the share of pairs that two orders agree on."""
    return percent(None if tau is None else (1 + tau) / 2)


def day(iso: str) -> str:
    """ "2025-01-07" as "7 Jan 2025", and "2025-01" as "Jan 2025"."""
    when = date.fromisoformat(f"{iso}-01"[:10])
    return f"{when.day} {when:%b %Y}" if iso.count("-") == 2 else f"{when:%b %Y}"


def words(name: str) -> str:
    """A column's name as words: "helpful neighbors"."""
    return name.replace("_", " ")


def setting(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(setting, value))
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def signal_name(signal: str) -> str:
    kind, _, detail = signal.partition("/")
    return SIGNALS.get(signal) or (f"Incidents per 30 days ({detail})" if kind == "incidents" else words(signal))


def joined(names: Iterable[str]) -> str:
    """ "a, b and c"."""
    *first, last = names
    return f"{', '.join(first)} and {last}" if first else last
