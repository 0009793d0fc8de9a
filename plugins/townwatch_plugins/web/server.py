"""Puts the site together, and listens for visitors."""

import socket
import sqlite3
from pathlib import Path
from typing import Self

import uvicorn
from datasette.app import Datasette
from datasette.database import Database
from datasette.plugins import pm

from townwatch.errors import TownwatchError
from townwatch.registry import Plugins
from townwatch.workspace import Workspace
from townwatch_plugins.web import catalogue, datasette_hooks
from townwatch_plugins.web.guard import guarded, is_loopback, without_formulas
from townwatch_plugins.web.pages import Pages
from townwatch_plugins.web.search import SearchIndex

SHORTEST_TOKEN = 16
HERE = Path(__file__).parent
SETTINGS = {
    "default_page_size": 50,
    "sql_time_limit_ms": 10_000,
    "facet_time_limit_ms": 400,
    "suggest_facets": False,
    "allow_download": False,
    "truncate_cells_html": 300,
    "max_csv_mb": 0,  # any limit would cut a download short
}


class Site:
    """A workspace, served read-only. It holds its port from the start, and answers while `run` runs."""

    def __init__(
        self,
        path: str | Path = "tw.db",
        *,
        host: str = "127.0.0.1",
        port: int = 8001,
        token: str | None = None,
        plugins: Plugins | None = None,
    ) -> None:
        _check_token(host, token)
        path, plugins = Path(path), plugins or Plugins()
        Workspace(path, plugins=plugins, read_only=True).close()  # refuses a file that is not a workspace
        self._socket = _listen(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}/"
        self._index = SearchIndex(path)
        app = without_formulas(_datasette(path, Pages(path, plugins), self._index).app())
        config = uvicorn.Config(guarded(app, token), log_level="warning", lifespan="off", ws="none")
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Answer until Ctrl-C, or until another thread calls `stop`."""
        with self._index.following():
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()


class _PublicViews(Database):
    def connect(self, write: bool = False) -> sqlite3.Connection:
        # Never immutable, since steps write while we read. Datasette's own URI breaks on a path with # or ?.
        return sqlite3.connect(f"{self.path.absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)

    async def table_names(self) -> list[str]:
        return []


def _datasette(path: Path, pages: Pages, index: SearchIndex) -> Datasette:
    if not pm.is_registered(datasette_hooks):
        pm.register(datasette_hooks)
        pm.unregister(name="datasette.handle_exception")  # it prints every local variable, posts and all
    datasette = Datasette(
        metadata=catalogue.metadata(),
        settings=SETTINGS,
        template_dir=str(HERE / "templates"),
        static_mounts=[("static", str(HERE / "static"))],
    )
    datasette.remove_database("_memory")
    datasette.add_database(_PublicViews(datasette, path), name=catalogue.DATABASE)
    datasette.pages, datasette.search_index = pages, index
    return datasette


def _check_token(host: str, token: str | None) -> None:
    if token is None and is_loopback(host):
        return
    if len(token or "") < SHORTEST_TOKEN:
        raise TownwatchError(
            f"serving on {host} lets others read the posts, so it needs a token."
            if token is None
            else "that token is too short.",
            f"give --token, or set TW_TOKEN to, a secret of at least {SHORTEST_TOKEN} characters",
        )


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise TownwatchError(
            f"cannot listen on {host}, port {port}: {error.strerror}.", "choose another with --port or --host"
        ) from error
