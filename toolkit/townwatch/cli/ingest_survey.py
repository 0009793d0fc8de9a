from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import ingest_options as shared
from townwatch.cli import session
from townwatch.errors import counted, listed

if TYPE_CHECKING:
    from townwatch.ingest.survey import SurveyIngested


def _per_report(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="With a row for each report")


def command(
    file: shared.TableFile,
    measure: Annotated[str | None, typer.Option(help="The column of values, with a row for each area.")] = None,
    reports: Annotated[str | None, typer.Option(help="The column that counts each area's reports.")] = None,
    name: Annotated[str | None, typer.Option(help="What to call the measure.")] = None,
    wave: Annotated[str, typer.Option(help="A label for this round of a repeated survey, such as 2024.")] = "",
    items: Annotated[str | None, _per_report("The columns of answers to average, as a,b,c.")] = None,
    respondent: Annotated[str | None, _per_report("The column of people's ids. Each counts once in an area.")] = None,
    weight: Annotated[str | None, _per_report("The column of weights.")] = None,
    reverse: Annotated[str | None, _per_report("The items on which a high answer means less, as a,b.")] = None,
    scale: Annotated[str | None, _per_report("The range of the answers. By default, 1-5.")] = None,
    answers: Annotated[str | None, _per_report("The answers in words, from lowest to highest, as a,b,c.")] = None,
    min_reports: Annotated[int | None, _per_report("Leave out areas with fewer reports. By default, 5.")] = None,
    lat_field: Annotated[str | None, _per_report("The column of latitudes, if it is not evident.")] = None,
    lon_field: Annotated[str | None, _per_report("The column of longitudes, if it is not evident.")] = None,
    id_field: shared.AreaField = None,
    missing: shared.Missing = None,
    decimal: shared.Decimal = None,
    encoding: shared.Encoding = "utf-8",
    replace: shared.Replace = False,
) -> None:
    """Load a survey, with a row for each area (--measure) or for each report (--items)."""
    result = tw.ingest_survey(
        session.workspace(),
        file,
        measure=measure,
        items=items or (),
        name=name,
        wave=wave,
        reports=reports,
        respondent=respondent,
        weight=weight,
        reverse=reverse or (),
        scale=scale,
        answers=answers or (),
        missing=missing or (),
        min_reports=min_reports,
        id_field=id_field,
        lat_field=lat_field,
        lon_field=lon_field,
        decimal=decimal,
        encoding=encoding,
        replace=replace,
    )
    shared.show_loaded(result, *_sentences(result))


def _sentences(result: SurveyIngested) -> Iterator[str]:
    wave = f" (wave {result['wave']})" if result["wave"] else ""
    basis = f", from {counted(result['reports'], 'report')}" if result["reports"] else ""
    yield f"Loaded {result['measure']}{wave} for {counted(result['areas'], 'area')}{basis}."
    if thin := result["too_few_reports"]:
        yield f"Left out {counted(len(thin), 'area')} with too few reports (--min-reports): {listed(thin, 5)}."
    if result["areas_without"]:
        yield f"That leaves {counted(len(result['areas_without']), 'area')} with no value, for tw rank to estimate."
    if result["reliability"] is not None:
        yield f"The scale's reliability (Cronbach's alpha) is {result['reliability']:.2f}; 0.7 or more is usual."
    if result["split_half_tau"] is not None:
        yield (
            f"Two halves of the reports agree on the order of areas at Kendall's tau {result['split_half_tau']:.2f}"
            " (1 is the same order, 0 is chance). The lower this is, the noisier the target."
        )
    if len(result["waves"]) > 1:
        yield f"Its waves, oldest first: {listed(wave or '(no label)' for wave in result['waves'])}."
