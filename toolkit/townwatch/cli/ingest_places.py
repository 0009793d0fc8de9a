from pathlib import Path
from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.ingest_options import Encoding, Replace
from townwatch.cli.output import show
from townwatch.errors import counted


def command(
    file: Annotated[
        Path, typer.Argument(help="An OpenStreetMap extract, a GeoNames dump, GeoJSON, a table or a list of names.")
    ],
    name_field: Annotated[str | None, typer.Option(help="The column of names, if it is not evident.")] = None,
    lat_field: Annotated[str | None, typer.Option(help="The column of latitudes, if it is not evident.")] = None,
    lon_field: Annotated[str | None, typer.Option(help="The column of longitudes, if it is not evident.")] = None,
    encoding: Encoding = "utf-8",
    replace: Replace = False,
) -> None:
    """Load a gazetteer: the streets, venues and neighbourhoods that posts may name."""
    fields = {"name_field": name_field, "lat_field": lat_field, "lon_field": lon_field}
    result = tw.ingest_places(session.workspace(), file, **fields, encoding=encoding, replace=replace)
    far, bare = result["far_from_areas"], result["without_coordinates"]
    show(
        result,
        f"Added {result['added']:,} of {counted(result['read'], 'place')}. The gazetteer holds {result['places']:,}.",
        f"Left out, as far from the areas: {far:,}." if far else None,
        f"Without coordinates: {bare:,}. These are found in posts, but place none." if bare else None,
        "Next: tw geolocate",
    )
