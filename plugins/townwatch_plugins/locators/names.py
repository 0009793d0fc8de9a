"""Places a post by the names of places in its text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from townwatch import __version__
from townwatch.batches import Span, unseen_spans
from townwatch.geolocation.base import UNSETTLED, Finder, Findings, Locator
from townwatch.options import option
from townwatch.progress import track
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

    from townwatch.geolocation.names.gazetteer import Gazetteer

OUTCOMES = ("located", "ambiguous", "too_large", "outside", "no_coordinates", "ordinary_phrase")
NAMES_SHOWN = 5

Posts = tuple[list[int], list[str]]


@dataclass(frozen=True, kw_only=True)
class Names(Locator):
    """The gazetteer's names in the post's text."""

    languages: tuple[str, ...] = option(("en",), "The posts' languages, whose everyday words are not taken for names.")

    def finder(self, workspace: Workspace) -> Finder | None:
        return partial(_areas_of_names, self._gazetteer(workspace)) if _has_names(workspace) else None

    def place(self, workspace: Workspace, name: str) -> Findings:
        """Mentions are kept for every post, placed already or not, and are looked for only in new posts."""
        basis = [__version__, self.languages, *map(workspace.steps.uses, ("areas", "places", "corrections"))]
        unseen = unseen_spans(workspace, "mentions", basis, lambda: workspace.execute("delete from _mentions"))
        workspace.execute("delete from _place_names")
        if not _has_names(workspace):
            return Findings()
        if unseen:
            find = partial(_mentions, self._gazetteer(workspace))
            for mentions in workspace.workers.map(find, _texts(workspace, unseen)):
                workspace.insert_frame("_mentions", mentions)
        workspace.execute(
            f"""insert or ignore into _post_areas
                select seq, area_id, ? from _mentions where area_id is not null and {UNSETTLED}""",
            name,
        )
        workspace.execute(
            """insert into _place_names
               select name, outcome, area_id, count(*), count(distinct seq) from _mentions group by 1, 2, 3"""
        )
        return _findings(workspace)

    def _gazetteer(self, workspace: Workspace) -> Gazetteer:
        from townwatch.geolocation.names.loading import load_gazetteer

        return load_gazetteer(workspace, self.languages)


def _has_names(workspace: Workspace) -> bool:
    return bool(workspace.value("select 1 from _places union all select 1 from _corrections where action = 'pin'"))


def _texts(workspace: Workspace, spans: list[Span]) -> Iterator[Posts]:
    for span in track(spans, "Finding place names"):
        if rows := workspace.rows("select seq, text from _posts where seq between ? and ?", *span):
            yield [seq for seq, _ in rows], [text for _, text in rows]


def _mentions(gazetteer: Gazetteer, posts: Posts) -> pl.DataFrame:
    import polars as pl

    from townwatch.geolocation.names.mentions import find_mentions

    seqs, texts = posts
    found = find_mentions(gazetteer, pl.Series(texts))
    return found.drop("text").with_columns(seq=pl.Series(seqs).gather(found["text"]))


def _areas_of_names(gazetteer: Gazetteer, posts: pl.DataFrame) -> list[tuple[str, ...]]:
    from townwatch.geolocation.names.mentions import find_mentions

    areas: list[tuple[str, ...]] = [()] * len(posts)
    for row, area in find_mentions(gazetteer, posts["text"]).select("text", "area_id").drop_nulls().iter_rows():
        areas[row] += (area,)
    return areas


def _findings(workspace: Workspace) -> Findings:
    """The funnel from posts with a name to posts with an area, and each outcome's commonest names."""
    (funnel,) = workspace.records(
        """select count(*) as with_a_name, total(is_place) as with_a_place, total(has_area) as with_an_area
           from (select max(outcome != 'ordinary_phrase') as is_place, count(area_id) > 0 as has_area
                 from _mentions group by seq)"""
    )
    outcomes: dict[str, Any] = {outcome: {"mentions": 0, "commonest": {}} for outcome in OUTCOMES}
    for outcome, name, count in workspace.execute(
        "select outcome, name, sum(mentions) from _place_names group by 1, 2 order by 3 desc, 2"
    ):
        outcomes[outcome]["mentions"] += count
        if len(outcomes[outcome]["commonest"]) < NAMES_SHOWN:
            outcomes[outcome]["commonest"][name] = count
    return Findings(details={"funnel": {stage: int(posts) for stage, posts in funnel.items()}, "outcomes": outcomes})
