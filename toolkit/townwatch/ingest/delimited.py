"""CSV and its kin. Polars reads each run of well-formed rows, and Python's csv module whatever is left."""

import csv
import io
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.columns import column_names, familiar, header_position
from townwatch.ingest.files import RECORD_LIMIT
from townwatch.ingest.sources import LINE, Source

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"
FIRST_ROWS = 60
CAREFUL_STRETCH = 1 << 14  # bytes that the csv module reads, from an odd row on, before Polars is tried again
WIDEST_PATTERN = 200  # columns; beyond this the pattern of a well-formed row is slower than the csv module
_IS_EMPTY = pl.all_horizontal(pl.exclude(LINE).is_null())


class Delimited:
    """The separator and the header are those that fit the first rows best."""

    def __init__(self, source: Source, expected: Collection[str]) -> None:
        csv.field_size_limit(2 * RECORD_LIMIT)
        self._source, start = source, source.file.start
        if start[:200].count("\0") > 3:  # as in UTF-16
            raise source.file.wrong_encoding()
        self.separator = max(SEPARATORS, key=lambda separator: _fit(_first_rows(start, separator)[0], expected))
        rows, ends = _first_rows(start, self.separator)
        if not any(map(any, rows)):
            raise TownwatchError(f"{source.file.name} is empty.", "check that this is the right file")
        position = header_position(rows, expected)
        header, self._header_lines = rows[position], ends[position]
        if len(header) == 1:
            self.separator = NO_SEPARATOR
        self.columns = column_names(header)
        self._fewest_cells = max(number for number, cell in enumerate(header, 1) if cell.strip())
        self._padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
        cell = rf'(?:"(?:[^"]|"")*"|[^"\r\n\x{ord(self.separator):02x}]*)'
        self._well_formed = rf"\A(?:{cell}(?:\x{ord(self.separator):02x}{cell}){{{len(header) - 1}}}\r?\n)*"

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        blocks = self._source.file.blocks()
        above = next(blocks).splitlines(keepends=True)
        self._text(b"".join(above[: self._header_lines]), 1)
        self._line, rest = self._header_lines + 1, b""
        for block in chain([b"".join(above[self._header_lines :])], blocks):
            still_quoted = rest and b'"' not in block
            rest = rest + block if still_quoted else (yield from self._read(rest + block, columns, final=False))
            if len(rest) > RECORD_LIMIT:
                raise self._source.file.too_long()
        yield from self._read(rest, columns, final=True)

    def _read(self, block: bytes, columns: Sequence[str], final: bool) -> Generator[pl.DataFrame, None, bytes]:
        """Yields the block's rows. Returns the start of a row that goes on in the next block."""
        parts, reach = [], CAREFUL_STRETCH
        while block:
            if end := self._well_formed_length(block):
                parts.append(self._quickly(block[:end], columns))
            stop = block.find(b"\n", end + reach) + 1 or len(block)
            lines = io.StringIO(self._text(block[end:stop], self._line), newline="").readlines()
            rows, used = self._carefully(lines, final and stop == len(block))
            if rows:
                schema = {**dict.fromkeys(self.columns, pl.String), LINE: pl.Int64}
                parts.append(without_filler(pl.DataFrame(rows, schema, orient="row"), columns))
            unread = block[stop:]
            block, reach = "".join(lines[used:]).encode() + unread, 2 * reach
            if not unread:
                break
        if parts:
            yield pl.concat(parts)
        return block

    def _well_formed_length(self, block: bytes) -> int:
        if not self._padded and 1 < len(self.columns) <= WIDEST_PATTERN:
            with suppress(pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):  # not UTF-8
                rest = pl.Series([block]).cast(pl.String).str.replace(self._well_formed, "")
                return len(block) - rest.str.len_bytes().item()
        return 0

    def _quickly(self, block: bytes, columns: Sequence[str]) -> pl.DataFrame:
        def read(names: Sequence[str]) -> pl.DataFrame:
            schema = dict.fromkeys(self.columns, pl.String)
            # Behind a line ending, or Polars would take a first cell such as "x^2" for compressed data.
            table = pl.scan_csv(
                b"\n" + block, skip_lines=1, has_header=False, separator=self.separator, schema=schema, null_values=""
            )
            return table.select(map(exactly, names)).collect()

        batch, lines = read(columns), block.count(b"\n")
        # The other columns are read only if they hold line breaks, or may show that a row is not empty.
        if batch.width < len(self.columns) and (batch.height < lines or batch.select(_IS_EMPTY.any()).item()):
            batch = read(self.columns)
        number = self._line + pl.int_range(batch.height, eager=True)
        if batch.height < lines:
            breaks = batch.select(pl.all().str.count_matches("\n", literal=True)).sum_horizontal()
            number += breaks.cum_sum() - breaks
        self._line += lines
        return without_filler(batch.with_columns(number.alias(LINE)), columns)

    def _carefully(self, lines: list[str], final: bool) -> tuple[list[list[Any]], int]:
        """The rows, each with its line last, and how many lines were used. A broken row costs only its first line."""
        rows, used, width = [], 0, len(self.columns)
        while used < len(lines):
            following = map(lines.__getitem__, range(used, len(lines)))
            reader = csv.reader(following, delimiter=self.separator, skipinitialspace=self._padded, strict=True)
            try:
                cells, length = next(reader), reader.line_num
            except csv.Error as error:
                if not final and "end of data" in str(error):
                    break
                cells, length = self._unquoted(lines[used]), 1
            if not cells and lines[used].strip():
                self._source.skip(self._line + used, "a quotation mark is not closed")
            elif len(cells) >= self._fewest_cells and not "".join(cells[width:]).strip():
                rows.append(
                    [*(cell or None for cell in cells[:width]), *[None] * (width - len(cells)), self._line + used]
                )
            elif "".join(cells).strip():
                more = "more" if len(cells) > width else "fewer"
                self._source.skip(self._line + used, f"it has {more} cells than the header's {width}")
                length = 1
            used += length
        self._line += used
        return rows, used

    def _unquoted(self, line: str) -> list[str]:
        """The cells of a line whose quotation marks belong to its text, as in files that quote nothing."""
        balanced = line.count('"') % 2 == 0 or self.separator in ("\t", NO_SEPARATOR)
        return line.rstrip("\r\n").split(self.separator) if balanced else []

    def _text(self, block: bytes, first_line: int) -> str:
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            raise self._source.file.wrong_encoding(first_line + block.count(b"\n", 0, error.start)) from None


def exactly(name: str) -> pl.Expr:
    """The column with this name, even if the name is "*" or looks like a pattern."""
    return pl.col(f"^{pl.escape_regex(name)}$" if name.startswith(("*", "^")) else name)


def without_filler(batch: pl.DataFrame, columns: Sequence[str]) -> pl.DataFrame:
    """These columns and `LINE`, without empty rows and repeats of the header."""
    names = [name for name in batch.columns if name != LINE]
    is_header = pl.all_horizontal(exactly(name).eq_missing(name) for name in names[:2]) & (len(names) > 1)
    return batch.remove(_IS_EMPTY | is_header).select(*map(exactly, columns), LINE)


def _first_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    found = [(row, reader.line_num) for row in islice(reader, FIRST_ROWS)]
    return [row for row, _ in found], [line for _, line in found]


def _fit(rows: list[list[str]], expected: Collection[str]) -> tuple[int, int, int]:
    """How well a separator splits the rows: by familiar names, then by rows as wide as the header."""
    header = rows[header_position(rows, expected)] if rows else []
    return familiar(header, expected), sum(len(row) == len(header) > 1 for row in rows), len(header)
