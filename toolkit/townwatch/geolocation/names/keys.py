"""Keys: 64-bit hashes of letters that can be joined and split, so that "Hyde" and "Park" make "#hydepark".

A key is the sum of its letters, each times the next power of BASE. The sums wrap around.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BASE = 0x9E3779B97F4A7C15
INVERSE = pow(BASE, -1, 2**64)


class Keys(NamedTuple):
    values: NDArray[np.uint64]
    sizes: NDArray[Any]
    """How many letters each stands for."""

    def at(self, rows: NDArray[Any]) -> Keys:
        return Keys(self.values.take(rows), self.sizes.take(rows))

    def then(self, following: Keys) -> Keys:
        return Keys(self.values + following.values * _power(BASE, self.sizes), self.sizes + following.sizes)

    def chain(self) -> Chain:
        values, sizes = np.zeros(len(self.values) + 1, np.uint64), np.zeros(len(self.values) + 1, np.int64)
        np.cumsum(self.sizes, out=sizes[1:])
        np.cumsum(self.values * _power(BASE, sizes[:-1]), out=values[1:])
        return Chain(Keys(values, sizes))


class Chain(NamedTuple):
    """Keys in a row, from which the key of any stretch can be read at once."""

    before: Keys

    def between(self, starts: NDArray[Any], ends: NDArray[Any]) -> Keys:
        start, end = self.before.at(starts), self.before.at(ends)
        return Keys((end.values - start.values) * _power(INVERSE, start.sizes), end.sizes - start.sizes)


def key_of(letters: str) -> int:
    return sum(ord(letter) * BASE**position for position, letter in enumerate(letters)) % 2**64


def _power(base: int, exponents: NDArray[Any]) -> NDArray[np.uint64]:
    return _powers(base, int(exponents.max(initial=0)).bit_length()).take(exponents)


@cache
def _powers(base: int, bits: int) -> NDArray[np.uint64]:
    factors = np.full(1 << bits, base, np.uint64)
    factors[0] = 1
    return factors.cumprod(dtype=np.uint64)
