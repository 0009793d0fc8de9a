"""Places a post by the box of the place that its platform attached to it."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from townwatch.geolocation.base import UNSETTLED, Finder, Findings, Locator
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, kw_only=True)
class Box(Locator):
    """The platform's place box, if it fits within one area."""

    columns = ("place_box",)

    def finder(self, workspace: Workspace) -> Finder:
        from townwatch.areas import load_areas, load_polygons

        return partial(_areas_of_boxes, load_polygons(workspace), load_areas(workspace, required=False).ids)

    def place(self, workspace: Workspace, name: str) -> Findings:
        count = f"select count(*) from _posts where place_box is not null and {UNSETTLED}"
        if workspace.value(count):
            super().place(workspace, name)
            if left := workspace.value(count):
                return Findings([f"Posts whose place box fits in no one area: {left:,}."], {"unfit": left})
        return Findings(details={"unfit": 0})


def _areas_of_boxes(polygons: Any, ids: list[str], posts: pl.DataFrame) -> list[tuple[str, ...]]:
    import polars as pl

    from townwatch.geolocation.polygons import NOWHERE, locate_boxes

    boxes = posts["place_box"].str.json_decode(pl.List(pl.Float64)).list.to_array(4).to_numpy()
    return [() if area == NOWHERE else (ids[area],) for area in locate_boxes(polygons, boxes).tolist()]
