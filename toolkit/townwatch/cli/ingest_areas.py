from pathlib import Path
from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.ingest_options import Encoding, Replace, show_loaded
from townwatch.errors import counted


def command(
    file: Annotated[Path, typer.Argument(help="GeoJSON, a shapefile or a GeoPackage, zipped or not.")],
    id_field: Annotated[str | None, typer.Option(help="The field of ids, if it is not evident.")] = None,
    name_field: Annotated[str | None, typer.Option(help="The field of names, if it is not evident.")] = None,
    crs: Annotated[
        str | None, typer.Option(help="The coordinate system, if the file declares none: EPSG:27700.")
    ] = None,
    layer: Annotated[str | None, typer.Option(help="The layer, if the file has several.")] = None,
    encoding: Encoding = "utf-8",
    replace: Replace = False,
) -> None:
    """Load the outlines of the areas to rank."""
    result = tw.ingest_areas(
        session.workspace(),
        file,
        id_field=id_field,
        name_field=name_field,
        crs=crs,
        layer=layer,
        encoding=encoding,
        replace=replace,
    )
    fields = f"with ids from the field {result['id_field']} and names from {result['name_field']}"
    show_loaded(result, f"Loaded {counted(result['areas'], 'area')}, {fields}.")
