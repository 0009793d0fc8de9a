"""The one sum in the models' kernels whose terms may be added in any order."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Row = int | np.uint32

compiled = njit(cache=True, nogil=True, error_model="numpy")


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"}, forceinline=True)
def dot(first: Floats, first_row: Row, second: Floats, second_row: Row) -> np.float32:
    """A loop that also wrote to an array would choose its order by where the arrays lie, which varies between runs."""
    total = np.float32(0)
    for column in range(first.shape[1]):
        total += first[first_row, column] * second[second_row, column]
    return total


def padded(rows: NDArray[np.floating]) -> Floats:
    """With columns of zeros that fill whole vector registers."""
    return np.pad(np.ascontiguousarray(rows, np.float32), ((0, 0), (0, -rows.shape[1] % 32)))
