"""The areas of a workspace, in the one order that every matrix of areas uses."""

from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from townwatch.errors import TownwatchError, listed

if TYPE_CHECKING:
    from townwatch.workspace import Workspace


@dataclass(frozen=True)
class Areas:
    """Sorted by id. An area's position here is its row elsewhere."""

    ids: list[str]
    names: list[str]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def position(self) -> dict[str, int]:
        return {area: position for position, area in enumerate(self.ids)}


def load_areas(workspace: Workspace, *, required: bool = True) -> Areas:
    workspace.steps.uses("areas")
    rows = workspace.rows("select id, name, lat, lon from _areas order by id")
    if required and not rows:
        raise TownwatchError("the workspace has no areas.", "run tw ingest areas FILE")
    ids, names, lat, lon = ([row[column] for row in rows] for column in range(4))
    return Areas(ids, names, np.array(lat, float), np.array(lon, float))


def load_polygons(workspace: Workspace) -> NDArray[Any]:
    """Shapely geometries in longitude and latitude, in the order of `load_areas`."""
    import shapely

    workspace.steps.uses("areas")
    return shapely.from_wkb(np.array([wkb for (wkb,) in workspace.rows("select wkb from _areas order by id")], object))


def find_area(workspace: Workspace, typed: str) -> str:
    """The id of the one area with this id, else with this id or name in any case, else with this in its name."""
    names, wanted = dict(workspace.rows("select id, name from _areas order by id")), typed.strip().casefold()
    if not names:
        raise TownwatchError("the workspace has no areas.", "run tw ingest areas FILE")
    if typed in names:
        return typed
    found = [area for area, name in names.items() if wanted in (area.casefold(), name.casefold())]
    if not found and not wanted.isdecimal():  # Part of a number is another number.
        found = [area for area, name in names.items() if wanted in name.casefold()]
    if not found:
        close = get_close_matches(typed, [*names.values(), *names], 1)
        advice = f"try {close[0]}" if close else f"give an id or a name from the view areas, such as {min(names)}"
        raise TownwatchError(f"there is no area named {typed!r}.", advice)
    if len(found) > 1:
        choices = listed((f"{area} for {names[area]}" for area in found), 6)
        raise TownwatchError(f"{typed!r} could be any of {len(found):,} areas.", f"give its id: {choices}")
    return found[0]
