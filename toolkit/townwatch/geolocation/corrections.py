"""`tw correct`: what the user knows about a name. Corrections are kept apart from the gazetteer, and outlast it."""

from typing import TypedDict

from townwatch.errors import TownwatchError, listed, unknown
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
            if undo:
                _undo(workspace, name)
            elif alias_of is not None:
                _record(workspace, name, "alias", _known_name(workspace, alias_of, name))
            else:
                _record(workspace, name, *(("block", None) if pin is None else ("pin", _area_id(workspace, pin))))
    return {"corrections": workspace.records("select * from corrections")}


def _key(name: str) -> str:
    from townwatch.geolocation.names.words import key_of

    return key_of(name)


def _record(workspace: Workspace, name: str, action: str, target: str | None) -> None:
    if not any(map(str.isalpha, _key(name))):
        raise TownwatchError(f"{name!r} cannot be a name.", "give words, not a number, a handle or a link")
    row = (_key(name), " ".join(name.split()), action, target)
    if not workspace.value("select 1 from _corrections where (key, name, action, target) is (?, ?, ?, ?)", *row):
        workspace.execute("replace into _corrections values (?, ?, ?, ?)", *row)
        workspace.steps.changed("corrections")


def _undo(workspace: Workspace, name: str) -> None:
    if not workspace.execute("delete from _corrections where key = ?", _key(name)).rowcount:
        raise TownwatchError(f"{name!r} has no correction.", "run tw correct to list them")
    workspace.steps.changed("corrections")


def _known_name(workspace: Workspace, target: str, alias: str) -> str:
    """The gazetteer's spelling of the name, or a pin's."""
    import polars as pl

    from townwatch.geolocation.names.words import keys_of

    names = workspace.frame(
        """select name from _places union select value from _places, json_each(other_names)
           union select name from _areas union select name from _corrections where action = 'pin'""",
        schema={"name": pl.String},
    )["name"]
    same = names.filter(keys_of(names) == _key(target))
    if same.is_empty():
        like = names.filter(names.str.to_lowercase().str.contains(target.lower(), literal=True))
        hint = f"try {listed(like, 5)}" if len(like) else "look it up in the view places"
        raise TownwatchError(f"no place is named {target!r}.", f"{hint}, or use --pin AREA")
    if _key(target) == _key(alias):
        raise TownwatchError(f"{alias!r} is already read as {same[0]!r}.", "give another name, or use --pin AREA")
    return target if target in same else same[0]


def _area_id(workspace: Workspace, area: str) -> str:
    areas = dict(workspace.rows("select id, name from _areas order by id"))
    named = [key for key, name in areas.items() if name.casefold() == area.casefold()]
    if area not in areas and not named:
        raise unknown("area", area, [*areas, *areas.values()])
    if area not in areas and len(named) > 1:
        raise TownwatchError(f"several areas are named {area!r}.", f"give one of their ids: {listed(named)}")
    return area if area in areas else named[0]
