"""Compiled loop that splits UTF-8 at white space and numbers the distinct words."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

END_OF_TEXT = 0xFF  # never part of UTF-8
Bytes = NDArray[np.uint8]


@njit(cache=True, nogil=True)
def _space_width(data: Bytes, at: int) -> int:
    """The length in bytes of the white space at `at`, as `str.split` sees it, or 0."""
    first = data[at]
    if first < 0xC2:
        return 1 if first <= 32 and (first >= 28 or 9 <= first <= 13) else 0
    if first == 0xC2:
        return 2 if data[at + 1] in (0x85, 0xA0) else 0
    if not 0xE1 <= first <= 0xE3:
        return 0
    code = (first & 0x0F) << 12 | (data[at + 1] & 0x3F) << 6 | data[at + 2] & 0x3F
    return 3 if 0x2000 <= code <= 0x200A or code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000) else 0


@njit(cache=True, nogil=True)
def split(data: Bytes, texts: int, slot_count: int) -> tuple[Bytes, NDArray[np.int32], NDArray[np.int64]]:
    """The distinct words with a space after each, every word's number, and where each text's words start.

    Each text ends in END_OF_TEXT. If the hash table of `slot_count` fills, no offsets are returned.
    """
    slots = np.full(slot_count, -1, np.int32)
    distinct, starts = np.empty(len(data), np.uint8), np.zeros(slot_count // 2 + 2, np.int64)
    ids, offsets = np.empty(len(data) // 2, np.int32), np.zeros(texts + 1, np.int64)
    at = text = words = known = 0
    while at < len(data):
        if data[at] == END_OF_TEXT:
            at, text = at + 1, text + 1
            offsets[text] = words
            continue
        width = _space_width(data, at)
        if width:
            at += width
            continue
        start, code = at, np.uint64(0)
        while 32 < data[at] < 0xC2 or (data[at] != END_OF_TEXT and not _space_width(data, at)):
            code = (code + np.uint64(data[at])) * np.uint64(0x9E3779B97F4A7C15)
            at += 1
        slot, length = np.int64(code >> np.uint64(32)) & (slot_count - 1), at - start
        while slots[slot] >= 0:
            word = slots[slot]
            same = starts[word + 1] - starts[word] == length + 1
            for step in range(length if same else 0):
                same &= distinct[starts[word] + step] == data[start + step]
            if same:
                break
            slot = (slot + 1) & (slot_count - 1)
        if slots[slot] < 0:
            if known > slot_count // 2:
                return distinct[:0], ids[:0], offsets[:0]
            for step in range(length):
                distinct[starts[known] + step] = data[start + step]
            distinct[starts[known] + length] = 32
            starts[known + 1] = starts[known] + length + 1
            slots[slot] = known
            known += 1
        ids[words] = slots[slot]
        words += 1
    return distinct[: starts[known]], ids[:words].copy(), offsets
