from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import ingest_options as shared
from townwatch.cli import session
from townwatch.errors import counted


def command(
    file: shared.TableFile,
    columns: shared.Columns = None,
    date_field: Annotated[str | None, typer.Option(help="The column of dates, if it is not evident.")] = None,
    date_format: shared.DateFormat = None,
    missing: shared.Missing = None,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = "utf-8",
    replace: shared.Replace = False,
) -> None:
    """Load weather, economic or other figures, with a row for each day or month."""
    result = tw.ingest_series(
        session.workspace(),
        file,
        columns=columns or (),
        date_field=date_field,
        date_format=date_format,
        missing=missing or (),
        decimal=decimal,
        encoding=encoding,
        replace=replace,
    )
    unit = "month" if result["monthly"] else "day"
    shared.show_loaded(
        result,
        f"Loaded {len(result['series'])} series by {unit}, from {result['first']} to {result['last']}.",
        shared.figures_table(result["series"], f"{unit}s"),
        shared.left_out(result["left_out"]),
        f"The file has no row for {counted(result['gaps'], unit)} in that span." if result["gaps"] else None,
    )
