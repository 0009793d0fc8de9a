"""The hooks that plugins implement. Each receives `register(name, plugin)`."""

from collections.abc import Callable

import pluggy

hookspec = pluggy.HookspecMarker("townwatch")
hookimpl = pluggy.HookimplMarker("townwatch")

Register = Callable[[str, object], None]
"""Takes a name and the plugin, or "module:attribute" to put off its import until it is used."""


@hookspec
def register_readers(register: Register) -> None:
    """Formats of posts, for `tw ingest posts`."""


@hookspec
def register_locators(register: Register) -> None:
    """Ways to place a post in an area, for `tw geolocate`."""


@hookspec
def register_featurizers(register: Register) -> None:
    """Ways to turn groups of posts into numbers, for `tw featurize`, `rank`, `monitor` and `trend`."""


@hookspec
def register_sentiment_tools(register: Register) -> None:
    """Functions from texts to scores, for `tw featurize sentiment --tools`."""


@hookspec
def register_lexicons(register: Register) -> None:
    """Layouts of word lists, for `tw lexicon add`."""


@hookspec
def register_pair_features(register: Register) -> None:
    """Numbers that describe two areas, for `tw pair`."""


@hookspec
def register_rankers(register: Register) -> None:
    """Ways to score every area from the surveyed ones, for `tw rank` and `tw evaluate`."""


@hookspec
def register_forecasters(register: Register) -> None:
    """Ways to forecast the direction of incidents, for `tw trend`."""


@hookspec
def register_metrics(register: Register) -> None:
    """Ways to compare a ranking with a survey, for `tw evaluate`."""


@hookspec
def register_commands(register: Register) -> None:
    """New subcommands of `tw`: functions with typer annotations. A name may be two words."""
