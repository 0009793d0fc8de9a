from typing import Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import counted, show
from townwatch.cli.plugin_options import takes_options_of


@takes_options_of("locator")
def command(**options: Any) -> None:
    """Assign posts to areas, by coordinates and by place names."""
    result = tw.geolocate(session.workspace(), **options)
    show(result, *result["notes"], f"Located {result['located']:,} of {counted(result['posts'], 'post')}.")
