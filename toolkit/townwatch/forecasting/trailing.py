"""Sums and means along the first axis, which is time."""

import numpy as np

from townwatch.forecasting.calendar import Floats


def shifted(values: Floats, by: int) -> Floats:
    """Row t holds row t + by, or NaN past either end."""
    source = np.arange(len(values)) + by
    inside = (source >= 0) & (source < len(values))
    moved = np.full(values.shape, np.nan)
    moved[inside] = values[source[inside]]
    return moved


def summed(values: Floats, offsets: range) -> Floats:
    """Row t holds the sum of the rows t + offset. NaN if any of them is."""
    return sum((shifted(values, offset) for offset in offsets), np.zeros(values.shape))


def faded_sum(values: Floats, half_life: float) -> Floats:
    """Row t holds the sum of the rows through t, each halved for every `half_life` of its age. NaN adds nothing."""
    total, age = np.nan_to_num(values), 1
    # Each pass doubles the number of rows that a sum covers.
    while age < min(len(total), 40 * half_life):
        total[age:] += total[:-age] * 0.5 ** (age / half_life)
        age *= 2
    return total


def faded_mean(values: Floats, half_life: float) -> Floats:
    return faded_sum(values, half_life) / np.maximum(faded_sum(1.0 * ~np.isnan(values), half_life), 1e-9)
