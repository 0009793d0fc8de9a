"""The order in time of a survey's waves."""

import re

from townwatch.workspace import Workspace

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


def _time_of(label: str) -> tuple[bool, list[int], list[tuple[int, str]], str]:
    """By year, then by the label's numbers, months and seasons, so that "wave 9" comes before "wave 10"."""
    parts = re.findall(r"\d+|[^\W\d_]+", label.casefold())
    years = [int(part) for part in parts if re.fullmatch(r"(19|20)\d\d", part)]
    rest = [(int(part), "") if part.isdecimal() else (WHEN.get(part, 0), part) for part in parts]
    return bool(label), years, rest, label
