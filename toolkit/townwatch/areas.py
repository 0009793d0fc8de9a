"""The areas of a workspace, in the one order that every matrix of areas uses."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from townwatch.errors import TownwatchError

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


def load_areas(workspace: "Workspace", *, required: bool = True) -> Areas:
    workspace.steps.uses("areas")
    rows = workspace.rows("select id, name, lat, lon from _areas order by id")
    if required and not rows:
        raise TownwatchError("the workspace has no areas.", "run tw ingest areas FILE")
    ids, names, lat, lon = ([row[column] for row in rows] for column in range(4))
    return Areas(ids, names, np.array(lat, float), np.array(lon, float))


def load_polygons(workspace: "Workspace") -> NDArray[Any]:
    """Shapely geometries in longitude and latitude, in the order of `load_areas`."""
    import shapely

    workspace.steps.uses("areas")
    return shapely.from_wkb(np.array([wkb for (wkb,) in workspace.rows("select wkb from _areas order by id")], object))
