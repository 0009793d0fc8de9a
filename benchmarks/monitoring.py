"""How often `tw monitor`'s test raises false alerts, and finds true changes, in simulated cities.

Usage: python benchmarks/monitoring.py [RUNS]
"""

import sys
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from townwatch.monitoring.changes import POWERS, find_changes, q_values

SECONDS = 30 * 86_400
SCORES = np.array([-0.8, -0.3, 0, 0.4, 0.7, 0.9])
SCORE_SHARES = np.array([0.05, 0.07, 0.13, 0.2, 0.3, 0.25])


@dataclass(frozen=True)
class City:
    """Effects are on the logit or log scale."""

    areas: int = 60
    periods: int = 8
    authors: int = 150  # in the median area and period
    differences: float = 0.4  # between areas
    wobble: float = 0.0  # of each area, from period to period
    movement: float = 0.1  # of the whole city
    loud: float = 0.0  # the share of areas with a regular who is always at the extreme, in some periods


CITIES = {
    "sampling noise only": City(),
    "all areas alike": City(differences=0),
    "areas very unlike": City(differences=1.2),
    "over-dispersed": City(wobble=0.25),
    "large citywide swings": City(movement=0.7),
    "loud authors": City(loud=0.5, authors=25),
    "600 small areas": City(areas=600, authors=12),
    "8 areas, over-dispersed": City(areas=8, periods=4, wobble=0.25),
    "2 periods, over-dispersed": City(periods=2, wobble=0.25),
}


def simulate(city: City, kind: str, changed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Sums of the powers of votes, as `find_changes` takes them."""
    shape = city.periods, city.areas
    authors = rng.poisson(city.authors * rng.lognormal(0, 1, city.areas) * rng.lognormal(0, 0.3, shape))
    effect = city.differences * rng.standard_t(5, city.areas) + rng.normal(0, city.wobble, shape) + 1.5 * changed
    effect += rng.normal(0, city.movement, (city.periods, 1))
    if kind == "incidents":
        counts = rng.poisson(city.authors / 5 * np.exp(effect))
        return np.stack([np.full(shape, SECONDS), *[counts] * (POWERS - 1)], axis=1).astype(float)
    if kind == "crime talk":
        values, share = np.array([1.0, 0.0]), expit(effect - 4)
        shares = np.stack([share, 1 - share], axis=-1)
    else:
        values, shares = SCORES, SCORE_SHARES * np.exp(-effect[..., None] * SCORES)
    votes = rng.multinomial(authors, shares / shares.sum(axis=-1, keepdims=True))
    votes[..., 0] += (rng.random(city.areas) < city.loud) & (rng.random(shape) < 0.3)
    votes[votes.sum(axis=-1) < 5] = 0
    return np.stack([votes @ values**power for power in range(POWERS)], axis=1)


def alerts(sums: np.ndarray) -> np.ndarray:
    p_values = find_changes(sums, memory=8).p_value
    return q_values(p_values.ravel()).reshape(p_values.shape) <= 0.05


def main(runs: int) -> None:
    print(f"{'city':28}{'signal':12}{'any alert, no change':>22}{'false discoveries':>19}{'changes found':>15}")
    for name, city in CITIES.items():
        for kind in ("sentiment", "crime talk", "incidents"):
            rng, figures = np.random.default_rng(0), []
            for _ in range(runs):
                changed = np.zeros((city.periods, city.areas), bool)
                quiet = alerts(simulate(city, kind, changed, rng))
                spiking = rng.choice(city.areas, max(1, city.areas // 20), replace=False)
                changed[rng.integers(1, city.periods, len(spiking)), spiking] = True
                found = alerts(simulate(city, kind, changed, rng))
                figures.append([quiet.any(), found[~changed].sum() / max(1, found.sum()), found[changed].mean()])
            any_alert, false, true = np.mean(figures, axis=0)
            print(f"{name:28}{kind:12}{any_alert:22.1%}{false:19.1%}{true:15.0%}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 400)
