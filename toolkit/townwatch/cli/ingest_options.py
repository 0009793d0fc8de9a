"""Options that several ingest commands share."""

from pathlib import Path
from typing import Annotated

import typer

TableFile = Annotated[Path, typer.Argument(help="A CSV, xlsx or Parquet file, packed or not. - is standard input.")]
Encoding = Annotated[str, typer.Option(help="The file's text encoding, such as cp1252 or utf-16.")]
Replace = Annotated[bool, typer.Option("--replace", help="Overwrite what was ingested before.")]
DateFormat = Annotated[
    str | None, typer.Option(help="DD/MM/YYYY or MM/DD/YYYY where the dates do not show it, or a strptime format.")
]
Decimal = Annotated[str | None, typer.Option(help="The decimal mark, . or , where the numbers do not show it.")]
AreaField = Annotated[str | None, typer.Option(help="The column of area ids or names, if it is not evident.")]
Columns = Annotated[str | None, typer.Option(help="The columns to load, as a,b,c. By default, all that hold numbers.")]


def names(option: str | None) -> list[str]:
    """The names in "a,b,c"."""
    return [name.strip() for name in (option or "").split(",") if name.strip()]
