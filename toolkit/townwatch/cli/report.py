from pathlib import Path
from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show


def command(
    file: Annotated[Path, typer.Argument(help="The page to write, such as report.html.")],
    title: Annotated[str | None, typer.Option(help="The heading, such as the city's name.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite a file that is not an earlier report.")] = False,
) -> None:
    """Write the findings as one page that can be mailed and printed."""
    result = tw.report(session.workspace(), file, title=title, replace=replace)
    show(result, *result["findings"], f"Wrote {file} ({result['bytes'] / 1e6:.1f} MB). Open it in a browser.")
