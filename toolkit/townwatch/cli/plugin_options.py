"""Shows the options of every plugin of a kind as options of a command."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import typer

from townwatch.errors import listed
from townwatch.options import flag, option_fields
from townwatch.registry import Plugins


def takes_options_of[Command: Callable[..., None]](*kinds: str) -> Callable[[Command], Command]:
    """Mark a command whose `**options` receive the plugin options that the user typed."""

    def mark(command: Command) -> Command:
        vars(command)["plugin_kinds"] = kinds
        return command

    return mark


def with_plugin_options(command: Callable[..., None], plugins: Plugins | None) -> Callable[..., None]:
    """The command as typer should see it. Without `plugins`, none is imported: enough for a list of commands."""
    kinds = vars(command).get("plugin_kinds")
    if not kinds:
        return command
    own = {n: p for n, p in inspect.signature(command, eval_str=True).parameters.items() if p.kind != p.VAR_KEYWORD}
    owners: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, plugin in [item for kind in kinds for item in plugins.working(kind).items()] if plugins else []:
        for option in option_fields(plugin):
            if option not in own:
                owners[option][name] = plugin

    def call(**values: Any) -> None:
        command(**{name: value for name, value in values.items() if name in own or value is not None})

    parameters = [*own.values(), *(_parameter(option, users) for option, users in owners.items())]
    call.__doc__ = command.__doc__
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    vars(call)["__signature__"] = inspect.Signature(parameters)
    return call


def _parameter(name: str, users: dict[str, Any]) -> inspect.Parameter:
    first = next(iter(users.values()))
    hint = get_type_hints(first)[name]
    defaults = {plugin: _spelled(option_fields(cls)[name].default) for plugin, cls in users.items()}
    shown = set(defaults.values())
    switch = f"{flag(name)}/--no-{flag(name)[2:]}" if option_fields(first)[name].default else flag(name)
    details = typer.Option(
        switch if hint is bool else flag(name),
        help=option_fields(first)[name].metadata.get("help", ""),
        metavar=None if hint is bool else _metavar(hint),
        show_default=(shown.pop() or False) if len(shown) == 1 else listed(f"{p}: {d}" for p, d in defaults.items()),
        rich_help_panel=f"Options for {listed(users)}",
    )
    # Values stay text here: each plugin converts them to its own types.
    annotation: Any = Annotated[bool | None, details] if hint is bool else Annotated[str | None, details]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _spelled(default: object) -> str:
    if isinstance(default, tuple):
        return ",".join(map(str, default))
    return "" if default is None or default is False else str(default)


def _metavar(hint: Any) -> str:
    if get_origin(hint) is tuple:
        return "A,B"
    if get_origin(hint):
        return "|".join(filter(None, map(_metavar, get_args(hint))))
    return hint if isinstance(hint, str) else {int: "N", float: "NUMBER", type(None): ""}.get(hint, "TEXT")
