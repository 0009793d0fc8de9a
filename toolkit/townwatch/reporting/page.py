"""The report: one self-contained page."""

import logging
from datetime import date
from functools import cache
from pathlib import Path
from typing import TypedDict

from jinja2 import Environment, FileSystemLoader

import townwatch
from townwatch.errors import TownwatchError, counted, listed
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.reporting import counts, wording
from townwatch.reporting.charts import Scale
from townwatch.reporting.findings import SHARED_SETTINGS, findings
from townwatch.reporting.results import Results
from townwatch.sharing import drafted, refresh
from townwatch.workspace import Workspace
from townwatch_schemas import views

log = logging.getLogger(__name__)
TEMPLATES = Path(__file__).with_name("templates")


class Report(TypedDict):
    file: str
    bytes: int
    findings: list[str]


def report(workspace: Workspace, file: str | Path, *, title: str | None = None, replace: bool = False) -> Report:
    """Write the report. Stale results are first made again, and a survey that was never ranked or tested is."""
    path = Path(file)
    if path.suffix.lower() not in (".html", ".htm"):
        raise TownwatchError(f"a report is a web page, and {path.name} does not end in .html.", "name it report.html")
    with drafted(path, replace) as draft:
        refresh(workspace)
        if workspace.value("select 1 from survey"):
            _rank_and_evaluate(workspace)
        results = Results(workspace)
        if not (answers := findings(results)):
            raise TownwatchError("there is nothing to report yet.", "run tw status to see what to load and run next")
        page = environment().get_template("report.html").render(results=results, title=title, today=date.today())
        draft.write_text(page, "utf-8")
    return {"file": str(path), "bytes": path.stat().st_size, "findings": [" ".join(pair) for pair in answers.items()]}


def _rank_and_evaluate(workspace: Workspace) -> None:
    """Run whichever has never run. The evaluation tests the ranking as it was made."""
    steps = workspace.steps
    try:
        if not steps.summary("rank"):
            log.info("First running tw rank (it has not run yet).")
            townwatch.rank(workspace)
        if not steps.summary("evaluate"):
            log.info("First running tw evaluate (it has not run yet).")
            ranked = steps.last_settings("rank")
            townwatch.evaluate(workspace, ranked["classifier"], **{name: ranked[name] for name in SHARED_SETTINGS})
    except TownwatchError as error:
        log.warning("Left out of the report: %s", error)


@cache
def environment(*more_templates: Path) -> Environment:
    """The templates that the report and the site share. Everything that they are given is escaped."""
    loader = FileSystemLoader([*more_templates, TEMPLATES])
    templates = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.filters |= {
        function.__name__: function
        for function in (
            wording.number,
            wording.percent,
            wording.day,
            wording.words,
            wording.signal_name,
            counted,
            listed,
        )
    }
    templates.globals |= {
        "Scale": Scale,
        "counts": counts,
        "findings": findings,
        "views": views(),
        "version": townwatch.__version__,
        "METHODS": wording.METHODS,
        "FEWEST_AUTHORS": FEWEST_AUTHORS,
    }
    return templates
