"""A plugin's options are the fields of one dataclass. This reads them from text, JSON or Python values."""

import dataclasses
import math
import types
from collections.abc import Mapping
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from townwatch.errors import TownwatchError, listed


def option[T](default: T, help: str, *, at_least: float | None = None, at_most: float | None = None) -> T:
    """A dataclass field that shows in `--help`. Its type is int, float, str, bool, a Literal, a tuple or a union."""
    return dataclasses.field(default=default, metadata={"help": help, "at_least": at_least, "at_most": at_most})


def option_fields(plugin: Any) -> dict[str, dataclasses.Field[Any]]:
    return {field.name: field for field in dataclasses.fields(plugin)} if dataclasses.is_dataclass(plugin) else {}


def settings_of(plugin: object) -> dict[str, Any]:
    """The options of a configured plugin, to record with a step."""
    return {name: getattr(plugin, name) for name in option_fields(plugin)}


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def configure[T](plugin: type[T], name: str, options: Mapping[str, Any]) -> T:
    """Make the plugin with these options, and its defaults for the rest."""
    fields, hints = option_fields(plugin), get_type_hints(plugin)
    for key in options:
        if key not in fields:
            known = listed(map(flag, fields)) or "no options"
            raise TownwatchError(f"{name} has no option {flag(key)}.", f"leave it out: {name} takes {known}")
    return plugin(**{key: _checked(fields[key], hints[key], value) for key, value in options.items()})


def _checked(field: dataclasses.Field[Any], hint: Any, given: Any) -> Any:
    low, high = field.metadata.get("at_least"), field.metadata.get("at_most")
    try:
        value = convert(hint, given)
        for number in value if isinstance(value, tuple) else [value]:
            too_low = low is not None and isinstance(number, int | float) and number < low
            if too_low or (high is not None and isinstance(number, int | float) and number > high):
                raise ValueError
    except ValueError, TypeError:
        limits = [f"{word} {limit:,}" for word, limit in (("at least", low), ("at most", high)) if limit is not None]
        wanted = describe_type(hint) + (f" ({' and '.join(limits)})" if limits else "")
        raise TownwatchError(f"{flag(field.name)} cannot be {given!r}.", f"give {wanted}") from None
    return value


def several(given: Any) -> list[Any]:
    """One value or several, as a list."""
    return [given] if isinstance(given, str | int) else list(() if given is None else given)


def names_in(given: Any) -> tuple[str, ...]:
    """The names in "a,b,c", or in a list."""
    if isinstance(given, str):
        return tuple(part.strip() for part in given.split(",") if part.strip())
    return tuple(map(str, several(given)))


def convert(hint: Any, value: Any) -> Any:
    """The value as the hinted type, or a ValueError. Text is split at commas for a tuple."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Union:
        for choice in arguments:
            try:
                return convert(choice, value)
            except ValueError, TypeError:
                continue
    elif origin is Literal:
        if value in arguments:
            return value
    elif origin is tuple:
        items = names_in(value) if isinstance(value, str) else value
        return tuple(convert(arguments[0], item) for item in (items if hasattr(items, "__iter__") else [items]))
    elif hint in (int, float):
        if math.isfinite(number := hint(value)) and float(number) == float(value):
            return number
    elif isinstance(value, hint):
        return value
    raise ValueError


def describe_type(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Union:
        return " or ".join(describe_type(choice) for choice in arguments if choice is not types.NoneType)
    if origin is Literal:
        return " or ".join(map(str, arguments))
    if origin is tuple:
        return f"{describe_type(arguments[0])}, or several with commas"
    return {int: "a whole number", float: "a number", bool: "true or false"}.get(hint, "text")
