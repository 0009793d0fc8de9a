"""Reads CSV, xlsx and Parquet alike, as batches of text."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.columns import column_names, familiar, find_column, header_position, missing_column, plain
from townwatch.ingest.delimited import FIRST_ROWS, Delimited, exactly, without_filler
from townwatch.ingest.files import RECORD_LIMIT, ZIP, File, open_file
from townwatch.ingest.sources import LINE, Source, recording
from townwatch.workspace import Workspace

PARQUET, OLD_EXCEL = b"PAR1", b"\xd0\xcf\x11\xe0"
ROWS_TO_A_BATCH = 50_000


def is_binary_table(file: File) -> bool:
    return file.head.startswith((ZIP, OLD_EXCEL, PARQUET))


class Table:
    """A file's rows under its header, to be read once.

    `expected` holds the names that its columns are likely to have. They tell the header from a title above it.
    """

    def __init__(self, source: Source, expected: Iterable[str | None] = ()) -> None:
        self.source, self.name = source, source.file.name
        head = source.file.head
        layout = _Parquet if head.startswith(PARQUET) else _Workbook if is_binary_table(source.file) else Delimited
        self._rows = layout(source, {plain(name) for name in expected if name})
        self.columns: list[str] = self._rows.columns
        self.separator: str | None = self._rows.separator

    def find(self, usual: Iterable[str], chosen: str | None = None) -> str | None:
        """The column that the user chose, or else the first with a usual name, in any case and spacing."""
        return find_column(self.columns, usual, chosen)

    def named(self, chosen: str) -> str:
        """The column that the user chose."""
        return self.find((), chosen) or chosen

    def require(self, what: str, option: str, usual: Iterable[str], chosen: str | None = None) -> str:
        """As `find`. With no such column, the error says that `option` names the column of `what`."""
        if column := self.find(usual, chosen):
            return column
        raise missing_column(self.name, what, self.columns, option)

    def batches(self, columns: Iterable[str | None] | None = None) -> Iterator[pl.DataFrame]:
        """These columns (or all) as text, null where empty, and `LINE`. Empty rows and repeated headers are dropped."""
        names = [name for name in dict.fromkeys(columns or self.columns) if name]
        return (batch for batch in self._rows.batches(names) if batch.height)

    def read(self) -> pl.DataFrame:
        """The whole table, with no spaces around its cells."""
        batches = list(self.batches())
        if not batches:
            broken = f" that can be read: {self.source.reasons()}" if self.source.skipped else " under its header"
            raise TownwatchError(f"{self.name} has no rows{broken}.", "check that this is the right file")
        cells = pl.exclude(LINE)
        table = pl.concat(batches).with_columns(cells.str.strip_chars().replace("", None))
        return table.remove(pl.all_horizontal(cells.is_null()))


@contextmanager
def open_table(
    workspace: Workspace, kind: str, path: str | Path, encoding: str, expected: Iterable[str | None]
) -> Iterator[Table]:
    """The one table at `path`, to be ingested in this block, whole or not at all."""
    with workspace.transaction(), open_file(path, encoding) as file, recording(workspace, kind, file) as source:
        yield Table(source, expected)


class _Workbook:
    """The sheet with the most familiar header, or else the first that has rows."""

    separator = None

    def __init__(self, source: Source, expected: Collection[str]) -> None:
        import fastexcel

        def header(sheet: pl.DataFrame) -> tuple[int, list[str]]:
            rows = sheet.head(FIRST_ROWS).fill_null("").rows()
            position = header_position(rows, expected)
            return position, list(rows[position])

        try:
            book = fastexcel.read_excel(b"".join(source.file.raw()))
            sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string") for name in book.sheet_names]
        except fastexcel.FastExcelError as error:
            raise _unreadable(source, "a workbook", error) from error
        frames = [pl.DataFrame(sheet) for sheet in sheets if sheet.height and sheet.visible == "visible"]
        if not frames:
            raise TownwatchError(f"{source.file.name} is empty.", "check that this is the right file")
        sheet = max(frames, key=lambda sheet: (familiar(header(sheet)[1], expected), sheet.width > 1))
        position, cells = header(sheet)
        sheet.columns = self.columns = column_names(cells)
        lines = pl.int_range(1, pl.len() + 1).alias(LINE)
        self._sheet = _within_limit(source, sheet.with_columns(pl.all().replace("", None), lines).slice(position + 1))

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        return without_filler(self._sheet, columns).iter_slices(ROWS_TO_A_BATCH)


class _Parquet:
    separator = None

    def __init__(self, source: Source, expected: Collection[str]) -> None:
        self._reading = self._read(source)
        self.columns = next(self._reading)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        self._wanted = columns
        return self._reading

    def _read(self, source: Source) -> Iterator[Any]:
        """Yields the names of the columns, then the batches, and keeps the unpacked copy until they end."""
        with source.file.on_disk() as path:
            try:
                table = pl.scan_parquet(path, glob=False)
                types = table.collect_schema()
                yield types.names()
                for first in range(0, table.select(pl.len()).collect().item(), ROWS_TO_A_BATCH):
                    texts = (_as_text(name, types[name]) for name in self._wanted)
                    lines = pl.int_range(pl.len()).alias(LINE) + first + 1
                    yield _within_limit(source, table.slice(first, ROWS_TO_A_BATCH).select(*texts, lines).collect())
            except pl.exceptions.PolarsError as error:
                raise _unreadable(source, "Parquet", error) from error


def _within_limit(source: Source, rows: pl.DataFrame) -> pl.DataFrame:
    size = pl.sum_horizontal(pl.lit(0), pl.col(pl.String).str.len_bytes())
    if rows.select((size > RECORD_LIMIT).any()).item():
        raise source.file.too_long()
    return rows


def _as_text(name: str, kind: pl.DataType) -> pl.Expr:
    column = exactly(name)
    if kind.is_nested():
        wrapped = pl.struct(column.alias("v")).struct.json_encode()
        text = wrapped.str.strip_prefix('{"v":').str.strip_suffix("}").replace("null", None)
    elif kind == pl.Binary:
        text = column.bin.encode("hex")
    elif kind.is_float():
        text = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    else:
        text = column.dt.to_string() if kind.is_temporal() else column.cast(pl.String)
    return text.replace("", None).alias(name)


def _unreadable(source: Source, kind: str, error: Exception) -> TownwatchError:
    reason = str(error).splitlines()[0]
    return TownwatchError(f"{source.file.name} cannot be read as {kind}: {reason}.", "save it again, or as CSV")
