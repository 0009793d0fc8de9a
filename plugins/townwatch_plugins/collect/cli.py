from pathlib import Path
from typing import Annotated

import typer

from townwatch.cli.output import show
from townwatch.errors import counted

PUBLIC_SERVICE = "https://public.api.bsky.app"


def command(
    seeds: Annotated[Path, typer.Option(help="A file of local accounts: a handle, DID or profile link on each line.")],
    profile: Annotated[list[str], typer.Option(help="Keep followers whose profile has these words. May be repeated.")],
    out: Annotated[Path, typer.Option(help="The folder to write to. Name it again to resume.")],
    service: Annotated[str, typer.Option(help="The server to ask.")] = PUBLIC_SERVICE,
) -> None:
    """Collect the public posts of the seed accounts' followers whose profile names the city."""
    from townwatch_plugins.collect.snowball import collect_bluesky

    result = collect_bluesky(seeds, profile, out, service)
    show(
        result,
        f"Of {counted(result['followers'], 'follower')} of {counted(result['seeds'], 'seed')},"
        f" {result['matched']:,} matched. Left out: {result['opted_out']:,} who ask not to be shown to logged-out"
        f" users, and {result['unavailable']:,} whose posts are not available.",
        f"{counted(result['posts'], 'post')} from {counted(result['accounts'], 'account')}."
        + (f" Next: tw ingest posts {result['file']}" if result["posts"] else " Try other words for --profile."),
    )
