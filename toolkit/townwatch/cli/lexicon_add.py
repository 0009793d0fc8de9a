from pathlib import Path
from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show
from townwatch.errors import counted


def command(
    name: Annotated[str, typer.Argument(help="opinion, umigon, sentistrength, sentiment140 or crime_terms.")],
    path: Annotated[Path, typer.Argument(help="Its file or folder, as its makers publish it.")],
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite an earlier one of this name.")] = False,
) -> None:
    """Read a lexicon into the workspace."""
    workspace = session.workspace()
    result = tw.add_lexicon(workspace, name, path, replace=replace)
    entries = counted(result["entries"], "entry", "entries")
    uses = {"sentiment tool": f"sentiment --tools {name}", "featurizer": name}
    show(
        result,
        f"Added {name}: {entries}." if result["changed"] else f"Nothing changed: {name} has the same {entries}.",
        *(f"Next: tw featurize {use}" for kind, use in uses.items() if name in workspace.plugins.names(kind)),
    )
