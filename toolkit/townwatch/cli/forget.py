from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show
from townwatch.errors import counted


def command(
    author: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A platform's id, a handle or a pseudonym. May be repeated.")
    ] = None,
    post: Annotated[list[str] | None, typer.Option(metavar="ID", help="A post's id. May be repeated.")] = None,
) -> None:
    """Remove posts for good, with the models fitted on them, and never ingest them again."""
    result = tw.forget(session.workspace(), authors=author or (), posts=post or ())
    unmatched = ", ".join(map(repr, result["unmatched"]))
    show(
        result,
        f"Removed {counted(result['posts'], 'post')} for good." if result["posts"] else None,
        f"No stored post matched {unmatched}. Check the spelling, and give one to each option." if unmatched else None,
        "Every later ingest will leave out what you named.",
        f"Dropped the results of: {'; '.join(result['dropped'])}. Run them again." if result["dropped"] else None,
        "Your source files, exports and copies of the workspace are unchanged.",
    )
