"""The words of many texts, held so that work on a word is done once however often it occurs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True)
class Words:
    """Text `n` is `vocabulary[ids[offsets[n]:offsets[n + 1]]]`."""

    vocabulary: pl.Series
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @property
    def rows(self) -> NDArray[np.int32]:
        """The text that each of `ids` is in."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    def lists(self) -> list[list[str]]:
        """Each text's words, for code that need not be fast."""
        words = self.vocabulary.gather(self.ids).to_list()
        return [words[start:end] for start, end in pairwise(self.offsets.tolist())]

    def take(self, rows: NDArray[np.integer]) -> Words:
        """These texts, in this order."""
        starts = self.offsets[rows]
        lengths = self.offsets[1:][rows] - starts
        offsets = offsets_of(lengths)
        return Words(
            self.vocabulary, self.ids[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets
        )

    def compact(self) -> Words:
        """The same texts, without the words that none of them uses."""
        used = np.bincount(self.ids, minlength=len(self.vocabulary)) > 0
        return Words(self.vocabulary.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[self.ids], self.offsets)

    def counts(self, terms: Sequence[str] | pl.Series) -> csr_array:
        """How often each text holds each of these distinct terms. A term is a word, or two with a space between."""
        from scipy.sparse import coo_array

        terms = pl.Series(terms, dtype=pl.String)
        pairs = terms.str.split_exact(" ", 1).struct.rename_fields(["first", "second"]).struct.unnest()
        pairs = pairs.with_row_index("term").drop_nulls()
        rows, columns = self.rows, positions(self.vocabulary, terms)[self.ids]
        if len(pairs):
            first, second = (positions(pairs[word], self.vocabulary) for word in ("first", "second"))
            present = (first >= 0) & (second >= 0)
            pair_rows, codes = self.bigrams()
            found = positions(pl.Series(codes), pl.Series(self._code(first[present], second[present])))
            rows = np.concatenate([rows, pair_rows[found >= 0]])
            columns = np.concatenate([columns, pairs["term"].cast(pl.Int32).to_numpy()[present][found[found >= 0]]])
        known = columns >= 0
        ones = np.ones(known.sum(), np.float32)
        return coo_array((ones, (rows[known], columns[known])), shape=(len(self), len(terms))).tocsr()

    def bigrams(self) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The text and code of every two neighbouring words. `divmod(code, len(vocabulary))` gives their ids."""
        rows = self.rows
        together = rows[1:] == rows[:-1]
        return rows[1:][together], self._code(self.ids[:-1], self.ids[1:])[together]

    def _code(self, first: NDArray[np.int32], second: NDArray[np.int32]) -> NDArray[np.int64]:
        return first.astype(np.int64) * len(self.vocabulary) + second


def split_words(texts: Sequence[str]) -> Words:
    """What `str.split` gives for each text, with case and punctuation as they stand."""
    from townwatch.text.split_kernel import END_OF_TEXT, split

    data = np.frombuffer(bytes([END_OF_TEXT]).join([*map(str.encode, texts), b""]), np.uint8)
    slots = 1 << max(8, (len(data) // 32).bit_length())
    while not len((result := split(data, len(texts), slots))[2]):
        slots *= 4
    distinct, ids, offsets = result
    return Words(pl.Series([distinct.tobytes().decode()]).str.split(" ")[0].head(-1), ids, offsets)


def concatenate(parts: Sequence[Words]) -> Words:
    """The texts of all parts, under one sorted vocabulary."""
    vocabulary = pl.concat([pl.Series(dtype=pl.String), *(part.vocabulary for part in parts)])
    merged = vocabulary.unique().sort()
    renumbered = np.split(positions(vocabulary, merged), np.cumsum([len(part.vocabulary) for part in parts]))
    ids = [np.empty(0, np.int32), *(new[part.ids] for new, part in zip(renumbered, parts))]
    return Words(merged, np.concatenate(ids), offsets_of(np.concatenate([[], *(part.lengths for part in parts)])))


def positions(values: pl.Series, among: pl.Series) -> NDArray[np.int32]:
    """Where each value stands among some distinct values, or -1."""
    found = values.to_frame("key").join(
        among.to_frame("key").with_row_index("position"), on="key", how="left", maintain_order="left"
    )
    return found["position"].cast(pl.Int32).fill_null(-1).to_numpy()


def offsets_of(lengths: NDArray[np.number]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])
