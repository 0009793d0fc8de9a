"""`tw ingest survey`: a value for each area, given as such or worked out from single reports."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

import polars as pl

from townwatch.errors import TownwatchError, listed
from townwatch.ingest import area_rows
from townwatch.ingest.area_rows import AREA, AREA_COLUMNS, Directory
from townwatch.ingest.columns import LATITUDE, LONGITUDE, plain
from townwatch.ingest.figures import one_each, store
from townwatch.ingest.likert import Scale
from townwatch.ingest.numbers import Numbers
from townwatch.ingest.sources import LINE, Source
from townwatch.ingest.tables import Table, open_table
from townwatch.ingest.waves import FIRST_MEASURE, Coding, note_coding, waves
from townwatch.options import names_in
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)
REPORTS_COLUMNS = ("reports", "n_reports", "respondents", "n_respondents", "responses", "sample_size", "n")
MIN_REPORTS = 5


class SurveyIngested(TypedDict):
    measure: str
    wave: str
    waves: list[str]
    areas: int
    areas_without: list[str]
    too_few_reports: list[str]
    reports: int | None
    reliability: float | None
    split_half_tau: float | None
    skipped: int
    changed: bool


def ingest_survey(
    workspace: Workspace,
    path: str | Path,
    *,
    measure: str | None = None,
    items: Sequence[str] = (),
    name: str | None = None,
    wave: str = "",
    reports: str | None = None,
    respondent: str | None = None,
    weight: str | None = None,
    reverse: Sequence[str] = (),
    scale: str | None = None,
    answers: Sequence[str] = (),
    missing: Sequence[str] = (),
    min_reports: int | None = None,
    id_field: str | None = None,
    lat_field: str | None = None,
    lon_field: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    replace: bool = False,
) -> SurveyIngested:
    """Load a survey with a row for each area (the column `measure`), or for each report (the columns `items`)."""
    items, reverse, answers, missing = map(names_in, (items, reverse, answers, missing))
    _check_options(measure, items, name, reports, bool(respondent or weight or reverse or scale or answers))
    directory, wave = Directory(workspace), str(wave).strip()
    expected = [*AREA_COLUMNS, *LATITUDE, *LONGITUDE, id_field, measure, *items]
    with open_table(workspace, "survey", path, encoding, expected) as table:
        columns = list(dict.fromkeys(table.named(column) for column in ([measure] if measure else items)))
        respondent, weight = table.find((), respondent), table.find((), weight)
        point = table.find(LATITUDE, lat_field), table.find(LONGITUDE, lon_field)
        rows = _placed(workspace, directory, table, id_field, point, [*columns, respondent, weight])
        if rows.is_empty():
            raise TownwatchError(
                f"no row of {table.name} can be placed: {table.source.reasons()}.",
                "name the columns with --lat-field and --lon-field, or with --id-field",
            )
        numbers = Numbers(rows, table.separator, decimal, missing)
        name, reliability, agreement = (name or measure or columns[0]).strip(), None, None
        if measure:
            areas = _given_values(table.source, numbers, columns[0], table.find(REPORTS_COLUMNS, reports))
        else:
            from townwatch.ingest import reports as pooling

            min_reports = MIN_REPORTS if min_reports is None else min_reports
            points, coding = _points(numbers, columns, Scale.of(scale, answers), list(map(table.named, reverse)))
            note_coding(workspace, name, wave, coding, replace)
            if contrary := pooling.contrary_items(points):
                log.warning("These items run against the others: %s. Check --reverse.", listed(contrary))
            voices = pooling.voices(_single_reports(table.source, numbers, points, respondent, weight))
            areas, reliability = pooling.by_area(voices), pooling.cronbach_alpha(points)
            agreement = pooling.split_half_tau(voices.filter(pl.len().over("area") >= min_reports))

        thin = areas.filter(pl.col("reports") < (min_reports or 0))["area"].to_list()
        table.source.without(rows, pl.col(AREA).is_in(thin), f"its area has fewer than {min_reports} reports")
        areas = areas.remove(pl.col("area").is_in(thin))
        _check_values(areas, name, table.source, bool(thin))
        rivals = workspace.rows("select * from _survey where measure = ? and wave = ?", name, wave)
        changed = store(workspace, "survey", [(name, wave, *row) for row in areas.iter_rows()], rivals, replace)
        workspace.note_fact(FIRST_MEASURE, workspace.fact(FIRST_MEASURE) or name)
        surveyed = set(workspace.rows("select area_id from _survey where measure = ? and wave = ?", name, wave))
        return SurveyIngested(
            measure=name,
            wave=wave,
            waves=waves(workspace, name),
            areas=areas.height,
            areas_without=[area for area in directory.names if (area,) not in surveyed],
            too_few_reports=thin,
            reports=int(areas["reports"].sum()) or None,
            reliability=reliability,
            split_half_tau=agreement,
            skipped=table.source.skipped,
            changed=changed,
        )


def _check_options(
    measure: str | None, items: Sequence[str], name: str | None, reports: str | None, about_items: bool
) -> None:
    if bool(measure) == bool(items):
        raise TownwatchError(
            "a survey needs either --measure or --items.",
            "use --measure COLUMN for a row per area, or --items a,b,c --name NAME for a row per report",
        )
    if len(items) > 1 and not name:
        raise TownwatchError("the measure that these items make has no name.", "add --name NAME")
    if measure and about_items:
        raise TownwatchError(
            "--respondent, --weight, --reverse, --scale and --answers are for a row per report.",
            f"use --items {measure} in place of --measure",
        )
    if items and reports:
        raise TownwatchError("--reports is for a row per area.", "leave it out: with --items, the rows are counted")


def _placed(
    workspace: Workspace,
    directory: Directory,
    table: Table,
    id_field: str | None,
    point: tuple[str | None, str | None],
    others: list[str | None],
) -> pl.DataFrame:
    """The rows with their areas: those that they name, or else those that hold their points."""
    rows, (lat, lon) = area_rows.without_census_marks(table.read()), point
    column = table.find((), id_field) or area_rows.area_column(directory, table, rows, [*others, *point])
    if not (lat and lon):
        return area_rows.matched(directory, table, rows, column)
    # Beside coordinates, a column such as "id" may well number the reports.
    if column and (id_field or area_rows.AREA_WORDS.search(plain(column)) or area_rows.is_telling(rows[column])):
        rows = rows.with_columns(directory.areas_of(rows[column]))
        named, rest = rows.drop_nulls(AREA), rows.filter(pl.col(AREA).is_null())
        return pl.concat([named, area_rows.located(workspace, table, rest, lat, lon)]).sort(LINE)
    return area_rows.located(workspace, table, rows, lat, lon)


def _given_values(source: Source, numbers: Numbers, column: str, reports: str | None) -> pl.DataFrame:
    values, unreadable = numbers.read(column)
    source.skip_all(unreadable[LINE], f"its {column} is not a number")
    source.without(
        numbers.rows, values.is_null() & ~numbers.rows[LINE].is_in(unreadable[LINE].to_list()), f"it has no {column}"
    )
    fix = f"keep one row for each area and --wave, or use --items {column} if each row is one report"
    one_each(values.to_frame(), numbers.rows[AREA], numbers.rows[LINE], fix)
    counts = pl.lit(numbers.read(reports)[0] if reports and reports != column else None, pl.Float64)
    counts = pl.when(counts.is_between(1, 1e12)).then(counts)
    areas = numbers.rows.select(
        area=AREA, value=values, reports=counts.round().cast(pl.Int64), effective_reports=counts, spread=None
    )
    return areas.drop_nulls("value").unique("area", keep="first", maintain_order=True)


def _points(numbers: Numbers, items: list[str], scale: Scale, reverse: list[str]) -> tuple[pl.DataFrame, Coding]:
    if strays := [item for item in reverse if item not in items]:
        raise TownwatchError(f"--reverse names {listed(strays)}, which --items does not.", "add it to --items")
    points, coding = scale.read(numbers, items)
    return pl.DataFrame([scale.low + scale.high - item if item.name in reverse else item for item in points]), coding


def _single_reports(
    source: Source, numbers: Numbers, points: pl.DataFrame, respondent: str | None, weight: str | None
) -> pl.DataFrame:
    rows = numbers.rows
    own = "line " + rows[LINE].cast(pl.String)
    reports = rows.select(
        LINE,
        area=AREA,
        person=("person " + rows[respondent]).fill_null(own) if respondent else own,
        value=points.mean_horizontal(),
        weight=numbers.read(weight)[0].fill_null(0) if weight else 1.0,
    )
    reports = source.without(reports, pl.col("value").is_null(), "it answers none of the items")
    return source.without(reports, pl.col("weight") <= 0, f"its {weight} is not a number above zero")


def _check_values(areas: pl.DataFrame, name: str, source: Source, some_are_thin: bool) -> None:
    if areas.is_empty():
        raise TownwatchError(
            f"no area has a value of {name} in {source.file.name}: {source.reasons()}.",
            "lower --min-reports, or use larger areas" if some_are_thin else "check the file and the columns named",
        )
    if areas.height > 1 and areas["value"].n_unique() == 1:
        raise TownwatchError(
            f"{name} is constant: every area has the same value, {areas['value'][0]:g}, so there is no order to learn.",
            "choose a column whose values differ between areas",
        )
