"""Finds a table's header row, and its columns by their usual names."""

import re
from collections.abc import Collection, Iterable, Sequence
from statistics import median_high

from townwatch.errors import TownwatchError, listed, unknown

LATITUDE = ("lat", "latitude")
LONGITUDE = ("lon", "lng", "long", "longitude")
FIGURE = re.compile(r"[-+\d\s.,:/%]+")


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation: "Area ID" is "area_id"."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find_column(columns: Sequence[str], usual: Iterable[str], chosen: str | None = None) -> str | None:
    """The column that the user chose, which must exist, or else the one with the earliest of the usual names."""
    if chosen in columns:
        return chosen
    known = {plain(column): column for column in reversed(columns)}
    if chosen is None:
        return next((known[name] for name in map(plain, usual) if name in known), None)
    if plain(chosen) not in known:
        raise unknown("column", chosen, columns)
    return known[plain(chosen)]


def missing_column(file: str, what: str, columns: Sequence[str], option: str) -> TownwatchError:
    return TownwatchError(
        f"{file} has no evident column of {what}. Its columns are {listed(column[:40] for column in columns)}.",
        f"name one with {option}",
    )


def familiar(row: Sequence[str], expected: Collection[str]) -> int:
    """How many of the cells are expected names, which are given `plain`."""
    return sum(plain(cell) in expected for cell in row if len(cell) < 200)


def header_position(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    """Which of a table's first rows is its header. Titles and notes above it fill fewer cells."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = median_high([count for count in filled if count] or [0])
    wide = [position for position, count in enumerate(filled) if 2 * count > usual]
    wordy = [position for position in wide if not any(FIGURE.fullmatch(cell.strip()) for cell in rows[position])]
    best = max(wordy, key=lambda position: familiar(rows[position], expected), default=None)
    if best is not None and familiar(rows[best], expected):
        return best
    return next((position for position in wide if filled[position] >= usual - 1), 0)


def column_names(header: Sequence[str]) -> list[str]:
    """A distinct name for every cell of the header."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = " ".join(cell.split()) or f"column {number}"
        names[f"{name} (column {number})" if name in names else name] = None
    return list(names)
