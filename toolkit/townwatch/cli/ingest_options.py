"""Options and output that several ingest commands share."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from townwatch.cli.output import show, table
from townwatch.errors import listed

TableFile = Annotated[Path, typer.Argument(help="A CSV, xlsx or Parquet file, packed or not. - is standard input.")]
Encoding = Annotated[str, typer.Option(help="The file's text encoding, such as cp1252 or utf-16.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what was ingested before.")]
DateFormat = Annotated[
    str | None, typer.Option(help="DD/MM/YYYY or MM/DD/YYYY where the dates do not show it, or a strptime format.")
]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark, . or , where the numbers do not show it.")]
Missing = Annotated[str | None, typer.Option(help="Codes that stand for no value, as -99,refused.")]
AreaField = Annotated[str | None, typer.Option(help="The column of area ids or names, if it is not evident.")]
Columns = Annotated[str | None, typer.Option(help="The columns to load, as a,b,c. By default, all that hold numbers.")]


def show_loaded(result: Mapping[str, Any], *parts: Any) -> None:
    """Show what was ingested, and say so if the workspace held it already."""
    show(result, *parts, None if result["changed"] else "The workspace already held this, so nothing changed.")


def figures_table(columns: Sequence[Mapping[str, Any]], unit: str) -> Any:
    return table(columns, {"name": "name", "values": unit, "lowest": "lowest", "highest": "highest"})


def left_out(columns: Sequence[str]) -> str | None:
    return f"Not taken for figures: {listed(columns)}. --columns chooses what to load." if columns else None
