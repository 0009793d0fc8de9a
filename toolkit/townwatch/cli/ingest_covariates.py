import townwatch as tw
from townwatch.cli import ingest_options as shared
from townwatch.cli import session
from townwatch.errors import counted, listed


def command(
    file: shared.TableFile,
    columns: shared.Columns = None,
    id_field: shared.AreaField = None,
    missing: shared.Missing = None,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = "utf-8",
    replace: shared.Replace = False,
) -> None:
    """Load census and other figures, with a row for each area."""
    result = tw.ingest_covariates(
        session.workspace(),
        file,
        columns=columns or (),
        id_field=id_field,
        missing=missing or (),
        decimal=decimal,
        encoding=encoding,
        replace=replace,
    )
    without = result["areas_without"]
    shared.show_loaded(
        result,
        f"Loaded {counted(len(result['covariates']), 'covariate')} for {counted(result['areas'], 'area')}.",
        shared.figures_table(result["covariates"], "areas"),
        shared.left_out(result["left_out"]),
        f"The file has no figures for {counted(len(without), 'area')}: {listed(without, 5)}." if without else None,
    )
