import sys
from typing import Annotated

import typer

from townwatch.cli import session
from townwatch.cli.output import show


def command(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8001,
    host: Annotated[str, typer.Option(help="Any address but this machine's own needs --token.")] = "127.0.0.1",
    token: Annotated[str | None, typer.Option(envvar="TW_TOKEN", help="A secret that visitors must have.")] = None,
) -> None:
    """Explore the maps, areas, posts and every view in a browser."""
    from townwatch_plugins.web.server import Site

    shared = session.current.get()
    with Site(shared.db, host=host, port=port, token=token, plugins=shared.plugins) as site:
        address = site.url + ("?token=YOUR-TOKEN" if token else "")
        show({"url": site.url}, f"Serving {shared.db}, read-only. Open {address}", "Press Ctrl-C to stop.")
        sys.stdout.flush()
        site.run()
