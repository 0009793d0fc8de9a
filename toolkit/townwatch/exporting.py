"""Writes a view as CSV, an Excel workbook or GeoJSON."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict
from zipfile import ZipFile

import orjson

from townwatch.errors import TownwatchError, listed, unknown
from townwatch.progress import track
from townwatch.sharing import drafted, refresh
from townwatch.workspace import Workspace
from townwatch_schemas import views

FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[+-]?\d+(\.\d+)?(e[+-]?\d+)?")
EXCEL_ROWS, EXCEL_CHARACTERS = 1_048_575, 32_767


class Export(TypedDict):
    view: str
    file: str
    rows: int


def export(workspace: Workspace, view: str, file: str | Path, *, replace: bool = False) -> Export:
    """Write a view to a .csv, .xlsx or .geojson file. A result that has gone stale is first made again."""
    path, writers = Path(file), {".csv": _write_csv, ".xlsx": _write_xlsx, ".geojson": _write_geojson}
    if view not in views():
        raise unknown("view", view, sorted(views()))
    if not (write := writers.get(path.suffix.lower())):
        raise TownwatchError(f"{path.name} names no format to export.", f"end it in one of {listed(writers)}")
    command = views()[view].filled_by
    with drafted(path, replace) as draft:
        refresh(workspace, only=" ".join(command.split()[:2]))
        rows = workspace.value(f"select count(*) from {view}")
        if not rows and not workspace.value("select 1 from steps where command = ?", command):
            raise TownwatchError(f"the view {view} is empty.", f"run {command}")
        write(workspace, view, rows, draft)
    return {"view": view, "file": str(path), "rows": rows}


def defused(value: Any) -> Any:
    """For CSV: an apostrophe stops a spreadsheet from running text that looks like a formula."""
    return f"'{value}" if isinstance(value, str) and FORMULA.match(value) and not NUMBER.fullmatch(value) else value


def _table(workspace: Workspace, view: str, rows: int) -> Iterator[Any]:
    """The heading, then the rows."""
    cursor = workspace.execute(f"select * from {view}")
    yield [column[0] for column in cursor.description]
    yield from track(iter(cursor.fetchone, None), f"Exporting {view}", rows)


def _write_csv(workspace: Workspace, view: str, rows: int, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(defused, row) for row in _table(workspace, view, rows))


def _write_xlsx(workspace: Workspace, view: str, rows: int, path: Path) -> None:
    from xlsxwriter import Workbook

    if rows > EXCEL_ROWS:
        raise TownwatchError(f"{view} has {rows:,} rows, and Excel holds {EXCEL_ROWS:,}.", "export it as .csv")
    about = [(view, views()[view].about), *views()[view].columns.items()]
    with path.open("wb") as file, Workbook(file, {"constant_memory": True}) as book:
        for name, table in ((view, _table(workspace, view, rows)), ("about", about)):
            sheet = book.add_worksheet(name)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            sheet.set_column(0, len(views()[view].columns), 18)
            sheet.freeze_panes(1, 0)
            for row, values in enumerate(table):
                for column, value in enumerate(values):
                    _write_cell(sheet, row, column, value)
    with ZipFile(path, "a") as archive:
        archive.comment = f"townwatch {view}".encode()


def _write_cell(sheet: Any, row: int, column: int, value: object) -> None:
    if not isinstance(value, str):
        sheet.write(row, column, value)
    elif len(value) > EXCEL_CHARACTERS:
        raise TownwatchError(
            f"row {row:,} has a value of {len(value):,} characters, and an Excel cell holds {EXCEL_CHARACTERS:,}.",
            "export it as .csv or .geojson",
        )
    else:
        sheet.write_string(row, column, value)


def _write_geojson(workspace: Workspace, view: str, rows: int, path: Path) -> None:
    """Each row gets its area's outline and name, or else its own point."""
    columns = views()[view].columns
    area_column = "id" if view == "areas" else "area_id"
    if area_column not in columns and "lat" not in columns:
        raise TownwatchError(f"the rows of {view} have no area or point to draw.", "export it as .csv or .xlsx")
    areas = {area: rest for area, *rest in workspace.rows("select id, name, geometry from areas")}
    table = _table(workspace, view, rows)
    heading = next(table)
    with path.open("wb") as file:
        file.write(b'{"type": "FeatureCollection", "name": "%s", "features": [' % view.encode())
        for number, row in enumerate(table):
            properties = dict(zip(heading, row))
            geometry: object = None
            properties.pop("geometry", None)
            if area := areas.get(properties.get(area_column)):
                properties.setdefault("name", area[0])
                geometry = orjson.Fragment(area[1])
            elif properties.get("lat") is not None:
                geometry = {"type": "Point", "coordinates": [properties["lon"], properties["lat"]]}
            feature = {"type": "Feature", "properties": properties, "geometry": geometry}
            file.write((b",\n" if number else b"\n") + orjson.dumps(feature))
        file.write(b"\n]}\n")
