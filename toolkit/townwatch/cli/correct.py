from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table


def command(
    name: Annotated[str | None, typer.Argument(help="A place name. Without one, the corrections are listed.")] = None,
    block: Annotated[bool, typer.Option("--block", help="Never take the name for a place.")] = False,
    alias_of: Annotated[str | None, typer.Option(metavar="NAME", help="Read the name as this known one.")] = None,
    pin: Annotated[str | None, typer.Option(metavar="AREA", help="Always put the name in this area.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Drop the name's correction.")] = False,
) -> None:
    """Block a place name, add an alias, or pin a name to an area."""
    result = tw.correct(session.workspace(), name, block=block, alias_of=alias_of, pin=pin, undo=undo)
    show(
        result,
        table(result["corrections"], ["name", "action", "target"]) or "There are no corrections.",
        "Next: tw geolocate" if name else None,
    )
