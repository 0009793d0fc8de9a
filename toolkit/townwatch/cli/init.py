from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show


def command(
    timezone: Annotated[
        str, typer.Option(help="The city's zone, such as America/New_York. It sets day boundaries and local times.")
    ] = "UTC",
) -> None:
    """Create the workspace."""
    shared = session.current.get()
    with tw.Workspace.create(shared.db, timezone, plugins=shared.plugins) as workspace:
        show(
            {"workspace": workspace.path, "timezone": workspace.timezone},
            f"{workspace.path} is ready, in the time zone {workspace.timezone}.",
            "Next: tw ingest areas FILE",
        )
