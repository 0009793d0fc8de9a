"""Tests each area and period against the area's own past and the city's common movement.

Votes of any kind are restated as counts of events with the same variance and skew. If nothing changed, a period's
share of its own and its past's events is binomial, which gives p-values that hold for rare events too.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]

POWERS = 5
"""Votes are summed to the powers 0 to 4."""
LARGEST_RESIDUAL = 2.5
"""In standard errors. An area that moves further pulls no harder on the city's movement and wobble."""
CAPPED_SQUARE = 0.9776
"""The mean square of normal residuals that are capped so."""
LOOSENESS = 0.15
"""Areas follow the city's movement only to within this share of it."""
MOST_BORROWED = 4
"""The city's past counts for at most this many times an area's own."""
LEAST_SKEW = 0.02
SPIKE = 1e-3


class Changes(NamedTuple):
    """By period and area. NaN where there is no value, or no past to compare it with."""

    expected: Floats
    p_value: Floats


class Events(NamedTuple):
    """Areas' votes in a period and its past, as counts. Levels and effects are logs of rates, divided by `size`."""

    now: Floats
    before: Floats
    size: Floats
    """What one event adds to the sum of the votes: 1 for a crime, and negative if the rare votes are the low ones."""
    log_odds: Floats
    """That an event falls in the period, if the city's level there is 0."""
    jump: Floats
    """In events, the size of wild votes in both directions. They show in the kurtosis, and not in the skew."""

    def share(self, level: float | Floats) -> Floats:
        return special.expit(self.log_odds + self.size * level)

    def surplus(self, level: float | Floats) -> Floats:
        return self.now - (self.now + self.before) * self.share(level)

    def variance(self, level: float | Floats) -> Floats:
        """Of the surplus. It is judged from the past alone, so that a change cannot widen its own margin."""
        return self.before * self.share(level)

    def effect(self) -> Floats:
        return (np.log((self.now + 0.5) / (self.before + 0.5)) - self.log_odds) / self.size


def find_changes(sums: Floats, memory: int) -> Changes:
    """`sums[period, k, area]` is the sum of the votes' k-th powers. The past is `memory` periods."""
    with np.errstate(divide="ignore", invalid="ignore"):
        gap, p_value = _test(sums, sums, memory)
        # The return to normal after a spike is no news, so a change must also stand against a past without spikes.
        if (spikes := p_value < SPIKE).any():
            calm_gap, calm_p_value = _test(sums, sums * ~spikes[:, None], memory)
            p_value = np.where(gap * calm_gap < 0, 1, np.fmax(p_value, calm_p_value))
        means = sums[:, 1] / sums[:, 0]
    return Changes(np.clip(means - gap, np.nanmin(means), np.nanmax(means)), p_value)


def q_values(p_values: Floats) -> Floats:
    """Benjamini and Hochberg's adjustment. NaN is not a test."""
    tested = np.argsort(p_values)[: np.isfinite(p_values).sum()]
    scaled, adjusted = p_values[tested] * len(tested) / np.arange(1, len(tested) + 1), np.full(len(p_values), np.nan)
    adjusted[tested] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def _test(sums: Floats, history: Floats, memory: int) -> tuple[Floats, Floats]:
    """How far each mean lies from what was expected, and the p-value of that."""
    votes, levels = sums[:, 0], np.zeros(len(sums))
    found, moved = np.full((len(Events._fields), *votes.shape), np.nan), np.zeros(votes.shape)
    for period in range(1, len(sums)):
        recent = slice(max(0, period - memory), period)
        past = np.vstack([history[recent].sum(axis=0), levels[recent] @ history[recent, 0]])
        if (areas := (votes[period] > 0) & (past[0] > 0)).any():
            past = _steadied(past[:, areas])
            past_levels = past[-1] / past[0]
            found[:, period, areas] = events = _as_events(sums[period][:, areas], past[:-1], past_levels)
            levels[period] = _city_level(events, past_levels.mean())
            moved[period, areas] = levels[period] - past_levels
    events, level, tested = Events(*found), levels[:, None], np.isfinite(found[0])
    p_values = _p_values(events, level, _wobble(events, level) + (LOOSENESS * moved) ** 2)
    return events.surplus(level) / (1 - events.share(level)) * events.size / votes, np.where(tested, p_values, np.nan)


def _cumulants(sums: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    mean, square, cube, quartic = sums[1:POWERS] / sums[0]
    variance = square - mean**2
    third = cube - 3 * mean * variance - mean**3
    fourth = quartic - 4 * mean * third - 6 * mean**2 * variance - mean**4 - 3 * variance**2
    return mean, np.where(variance > 1e-9 * square, variance, 0), third, fourth


def _steadied(past: Floats) -> Floats:
    """Add votes like the city's to each area's past: many if areas are alike, and few to one that stands out."""
    city = past.sum(axis=1, keepdims=True)
    mean, variance, *_ = _cumulants(city)
    squares, noise = (past[1] / past[0] - mean) ** 2, variance / past[0]
    between = max(0, np.average(squares - noise, weights=past[0])) + np.average(noise, weights=past[0]) / 4
    borrowed = np.fmin(variance / np.maximum(between, squares), MOST_BORROWED * past[0])
    return past + borrowed * city / city[0]


def _as_events(now: Floats, past: Floats, past_level: Floats) -> Events:
    mean, variance, third, fourth = _cumulants(now + past)
    size = np.copysign(np.maximum(np.abs(third) / variance, LEAST_SKEW * np.sqrt(variance)), third)
    size = np.where(variance > 0, size, 1)
    total = (now[0] + past[0]) * variance / size**2
    events = np.clip(now[0] * variance / size**2 + (now[1] - now[0] * mean) / size, 0, total)
    jump = np.sqrt(np.fmax(fourth / variance / size**2 - 1, 0))
    return Events(events, total - events, size, np.log(now[0] / past[0]) - size * past_level, jump)


def _city_level(events: Events, usual: float) -> float:
    """Huber's estimate. The level stays as usual unless the areas pull harder than any one of them can."""

    def reach(level: float) -> Floats:
        return np.abs(events.size) * (LARGEST_RESIDUAL * np.sqrt(events.variance(level)) + 1)

    def pull(level: float) -> float:
        return np.clip(events.size * events.surplus(level), -reach(level), reach(level)).sum()

    eventful = events.now + events.before > 0
    if abs(pull(usual)) <= reach(usual)[eventful].max(initial=0):
        return usual
    return _root(pull, events.effect()[eventful].min(), events.effect()[eventful].max())


def _wobble(events: Events, level: Floats) -> float:
    """The variance of effects from period to period, beyond sampling noise. It errs high by one standard error."""
    telling = events.variance(level) >= 2
    if not telling.any():
        return 0.0
    squares, noise = (events.effect() - level)[telling] ** 2, 1 / (events.variance(level) * events.size**2)[telling]

    def excess(log_wobble: float) -> float:
        weights = 1 / (noise + np.exp(log_wobble))
        margin = min(np.sqrt(2 * weights @ weights), weights.sum() / 2)
        return weights @ (np.minimum(squares * weights, LARGEST_RESIDUAL**2) - CAPPED_SQUARE) + margin

    return np.exp(_root(excess, np.log(noise.min() / 1e4), np.log(4 * (squares + noise).max())))


def _p_values(events: Events, level: Floats, wobble: Floats) -> Floats:
    """The exact two-sided binomial test, weakened by as much as wild votes and the wobble could explain."""
    now, before, share, surplus = events.now, events.before, events.share(level), events.surplus(level)
    tail = np.where(surplus > 0, special.betainc(now, before + 1, share), special.betainc(before, now + 1, 1 - share))
    z = -special.ndtri(np.clip(tail, 1e-300, 0.5))
    # The rate function of a sum of symmetric jumps, over that of a normal sum.
    jumps = np.fmax(z * events.jump / np.sqrt((now + before) * share * (1 - share)), 1e-3)
    wildness = 2 * (jumps * np.arcsinh(jumps) - np.hypot(1, jumps) + 1) / jumps**2
    z = (1 / (wildness * z**2) + wobble / (events.effect() - level) ** 2) ** -0.5
    # One author, or one incident, is never a change.
    return np.where(np.abs(surplus) > 1, 2 * special.ndtr(-z), 1)


def _root(falling: Callable[[float], float], low: float, high: float) -> float:
    """Where a falling function crosses 0, or the end that is nearest to that."""
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if falling(middle) > 0 else (low, middle)
    return (low + high) / 2
