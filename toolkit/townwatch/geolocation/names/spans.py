"""A span is a row with the positions of its `first` and `last` word. These expressions look at and around it."""

from dataclasses import dataclass

import polars as pl
from polars import col


@dataclass(frozen=True)
class Word:
    """One word for each span: `first["role"]` is the role of its first, and `(first - 1)["role"]` the one before."""

    words: pl.DataFrame
    position: pl.Expr

    def __getitem__(self, column: str) -> pl.Expr:
        return pl.lit(self.words[column]).gather(self.position)

    def __add__(self, steps: int | pl.Expr) -> Word:
        return Word(self.words, self.position + steps)

    def __sub__(self, steps: int | pl.Expr) -> Word:
        return Word(self.words, self.position - steps)

    def has_role(self, *roles: str) -> pl.Expr:
        return self["role"].is_in(roles)

    def follows(self, *roles: str) -> pl.Expr:
        """Whether a word with one of these roles stands just before this one, with no punctuation between."""
        return (self - 1).has_role(*roles) & ~self["pause"]


def ends(words: pl.DataFrame) -> tuple[Word, Word]:
    return Word(words, col("first")), Word(words, col("last"))


def count_within(flags: pl.Series) -> pl.Expr:
    """How many words of each span are flagged."""
    total = pl.lit(pl.concat([pl.Series([0], dtype=pl.Int32), flags.cum_sum().cast(pl.Int32)]))
    return total.gather(col("last") + 1) - total.gather(col("first"))


def words_since_previous() -> pl.Expr:
    return (col("first") - col("last").shift() - 1).fill_null(col("first"))


def is_linked(words: pl.DataFrame) -> pl.Expr:
    """Whether only a comma, or a word such as "and" or "near", parts a span from the one before."""
    first, _ = ends(words)
    between = col("first") - col("last").shift() - 1
    by_mark = (between == 0) & first["mark"].is_in([",", "/", "@", "-"])
    return (by_mark | ((between == 1) & first.follows("and", "at", "near", "in", "on"))).fill_null(False)


def outermost(spans: pl.DataFrame) -> pl.DataFrame:
    """In order, and without those that lie within another. Of equal spans, the earlier row stays."""
    ordered = spans.sort("first", "last", descending=[False, True], maintain_order=True)
    return ordered.filter((col("last") > col("last").cum_max().shift()).fill_null(True))


def apart(spans: pl.DataFrame, worth: pl.Expr) -> pl.DataFrame:
    """Of two `outermost` spans that overlap, keeps the one that is worth more, or else the first."""
    loses_to_next = (col("last") >= col("first").shift(-1)) & (worth < worth.shift(-1))
    spans = spans.filter(~loses_to_next.fill_null(False))
    return spans.filter(words_since_previous() >= 0)


def with_outcome(spans: pl.DataFrame, where: pl.Expr | pl.Series, outcome: str) -> pl.DataFrame:
    """Gives some spans an outcome with no area."""
    return spans.with_columns(
        outcome=pl.when(where).then(pl.lit(outcome)).otherwise("outcome"),
        area_id=pl.when(where).then(None).otherwise("area_id"),
    )
