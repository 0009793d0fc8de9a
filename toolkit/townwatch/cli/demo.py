import shlex
from pathlib import Path
from typing import Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show
from townwatch.reporting.wording import pairs_in_order


def command(
    folder: Annotated[Path, typer.Argument(help="A folder for the demo alone.")] = Path("tw-demo"),
    small: Annotated[bool, typer.Option("--small", help="A smaller city, for a quick test.")] = False,
) -> None:
    """Generate a synthetic city, and run every main step on it."""
    result = tw.demo(folder, small=small, plugins=session.current.get().plugins)
    show(
        result,
        f"\nA synthetic city of {result['areas']:,} areas and {result['posts']:,} posts. Nothing in it is real.",
        f"{result['located']:,} posts were placed in an area, {result['located_by_name']:,} of them by a place name.\n",
        *(f"{finding}\n" for finding in result["findings"]),
        f"Here the truth is known. Among the {result['areas'] - result['surveyed']:,} unsurveyed areas,"
        f" the ranking puts {pairs_in_order(result['kendall_tau'])} of pairs in their true order"
        f" (Kendall's tau {result['kendall_tau']:.2f}; chance is 0).",
        f"The decline planted in {result['changed_area']} was {'found' if result['change_found'] else 'missed'}.\n",
        f"Next: open {result['report']}, or",
        f"  cd {shlex.quote(result['folder'])}",
        "  tw serve",
        f"  tw explain {result['changed_area']}",
    )
