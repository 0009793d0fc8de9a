"""What is known of any day in advance: its weekday, its season, and whether it is a holiday."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Days = NDArray[np.datetime64]
"""Consecutive days, or in a monthly feed, months. The code says "day" for both."""
Floats = NDArray[np.floating]

FIXED_DATES = ("01-01", "10-31", "12-24", "12-25", "12-26", "12-31")
# Without a region, the United Kingdom would have no Easter Monday or summer bank holiday.
REGIONS = {"GB": "ENG"}


@dataclass(frozen=True)
class Calendar:
    """A row for each day, and a column for each effect."""

    values: Floats
    spread: Floats
    """How large each effect is likely to be, as a log ratio."""


def is_monthly(days: Days) -> bool:
    return days.dtype == "datetime64[M]"


def unit_of(days: Days) -> str:
    return "month" if is_monthly(days) else "day"


def later(days: Any, steps: int) -> Any:
    """So many days later, or months later for months. It takes one day or an array."""
    return days + (np.timedelta64(steps, "M") if is_monthly(days) else np.timedelta64(steps, "D"))


def year_length(days: Days) -> int:
    """In days, whole weeks, so that a year ago is the same weekday."""
    return 12 if is_monthly(days) else 364


def weekdays(days: Days) -> NDArray[np.int64]:
    """From 0 for Monday. For months, from 0 for January."""
    return days.astype(int) % 12 if is_monthly(days) else (days.astype(int) + 3) % 7


def lengths(days: Days) -> Floats:
    """The days in each period: 1, or 28 to 31."""
    return (later(days, 1).astype("datetime64[D]") - days.astype("datetime64[D]")).astype(float)


def dates(days: Days) -> list[date]:
    """Each day, or the first day of each month."""
    return days.astype("datetime64[D]").tolist()


def calendar_of(days: Days, timezone: str) -> Calendar:
    year = days.astype("datetime64[Y]")
    angle = 2 * np.pi * (days - year).astype(float) / (12 if is_monthly(days) else 365.25)
    effects: list[tuple[ArrayLike, float]] = [
        (wave(k * angle), 0.1 / k**1.5) for k in range(1, 7) for wave in (np.sin, np.cos)
    ]
    if not is_monthly(days):
        # Weekends have a season of their own.
        effects += [((weekdays(days) >= 5) * wave(angle), 0.04) for wave in (np.sin, np.cos)]
        effects += _daily_effects(days, timezone)
    values, spread = zip(*effects)
    return Calendar(np.column_stack(values).astype(float), np.array(spread))


def _daily_effects(days: Days, timezone: str) -> list[tuple[ArrayLike, float]]:
    weekday, of_month = weekdays(days), (days - days.astype("datetime64[M]")).astype(int) + 1
    named = _holidays(days, timezone)
    holiday, eve, morrow = (np.isin(later(days, shift), np.concatenate([days[:0], *named])) for shift in (0, 1, -1))
    return [
        *((weekday == number, 0.2) for number in range(7)),
        # An incident of unknown date is often recorded on the 1st or the 15th.
        (of_month == 1, 0.2),
        (of_month == 15, 0.05),
        (of_month / 30 - 0.5, 0.05),
        *((np.char.endswith(days.astype(str), fixed), 0.2) for fixed in FIXED_DATES),
        (holiday, 0.1),
        (eve, 0.05),
        (morrow, 0.05),
        *((np.isin(days, each), 0.1) for each in named),
    ]


def _holidays(days: Days, timezone: str) -> list[Days]:
    """The dates of each public holiday."""
    import holidays

    country = country_of(timezone)
    if country is None or not hasattr(holidays, country):
        return []
    years = range(days[0].item().year, days[-1].item().year + 1)
    by_name: dict[str, list[object]] = {}
    for day, name in sorted(holidays.country_holidays(country, REGIONS.get(country), years).items()):
        by_name.setdefault(name, []).append(day)
    return [np.array(each, "datetime64[D]") for each in by_name.values()]


@cache
def country_of(timezone: str) -> str | None:
    """The ISO code of the country that a time zone lies in. None for a zone such as UTC."""
    folder = files("tzdata.zoneinfo")
    rows = re.findall(r"^(\w\w)\t\S+\t(\S+)", folder.joinpath("zone.tab").read_text("utf-8"), re.MULTILINE)
    links = re.findall(r"^L (\S+) (\S+)", folder.joinpath("tzdata.zi").read_text("utf-8"), re.MULTILINE)
    countries, aliases = {zone: code for code, zone in rows}, {alias: zone for zone, alias in links}
    return countries.get(timezone) or countries.get(aliases.get(timezone))
