"""CSV and its kin. Polars reads each run of well-formed rows, and Python's csv module whatever is left."""

import csv
import io
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.columns import column_names, familiar, header_position
from townwatch.ingest.files import RECORD_LIMIT
from townwatch.ingest.sources import LINE, Source

SEPARATORS = ",;\t|"
NO_SEPARATOR = "\x1f"
FIRST_ROWS = 60
WIDEST_PATTERN = 200  # columns; beyond this the pattern of a well-formed row is slower than the csv module


class Delimited:
    def __init__(self, source: Source, expected: Collection[str]) -> None:
        csv.field_size_limit(2 * RECORD_LIMIT)
        self._source, start = source, source.file.start
        if "\0" in start[:200]:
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
        self._line, rest = self._header_lines + 1, b"".join(above[self._header_lines :])
        for block in blocks:
            rest = yield from self._read(rest + block, columns, final=False)
            if len(rest) > RECORD_LIMIT:
                raise self._source.file.too_long()
        yield from self._read(rest, columns, final=True)

    def _read(self, block: bytes, columns: Sequence[str], final: bool) -> Any:
        """Yields the block's rows. Returns the start of a row that goes on in the next block."""
        end = self._well_formed_length(block)
        if end:
            yield self._quickly(block[:end], columns)
        lines = io.StringIO(self._text(block[end:], self._line), newline="").readlines()
        rows, used = self._carefully(lines, final)
        self._line += used
        schema = {**dict.fromkeys(self.columns, pl.String), LINE: pl.Int64}
        yield pl.DataFrame(rows, schema, orient="row").select(*columns, LINE)
        return "".join(lines[used:]).encode()

    def _well_formed_length(self, block: bytes) -> int:
        if not self._padded and 1 < len(self.columns) <= WIDEST_PATTERN:
            with suppress(pl.exceptions.ComputeError, pl.exceptions.InvalidOperationError):  # not UTF-8
                rest = pl.Series([block]).cast(pl.String).str.replace(self._well_formed, "")
                return len(block) - rest.str.len_bytes().item()
        return 0

    def _quickly(self, block: bytes, columns: Sequence[str]) -> pl.DataFrame:
        def read(names: Sequence[str]) -> pl.DataFrame:
            schema = dict.fromkeys(self.columns, pl.String)
            table = pl.scan_csv(block, has_header=False, separator=self.separator, schema=schema, null_values="")
            return table.select(map(exactly, names)).collect()

        batch, lines = read(columns), block.count(b"\n")
        number = self._line + pl.int_range(batch.height, eager=True)
        if batch.height < lines:
            breaks = _line_breaks(batch)
            if batch.height + breaks.sum() < lines:
                breaks = _line_breaks(read(self.columns))
            number += breaks.cum_sum() - breaks
        self._line += lines
        return batch.with_columns(number.alias(LINE))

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
        return rows, used

    def _unquoted(self, line: str) -> list[str]:
        """The cells of a line whose quotation marks belong to its text, as in files that quote nothing."""
        balanced = line.count('"') % 2 == 0 or self.separator == "\t"
        return line.rstrip("\r\n").split(self.separator) if balanced else []

    def _text(self, block: bytes, first_line: int) -> str:
        try:
            return block.decode()
        except UnicodeDecodeError as error:
            raise self._source.file.wrong_encoding(first_line + block.count(b"\n", 0, error.start)) from None


def exactly(name: str) -> pl.Expr:
    """The column with this name, even if the name is "*" or looks like a pattern."""
    return pl.col(f"^{pl.escape_regex(name)}$")


def _line_breaks(batch: pl.DataFrame) -> pl.Series:
    return batch.select(pl.all().str.count_matches("\n", literal=True)).sum_horizontal().cast(pl.Int64)


def _first_rows(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    found = [(row, reader.line_num) for row in islice(reader, FIRST_ROWS)]
    return [row for row, _ in found], [line for _, line in found]


def _fit(rows: list[list[str]], expected: Collection[str]) -> tuple[int, int, int]:
    """How well a separator splits the rows: by familiar names, then by rows as wide as the header."""
    header = rows[header_position(rows, expected)] if rows else []
    return familiar(header, expected), sum(len(row) == len(header) > 1 for row in rows), len(header)
