"""Prints results: for people, or with `--json` as one document."""

import math
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from townwatch.cli import session
from townwatch.steps import to_json

CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(result: object, *parts: Any) -> None:
    """Print `parts` (sentences and tables; None is skipped), or with `--json` only `result`."""
    if session.current.get().json:
        print(to_json(result, indent=2))
        return
    for part in parts:
        if isinstance(part, str):
            print(printable(part))
        elif part is not None:
            from rich.console import Console

            # In a pipe or a file there is no edge to wrap at.
            Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 160).print(part)


def table(records: Iterable[Mapping[str, Any]], columns: Sequence[str] | Mapping[str, str], title: str = "") -> Any:
    """A table of these columns, which may map to headings. None when there are no records."""
    from rich import box
    from rich.table import Table

    records = list(records)
    headings = columns if isinstance(columns, Mapping) else {name: name.replace("_", " ") for name in columns}
    grid = Table(title=printable(title) or None, title_justify="left", title_style="bold", box=box.SIMPLE_HEAD)
    grid.min_width = len(title)
    for name, heading in headings.items():
        numeric = any(type(record[name]) in (int, float) for record in records)
        grid.add_column(printable(heading), justify="right" if numeric else "left", overflow="fold")
    for record in records:
        grid.add_row(*(cell(record[name]) for name in headings))
    return grid if records else None


def cell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}"
        case float():
            return "" if math.isnan(value) else f"{value:,.{3 if abs(value) < 10 else 1}f}"
    return printable(str(value))


def printable(text: str) -> str:
    """Users' text must not steer the terminal."""
    return CONTROL_CHARACTERS.sub("?", text)
