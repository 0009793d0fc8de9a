"""A survey's waves: their order in time, and that their numbers mean the same."""

import json
import logging
import re

from townwatch.errors import TownwatchError
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)
Coding = dict[str, str]
"""The range of the scale, and the point of each answer in words."""
FIRST_MEASURE = "first measure"

MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)
WHEN = (
    {month[:length]: number for number, month in enumerate(MONTHS, 1) for length in (3, None)}
    | {"winter": 1, "spring": 4, "summer": 7, "autumn": 10, "fall": 10}
    | {"baseline": -2, "before": -2, "pre": -2, "old": -2, "first": -2, "second": -1}
)


def waves(workspace: Workspace, measure: str) -> list[str]:
    """The labels of a measure's waves, oldest first. A wave with no label is "", and comes first."""
    labels = workspace.rows("select distinct wave from _survey where measure = ?", measure)
    return sorted((label for (label,) in labels), key=_time_of)


def note_coding(workspace: Workspace, measure: str, wave: str, coding: Coding, replace: bool) -> None:
    """Refuse a coding that contradicts another wave's: the difference would pass for a change in every area."""
    fact = f"codings of {measure}"
    codings: dict[str, Coding] = json.loads(workspace.fact(fact) or "{}")
    # Waves can be recoded only one at a time.
    recoding = replace and codings.pop(wave, None) is not None
    for label, other in codings.items():
        if what := next((what for what in coding if other.get(what, coding[what]) != coding[what]), None):
            where = f"the wave {label}" if label else "the unlabelled wave"
            cause = f"{what} is {coding[what]} in this file, but {other[what]} in {where} of {measure}."
            fix = "load every wave with the same --scale and --answers, adding --replace for those that are loaded"
            if not recoding:
                raise TownwatchError(cause, fix)
            log.warning("The waves cannot be compared yet: %s Next: %s.", cause, fix)
    workspace.note_fact(fact, json.dumps(codings | {wave: codings.get(wave, {}) | coding}, sort_keys=True))


def _time_of(label: str) -> tuple[bool, list[int], list[tuple[int, str]], str]:
    """By year, then by the label's numbers, months and seasons, so that "wave 9" comes before "wave 10"."""
    parts = re.findall(r"\d+|[^\W\d_]+", label.casefold())
    years = [int(part) for part in parts if re.fullmatch(r"(19|20)\d\d", part)]
    rest = [(int(part), "") if part.isdecimal() else (WHEN.get(part, 0), part) for part in parts]
    return bool(label), years, rest, label
