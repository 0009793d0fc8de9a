from typing import Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.cli.plugin_options import takes_options_of
from townwatch.errors import counted


@takes_options_of("pair feature")
def command(
    features: Annotated[
        str | None, typer.Option(metavar="A,B", help="The pair features.", show_default="distance,common_users")
    ] = None,
    **options: Any,
) -> None:
    """Describe every two areas: how far apart they are, and how many authors they share."""
    result = tw.pair(session.workspace(), features, **options)
    show(
        result,
        table(result["features"], ["feature", "pairs", "above_zero", "mean", "highest"]),
        f"Paired {counted(result['areas'], 'area')}. The view area_pairs holds each one's closest.",
    )
