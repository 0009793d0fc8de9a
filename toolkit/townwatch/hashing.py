"""Hashes that stay the same on every machine and in every version."""

from collections.abc import Sequence

import numpy as np
import xxhash
from numpy.typing import NDArray


def hashes(texts: Sequence[str]) -> NDArray[np.int64]:
    """A signed 64-bit hash of each text, which SQLite can store."""
    return np.fromiter(map(xxhash.xxh3_64_intdigest, map(str.encode, texts)), np.uint64, len(texts)).view(np.int64)


def scrambled(keys: NDArray[np.int64], seed: int) -> NDArray[np.int64]:
    """The keys in a new, seeded order (the SplitMix64 finaliser)."""
    mixed = keys.view(np.uint64) + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed ^ (mixed >> np.uint64(31))).view(np.int64)
