"""Matches a table's rows to areas: by id, by name, or by coordinates."""

import logging
import re
import unicodedata
from collections.abc import Callable, Iterable

import polars as pl

from townwatch.errors import TownwatchError, listed
from townwatch.ingest.columns import find_column, missing_column, plain
from townwatch.ingest.delimited import exactly
from townwatch.ingest.numbers import degrees
from townwatch.ingest.sources import LINE
from townwatch.ingest.tables import Table
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)
AREA = "#area"
AREA_COLUMNS = (
    *("area_id", "area", "area_code", "geoid", "geography_code", "tract", "census_tract", "ward", "ward_code"),
    *("district", "community_area", "neighbourhood", "neighborhood", "lsoa", "msoa", "fips", "code", "id"),
    *("area_name", "ward_name", "geography", "name"),
)
AREA_WORDS = re.compile(r"area|geo|tract|ward|district|neighbou?rhood|zone|[lm]soa|fips|zip|code$|cd$")
CENSUS_PREFIX = re.compile(r"^\w{5,7}US(?=\d)")


class Directory:
    """Finds an area from the ways in which people write it."""

    def __init__(self, workspace: Workspace) -> None:
        workspace.steps.uses("areas")
        self.names: dict[str, str] = dict(workspace.rows("select id, name from _areas order by id"))
        if not self.names:
            raise TownwatchError("the workspace has no areas to match the rows to.", "run tw ingest areas FILE first")
        self._by_id = _index(_id_key, zip(self.names, self.names))
        self._by_name = _index(_name_key, zip(self.names.values(), self.names))

    def fitting(self, texts: Iterable[str]) -> dict[str, list[str]]:
        """The areas that each text could mean. A column's numbers are all ids, or all names."""
        by_id = {text: [text] if text in self.names else self._by_id.get(_id_key(text), []) for text in texts}
        by_name = {text: self._by_name.get(_name_key(text), []) for text in by_id}
        first, second = sorted((by_id, by_name), key=lambda found: -sum(map(bool, found.values())))
        return {text: first[text] or ([] if text.isdecimal() else second[text]) for text in by_id}

    def areas_of(self, texts: pl.Series) -> pl.Series:
        """Null where no area fits, or several do."""
        found = {text: areas[0] for text, areas in self.fitting(texts.drop_nulls().unique()).items() if len(areas) == 1}
        return pl.Series(AREA, [found.get(text) for text in texts], pl.String)

    def why_unmatched(self, texts: list[str]) -> str:
        """The likely cause, as a sentence."""
        text, (example, name) = texts[0], next(iter(self.names.items()))
        if len(areas := self.fitting([text])[text]) > 1:
            return f"{text} fits several areas ({listed(areas, 3)}), so use their full ids."
        if re.fullmatch(r"\d[.,]\d+E\+\d+", text, re.IGNORECASE):
            return f"A spreadsheet has rounded ids such as {text}: save that column as text."
        if _outline(_id_key(text)) == _outline(_id_key(example)):
            return f"Ids such as {text} may be from another census year, or lie beyond your areas."
        return f"It has {text[:60]} where the areas have ids such as {example} and names such as {name}."


def _index(key: Callable[[str], str], pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    index: dict[str, list[str]] = {}
    for text, area in pairs:
        index.setdefault(key(text), []).append(area)
    return index


def _id_key(text: str) -> str:
    """An id without what spreadsheets add and drop: 06037, 6037, 6037.0, 6,037, ="06037" and 0500000US06037 agree."""
    text = CENSUS_PREFIX.sub("", text.strip("='\" "))
    if re.fullmatch(r"\d{1,3}(,\d{3})+", text):
        text = text.replace(",", "")
    return re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", text).casefold()


def _name_key(text: str) -> str:
    bare = re.sub(r"['’\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.replace("&", " and ")))
    return " ".join(re.findall(r"\w+", bare.casefold())) or text


def _outline(text: str) -> str:
    return re.sub(r"\d", "0", text)


def is_telling(cells: pl.Series) -> bool:
    """Whether a column holds words or long numbers. Small numbers match ids by chance."""
    return cells.str.contains(r"\pL|[0-9]{5}").any()


def area_column(directory: Directory, table: Table, rows: pl.DataFrame, others: Iterable[str | None]) -> str | None:
    """The column that names the most rows' areas, or None. `others` are known to hold something else."""
    columns = [column for column in table.columns if column not in set(others)]
    usual = [column for column in columns if plain(column) in map(plain, AREA_COLUMNS)]
    named = [column for column in columns if column in usual or AREA_WORDS.search(plain(column))]
    found = {column: directory.areas_of(rows[column]) for column in named}
    if not any(areas.count() for areas in found.values()):
        unusual = [column for column in columns if column == table.columns[0] or is_telling(rows[column])]
        found = {column: directory.areas_of(rows[column]) for column in unusual}
    most = max((areas.count() for areas in found.values()), default=0)
    if not most:
        return find_column(usual, AREA_COLUMNS)
    credible = [column for column, areas in found.items() if 2 * areas.count() > most]
    # A bare "id" may only number the rows.
    surest = [column for column in credible if is_telling(rows[column]) or (column in usual and plain(column) != "id")]
    best = sorted(surest or credible, key=lambda column: -found[column].count())
    if rival := next((column for column in best if 2 * (found[column] != found[best[0]]).sum() > most), None):
        raise TownwatchError(
            f"in {table.name}, the columns {best[0]} and {rival} name different areas.", "choose one with --id-field"
        )
    if any((found[column] != found[best[0]]).any() for column in credible):
        log.info("Areas are read from the column %s. --id-field names another.", best[0])
    return best[0]


def matched(directory: Directory, table: Table, rows: pl.DataFrame, column: str | None) -> pl.DataFrame:
    """The rows that name an area in this column, with its id as `AREA`. The others are recorded as skipped."""
    if column is None:
        raise missing_column(table.name, "area ids or names", table.columns, "--id-field")
    rows = table.source.without(rows, exactly(column).is_null(), f"its {column} is empty")
    rows = rows.with_columns(directory.areas_of(rows[column]))
    lost = rows.filter(pl.col(AREA).is_null())
    texts = lost[column].unique(maintain_order=True).to_list()
    cause = directory.why_unmatched(texts) if texts else "It is empty."
    if lost.height == rows.height:
        raise TownwatchError(
            f"nothing in the column {column} of {table.name} matches an area. {cause}",
            "name the right column with --id-field, or ingest the areas that this file describes",
        )
    if texts:
        log.warning("No area matches %s. %s", listed((text[:60] for text in texts), 5), cause)
    table.source.skip_all(lost[LINE], f"its {column} matches no one area")
    return rows.drop_nulls(AREA)


def located(workspace: Workspace, table: Table, rows: pl.DataFrame, lat: str, lon: str) -> pl.DataFrame:
    """As `matched`, by coordinates."""
    from townwatch.areas import load_areas, load_polygons
    from townwatch.geolocation.polygons import NOWHERE, locate_points, why_outside

    x, y = degrees(exactly(lon)).alias("x"), degrees(exactly(lat)).alias("y")
    rows = table.source.without(rows, x.is_null() | y.is_null(), "it has no coordinates")
    points, polygons = rows.select(x, y).to_numpy(), load_polygons(workspace)
    positions = locate_points(polygons, *points.T)
    if (outside := positions == NOWHERE).any():
        cause = why_outside(polygons, *points[outside].T)
        rows = table.source.without(rows, pl.Series(outside), f"its point is in no area: {cause}")
    return rows.with_columns(pl.Series(AREA, load_areas(workspace).ids).gather(positions[~outside]))


def without_census_marks(rows: pl.DataFrame) -> pl.DataFrame:
    """The US Census Bureau's exports have a second header row, and mark their end bands as 2,500- and 250,000+."""
    if "GEO_ID" not in rows.columns:
        return rows
    rows = rows.slice(int(rows["GEO_ID"].first() in ("Geography", "id")))
    return rows.with_columns(pl.col(pl.String).str.replace(r"^([0-9,.]+)[-+]$", "$1"))
