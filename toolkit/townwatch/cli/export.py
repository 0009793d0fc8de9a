from pathlib import Path
from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show
from townwatch.errors import counted


def command(
    view: Annotated[str, typer.Argument(help="A view, such as ranking, alerts or forecasts.")],
    file: Annotated[Path, typer.Argument(help="The file to write: .csv, .xlsx or .geojson.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a file that is not an earlier export.")] = False,
) -> None:
    """Write a view as CSV, an Excel workbook or GeoJSON."""
    result = tw.export(session.workspace(), view, file, replace=replace)
    show(result, f"Wrote {counted(result['rows'], 'row')} of {view} to {file}.")
