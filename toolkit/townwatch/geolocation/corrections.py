"""`tw correct`: what the user knows about a name. Corrections are kept apart from the gazetteer, and outlast it."""

from typing import TypedDict

from townwatch.areas import find_area
from townwatch.errors import TownwatchError, listed
from townwatch.workspace import Workspace


class Correction(TypedDict):
    name: str
    action: str
    target: str | None


class Corrections(TypedDict):
    corrections: list[Correction]


def correct(
    workspace: Workspace,
    name: str | None = None,
    *,
    block: bool = False,
    alias_of: str | None = None,
    pin: str | None = None,
    undo: bool = False,
) -> Corrections:
    """Block a name, make it an alias of another, pin it to an area, or undo that. Returns all corrections."""
    asked = sum([block, alias_of is not None, pin is not None, undo])
    if asked != (name is not None):
        raise TownwatchError(
            "a correction needs a name and one action.",
            "run tw correct NAME with --block, --alias-of NAME, --pin AREA or --undo",
        )
    if name is not None:
        with workspace.transaction():
            before = _listed(workspace)
            earlier = _spellings_of(name, [correction["name"] for correction in before])
            if undo and not earlier:
                raise TownwatchError(f"{name!r} has no correction.", "run tw correct to list them")
            for spelling in earlier:
                workspace.execute("delete from _corrections where name = ?", spelling)
            if alias_of is not None:
                _record(workspace, name, "alias", _known_name(workspace, alias_of, name))
            elif pin is not None:
                _record(workspace, name, "pin", find_area(workspace, pin))
            elif block:
                _record(workspace, name, "block", None)
            if _listed(workspace) != before:
                workspace.steps.changed("corrections")
    return {"corrections": _listed(workspace)}


def _listed(workspace: Workspace) -> list[Correction]:
    return workspace.records("select * from corrections")


def _spellings_of(name: str, names: list[str]) -> list[str]:
    """Those of the names that differ from this one only in case, accents, punctuation or abbreviations."""
    from townwatch.geolocation.names.words import keys_of

    key, *keys = keys_of([name, *names])
    return [other for other, other_key in zip(names, keys) if other_key == key]


def _record(workspace: Workspace, name: str, action: str, target: str | None) -> None:
    if not any(map(str.isalpha, name)) or name.startswith("@"):
        raise TownwatchError(f"{name!r} cannot be a name.", "give words, not a number or a handle")
    workspace.execute("insert into _corrections values (?, ?, ?)", " ".join(name.split()), action, target)


def _known_name(workspace: Workspace, target: str, alias: str) -> str:
    """The spelling that the gazetteer, an area or a pin has."""
    sql = """select name from _places union select value from _places, json_each(other_names)
             union select name from _areas union select name from _corrections where action = 'pin'"""
    names = [name for (name,) in workspace.rows(sql)]
    same = _spellings_of(target, names)
    if not same:
        like = [name for name in names if target.casefold() in name.casefold()]
        hint = f"try {listed(like, 5)}" if like else "look it up in the view places"
        raise TownwatchError(f"no place is named {target!r}.", f"{hint}, or use --pin AREA")
    if _spellings_of(alias, same):
        raise TownwatchError(f"{alias!r} is already read as {same[0]!r}.", "give another name, or use --pin AREA")
    return target if target in same else same[0]
