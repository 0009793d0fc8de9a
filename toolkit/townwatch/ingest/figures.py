"""What surveys, covariates and series share: columns of figures, stored without overwriting."""

import re
from collections.abc import Collection, Sequence
from typing import Any, TypedDict

import polars as pl

from townwatch.errors import TownwatchError, listed
from townwatch.ingest.columns import plain
from townwatch.ingest.numbers import Numbers
from townwatch.ingest.sources import LINE, needs_replace
from townwatch.ingest.tables import Table
from townwatch.workspace import Workspace

LABELS = re.compile(
    r"column\d+|unnamed\d+|index|(object|f|area|geo)?id\d*|code|fips|state|county|tract|station|year"
    r"|lat|latitude|lon|lng|long|longitude"
)
CENSUS_MARGIN = re.compile(r"[A-Z]+\d+\w*_\d+P?M")


class Column(TypedDict):
    name: str
    values: int
    lowest: float
    highest: float


def read_figures(
    table: Table, numbers: Numbers, chosen: Sequence[str], keys: Collection[str | None]
) -> tuple[pl.DataFrame, list[str]]:
    """The chosen columns, or all that hold figures, and the names of the others. Unreadable cells are recorded."""
    others = [column for column in table.columns if column not in keys]
    wanted = [table.named(name) for name in chosen] or [
        column for column in others if not LABELS.fullmatch(plain(column)) and not CENSUS_MARGIN.fullmatch(column)
    ]
    figures = []
    for column in dict.fromkeys(wanted):
        values, unreadable = numbers.read(column)
        if values.count() and (chosen or values.count() >= unreadable.height):
            table.source.skip_all(unreadable[LINE], f"only its {column}, which is not a number")
            figures.append(values)
        elif chosen:
            example = (
                f" It has {unreadable[column][0][:60]!r} on line {unreadable[LINE][0]}." if len(unreadable) else ""
            )
            raise TownwatchError(f"the column {column} of {table.name} has no numbers.{example}", "choose another")
    if not figures:
        raise TownwatchError(
            f"{table.name} has no column of figures. Its columns are {listed(table.columns)}.",
            "check the file, or name them with --columns",
        )
    loaded = pl.DataFrame(figures)
    return loaded, [name for name in others if name not in loaded.columns and numbers.rows[name].count()]


def one_each(figures: pl.DataFrame, keys: pl.Series, lines: pl.Series, fix: str) -> dict[tuple[str, str], float]:
    """Each figure by its column and its row's key. Rows may repeat, but not disagree."""
    found: dict[tuple[str, str], tuple[float, int]] = {}
    for column in figures:
        for key, value, line in zip(keys, column, lines):
            if value is not None and (first := found.setdefault((column.name, key), (value, line)))[0] != value:
                raise TownwatchError(f"lines {first[1]} and {line} give {key} different values of {column.name}.", fix)
    return {key: value for key, (value, _) in found.items()}


def as_stored(workspace: Workspace, kind: str, figures: pl.DataFrame) -> pl.DataFrame:
    """A column that differs only in case from a stored one is that one."""
    stored = {name.casefold(): name for (name,) in workspace.rows(f"select distinct name from _{kind}")}
    known = {name: stored.pop(name.casefold()) for name in figures.columns if name.casefold() in stored}
    return figures.rename({name: old for name, old in known.items() if old not in figures.columns})


def stored_rows(workspace: Workspace, kind: str, names: Sequence[str]) -> list[tuple[Any, ...]]:
    return [row for name in names for row in workspace.rows(f"select * from _{kind} where name = ?", name)]


def described(figures: dict[tuple[str, str], float]) -> list[Column]:
    columns: dict[str, list[float]] = {}
    for (name, _), value in figures.items():
        columns.setdefault(name, []).append(value)
    return [Column(name=name, values=len(each), lowest=min(each), highest=max(each)) for name, each in columns.items()]


def store(
    workspace: Workspace, kind: str, rows: list[tuple[Any, ...]], rivals: list[tuple[Any, ...]], replace: bool
) -> bool:
    """Add whole rows to the table of this kind, and say whether it changed.

    `rivals` are the stored rows that `replace` removes. Without it, no row may contradict one of them.
    """
    columns = workspace.rows(f"select name, pk from pragma_table_info('_{kind}')")
    key = [name for name, in_key in columns if in_key]
    old, new = ({row[: len(key)]: row for row in each} for each in (rivals, rows))
    if old == new or (not replace and new.items() <= old.items()):
        return False
    if replace:
        workspace.connection.executemany(
            f"delete from _{kind} where ({', '.join(key)}) = ({', '.join('?' * len(key))})", old
        )
    elif clash := next((row for at, row in new.items() if old.get(at, row) != row), None):
        error = needs_replace(f"another value of {clash[0]} for {clash[len(key) - 1]}")
        raise TownwatchError(error.cause, error.next_step + ", or --wave LABEL for a repeat" * (kind == "survey"))
    workspace.insert(f"_{kind}", [name for name, _ in columns], rows, "replace")
    workspace.steps.changed(kind)
    return True
