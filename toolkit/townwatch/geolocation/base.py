"""What a locator is given, and what it must return."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

from townwatch.batches import last_seq, spans
from townwatch.errors import blame
from townwatch.progress import track
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

Finder = Callable[["pl.DataFrame"], Sequence[Sequence[str]]]
"""From a batch of posts to the ids of each post's areas. It may be sent to other machines, so it holds no workspace."""

ELSEWHERE = ""
"""In place of an area's id: the post is known to be in none, so later locators leave it alone."""

UNSETTLED = "seq not in (select seq from _post_areas) and seq not in temp.elsewhere"
"""SQL for the posts that earlier locators left open."""


@dataclass(frozen=True)
class Findings:
    """What a locator has to say about its run."""

    notes: list[str] = field(default_factory=list)
    """Sentences on the posts that it could not place, and why."""
    details: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Locator(ABC):
    """Subclass this as a frozen dataclass: its fields are its options."""

    columns: ClassVar[Sequence[str]] = ("text",)
    """The columns of the `posts` view that a batch needs. A post without the first of them is left out."""

    @abstractmethod
    def finder(self, workspace: Workspace) -> Finder | None:
        """Read what is needed from the workspace. None if this locator can place nothing there."""

    def place(self, workspace: Workspace, name: str) -> Findings:
        """Record the areas of the unsettled posts. Override this only to be quicker, or to say more."""
        if not workspace.value(f"select 1 from _posts where {self.columns[0]} is not null and {UNSETTLED}"):
            return Findings()
        if finder := self.finder(workspace):
            known = {area for (area,) in workspace.rows("select id from _areas")}
            for found in workspace.workers.map(partial(_find, finder, name), self._batches(workspace), holds_gil=True):
                if strangers := {area for _, area in found} - known - {ELSEWHERE}:
                    raise ValueError(f"it returned {strangers.pop()!r}, which is not an area's id")
                placed = [(seq, area, name) for seq, area in found if area != ELSEWHERE]
                workspace.insert("_post_areas", ["seq", "area_id", "method"], placed, "ignore")
                workspace.insert("elsewhere", ["seq"], [(seq,) for seq, area in found if area == ELSEWHERE], "ignore")
        return Findings()

    def _batches(self, workspace: Workspace) -> Iterator[pl.DataFrame]:
        sql = f"""select seq, {", ".join(self.columns)} from posts
                  where seq between ? and ? and {self.columns[0]} is not null and {UNSETTLED}"""
        for span in track(spans(1, last_seq(workspace)), "Placing posts"):
            if len(batch := workspace.frame(sql, *span)):
                yield batch


def _find(finder: Finder, name: str, posts: pl.DataFrame) -> list[tuple[int, str]]:
    with blame(f"locator {name}"):
        return [(seq, area) for seq, areas in zip(posts["seq"], finder(posts), strict=True) for area in areas]
