"""`tw ingest covariates`: census and other figures for each area."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from townwatch.ingest.area_rows import AREA, AREA_COLUMNS, Directory, area_column, matched, without_census_marks
from townwatch.ingest.figures import Column, as_stored, described, one_each, read_figures, store, stored_rows
from townwatch.ingest.numbers import Numbers
from townwatch.ingest.sources import LINE
from townwatch.ingest.tables import open_table
from townwatch.options import names_in
from townwatch.workspace import Workspace


class CovariatesIngested(TypedDict):
    covariates: list[Column]
    left_out: list[str]
    areas: int
    areas_without: list[str]
    skipped: int
    changed: bool


def ingest_covariates(
    workspace: Workspace,
    path: str | Path,
    *,
    columns: Sequence[str] = (),
    id_field: str | None = None,
    missing: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str = "utf-8",
    replace: bool = False,
) -> CovariatesIngested:
    """Load a table with a row for each area. Each column of numbers becomes a covariate."""
    directory, columns, missing = Directory(workspace), names_in(columns), names_in(missing)
    expected = [*AREA_COLUMNS, id_field, *columns]
    with open_table(workspace, "covariates", path, encoding, expected) as table:
        rows = without_census_marks(table.read())
        id_field = table.find((), id_field) or area_column(directory, table, rows, columns)
        rows = matched(directory, table, rows, id_field)
        loaded, left_out = read_figures(table, Numbers(rows, table.separator, decimal, missing), columns, [id_field])
        loaded = as_stored(workspace, "covariates", loaded)
        figures = one_each(loaded, rows[AREA], rows[LINE], "keep one row for each area, such as the latest year's")
        rivals = stored_rows(workspace, "covariates", loaded.columns)
        covered = {area for _, area in figures}
        return CovariatesIngested(
            covariates=described(figures),
            left_out=left_out,
            areas=len(covered),
            areas_without=[area for area in directory.names if area not in covered],
            skipped=table.source.skipped,
            changed=store(workspace, "covariates", [(*key, value) for key, value in figures.items()], rivals, replace),
        )
