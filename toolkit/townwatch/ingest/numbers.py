"""Reads numbers as spreadsheets save them: 1,234.5 or 1.234,5, 12%, $40, (3)."""

from collections.abc import Sequence
from functools import cached_property

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.delimited import exactly
from townwatch.ingest.sources import LINE

NO_FIGURE = r"(?i)^(?:[-–—.:*?]+|#?n/?a|n\.a\.?|nan|null|none|missing|suppressed|[(\[]?[xncz][)\]]?|#[a-z/0]+[!?])$"
CENSUS_NO_ESTIMATE = [-111_111_111.0 * digit for digit in (2, 3, 5, 6, 8, 9)]
OTHER_MARK = {".": ",", ",": "."}
LOOKALIKES = dict(zip("−–－０１２３４５６７８９．，％", "---0123456789.,%"))


def _pattern(decimal: str) -> str:
    whole = rf"(?:\d*|[1-9]\d{{0,2}}(?:[{OTHER_MARK[decimal]}]\d{{2}})*(?:[{OTHER_MARK[decimal]}]\d{{3}})+)"
    return rf"^[-+]?{whole}(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?$".replace(r"\d", "[0-9]")


def _bare(text: pl.Expr) -> pl.Expr:
    """Without units, a spreadsheet's quotes or spaces between thousands, and with any sign in front."""
    text = text.str.replace_many(LOOKALIKES).str.strip_chars().str.replace_all(r"^[=']|[\p{Sc}%\x22]", "")
    text = text.str.replace_all(r"[\s'’]([0-9]{3})", "$1").str.strip_chars()
    return text.str.replace(r"^\(([0-9.,]+)\)$|^([0-9.,]+)-$|^- +([0-9.,]+)$", "-$1$2$3")


def number(text: pl.Expr, decimal: str = ".") -> pl.Expr:
    """Null where the text is not a finite number written with this decimal mark."""
    bare = _bare(text)
    digits = bare.str.replace_all(OTHER_MARK[decimal], "", literal=True).str.replace(",", ".", literal=True)
    value = digits.cast(pl.Float64, strict=False)
    return pl.when(bare.str.contains(_pattern(decimal)) & value.is_finite()).then(value)


def degrees(text: pl.Expr) -> pl.Expr:
    """A latitude or longitude, in which a comma can only be a decimal mark."""
    value = text.str.strip_chars().str.replace_many(LOOKALIKES | {",": "."}).cast(pl.Float64, strict=False)
    return pl.when(value.is_finite()).then(value)


def is_missing(text: pl.Expr) -> pl.Expr:
    """Whether a cell is empty, or says that it has no figure."""
    return text.is_null() | text.str.contains(NO_FIGURE)


class Numbers:
    """Reads the columns of one table. A column whose decimal mark is in doubt takes that of the others.

    `missing` holds the user's own codes for no figure.
    """

    def __init__(
        self, rows: pl.DataFrame, separator: str | None, decimal: str | None = None, missing: Sequence[str] = ()
    ) -> None:
        if decimal not in (None, *OTHER_MARK):
            raise TownwatchError(f"--decimal cannot be {decimal!r}.", "use --decimal . or --decimal ,")
        self.rows, self._separator, self._decimal = rows, separator, decimal
        codes = pl.Series(map(str, missing), dtype=pl.String)
        self._missing_words = codes.str.to_lowercase().to_list()
        self._missing_numbers = CENSUS_NO_ESTIMATE + codes.cast(pl.Float64, strict=False).drop_nulls().to_list()

    def read(self, column: str) -> tuple[pl.Series, pl.DataFrame]:
        """The numbers, null where there is none, and the rows whose cell is neither a number nor marked as missing."""
        text, values = exactly(column), self._values(column).alias(column)
        coded = text.str.to_lowercase().is_in(self._missing_words) | values.is_in(self._missing_numbers)
        missing = self.rows.select(is_missing(text) | coded.fill_null(False)).to_series()
        return values.set(missing, None), self.rows.filter(values.is_null() & ~missing)

    def _values(self, column: str) -> pl.Series:
        texts = self.rows[column]
        if texts.str.contains(r"^-?[0-9]{1,18}$").all():  # quicker, and the usual case in a census table
            return texts.cast(pl.Float64)
        point, comma = self._both_ways(column)
        return comma if (self._decimal or self._mark(column, point, comma)) == "," else point

    def _both_ways(self, column: str) -> tuple[pl.Series, pl.Series]:
        both = self.rows.lazy().select(number(exactly(column), mark).alias(mark) for mark in OTHER_MARK).collect()
        return both["."], both[","]

    @cached_property
    def _marks_shown(self) -> set[str]:
        readings = [self._both_ways(column.name) for column in self.rows if column.dtype == pl.String]
        return {"." if a.count() > b.count() else "," for a, b in readings if a.count() != b.count()}

    def _mark(self, column: str, point: pl.Series, comma: pl.Series) -> str:
        if point.count() != comma.count():
            return "." if point.count() > comma.count() else ","
        differ = point.ne_missing(comma)
        if not differ.any():
            return "."
        if len(self._marks_shown) == 1:
            return min(self._marks_shown)
        if self._separator in (",", None):
            return "."
        row = self.rows.filter(differ).row(0, named=True)
        raise TownwatchError(
            f"{row[column]} (line {row[LINE]}, column {column}) could have a decimal mark or a thousands mark.",
            "say which mark is decimal, with --decimal . or --decimal ,",
        )
