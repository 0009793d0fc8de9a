from pathlib import Path
from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.ingest_options import DateFormat, Decimal, Encoding
from townwatch.cli.output import show
from townwatch.errors import counted


def command(
    files: Annotated[
        list[Path], typer.Argument(help="Files or folders with a row for each incident, or with date, type and count.")
    ],
    dataset: Annotated[str, typer.Option(help="Keeps feeds apart, such as crime and 311.")] = "crime",
    replace: Annotated[bool, typer.Option("--replace", help="Empty the dataset first.")] = False,
    date_field: Annotated[str | None, typer.Option(help="The column of dates, if it is not evident.")] = None,
    type_field: Annotated[str | None, typer.Option(help="The column of types.")] = None,
    count_field: Annotated[str | None, typer.Option(help="The column of counts, if rows are not incidents.")] = None,
    id_field: Annotated[str | None, typer.Option(help="The column of ids, by which a later file updates.")] = None,
    lat_field: Annotated[str | None, typer.Option(help="The column of latitudes.")] = None,
    lon_field: Annotated[str | None, typer.Option(help="The column of longitudes.")] = None,
    date_format: DateFormat = None,
    decimal: Decimal = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Load crimes, service requests or other incidents."""
    result = tw.ingest_incidents(
        session.workspace(),
        files,
        dataset=dataset,
        replace=replace,
        date_field=date_field,
        type_field=type_field,
        count_field=count_field,
        id_field=id_field,
        lat_field=lat_field,
        lon_field=lon_field,
        date_format=date_format,
        decimal=decimal,
        encoding=encoding,
    )
    gaps = counted(result["gaps"], "month" if result["monthly"] else "day")
    show(
        result,
        f"Added {counted(result['added'], 'row')}, updated {result['updated']:,} and skipped {result['skipped']:,}.",
        f"{result['dataset']} has {counted(result['incidents'], 'incident')} of {counted(result['types'], 'type')}"
        f" from {result['first_day']} to {result['last_day']}, {result['with_coordinates']:,} with coordinates.",
        f"There are no rows for {gaps}, which forecasts treat as gaps, not zeros." if result["gaps"] else None,
        "Next: tw outlook, or tw trend",
    )
