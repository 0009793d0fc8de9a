"""Assembles the typer application, importing only the command that was typed."""

import logging
import pkgutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from townwatch import __version__
from townwatch.cli.plugin_options import with_plugin_options
from townwatch.errors import TownwatchError
from townwatch.registry import Plugins

log = logging.getLogger(__name__)

# Each command lives in the module of its name: "ingest posts" is ingest_posts.py.
PANELS = {
    "Start": ["demo", "init", "status"],
    "Load": [
        *(f"ingest {kind}" for kind in ("areas", "posts", "places", "survey", "covariates", "incidents", "series")),
        *("lexicon add", "lexicon list", "forget"),
    ],
    "Rank": ["geolocate", "correct", "featurize", "pair", "rank", "evaluate", "explain", "plan"],
    "Watch": ["monitor", "trend", "outlook"],
    "Share": ["report", "export"],
    "More": ["plugins"],
}
GROUPS = {
    "ingest": "Load areas, posts, places, a survey, covariates, incidents or series.",
    "lexicon": "Add and list the word lists that sentiment tools and crime_terms read.",
    "collect": "Collect posts from an open network.",
}
PANEL_OF = {"serve": "Share", "collect": "Load"} | {
    name.split()[0]: panel for panel, names in PANELS.items() for name in names
}
EPILOG = "--db, --json, --plugins-dir and --scheduler work with every command."


def _print_version(asked: bool) -> None:
    if asked:
        print(f"townwatch {__version__}")
        raise typer.Exit


def root(
    db: Annotated[Path, typer.Option(envvar="TW_DB", help="The workspace.")] = Path("tw.db"),
    json: Annotated[bool, typer.Option("--json", help="Print the result as one JSON document.")] = False,
    plugins_dir: Annotated[Path | None, typer.Option(help="A folder of plugin files to load.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="A Dask cluster for the per-post work: tcp://HOST:8786.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Rank neighbourhoods, watch for change and forecast crime, and see whether the posts helped."""


def build_app(plugins: Plugins, typed: Sequence[str] | None) -> typer.Typer:
    """The application for the words that were typed. None gives every command in full, as completion needs."""
    loaders: dict[str, Callable[[], Callable[..., None]]] = {
        name: partial(pkgutil.resolve_name, f"townwatch.cli.{name.replace(' ', '_')}:command")
        for names in PANELS.values()
        for name in names
    }
    for name in plugins.names("command"):
        loaders.setdefault(name, partial(plugins.get, "command", name))
    chosen = [name for name in loaders if typed is None or name.split() == list(typed[: len(name.split())])]

    app = typer.Typer(name="tw", callback=root, no_args_is_help=True, pretty_exceptions_enable=False)
    groups = {"": app}
    for name in chosen or loaders:
        try:
            command = with_plugin_options(loaders[name](), plugins if chosen else None)
        except (TownwatchError, ImportError) as error:
            if typed and chosen:
                raise
            log.warning("Not loaded: %s", error)
            continue
        group, _, word = name.rpartition(" ")
        panel = PANEL_OF.get(group or word, "More")
        if group not in groups:
            groups[group] = typer.Typer(help=GROUPS.get(group), no_args_is_help=True)
            app.add_typer(groups[group], name=group, rich_help_panel=panel)
        groups[group].command(word, epilog=EPILOG, rich_help_panel=None if group else panel)(command)
    return app
