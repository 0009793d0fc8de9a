"""A stretch of time, as `--since` and `--until` give it."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import TYPE_CHECKING, Self
from zoneinfo import ZoneInfo

from townwatch.errors import TownwatchError

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Window:
    """Unix seconds from `start` up to but not including `end`. None leaves that side open."""

    start: int | None = None
    end: int | None = None

    @classmethod
    def of_days(cls, since: str | date | None, until: str | date | None, timezone: str) -> Self:
        """From the first local day of `since` through the last of `until`. Each is a year, month or day."""
        start = _midnight(day_range(since, "--since")[0], timezone) if since else None
        end = _midnight(day_range(until, "--until")[1] + timedelta(1), timezone) if until else None
        if start is not None and end is not None and start >= end:
            raise TownwatchError(f"--since {since} is after --until {until}.", "swap them")
        return cls(start, end)

    def __bool__(self) -> bool:
        return self.start is not None or self.end is not None

    def holds(self, seconds: pl.Expr) -> pl.Expr:
        """A filter. A post with no time is only in the window that is open on both sides."""
        import polars as pl

        after = pl.lit(True) if self.start is None else seconds >= self.start
        return after if self.end is None else after & (seconds < self.end)


ALL_TIME = Window()


def day_range(period: str | date, option: str) -> tuple[date, date]:
    """The first and last day of `2020`, `2020-03` or `2020-03-15`."""
    text = str(period)
    try:
        if re.fullmatch(r"\d{4}", text):
            return date(int(text), 1, 1), date(int(text), 12, 31)
        if re.fullmatch(r"\d{4}-\d\d", text):
            first = date.fromisoformat(f"{text}-01")
            return first, (first + timedelta(31)).replace(day=1) - timedelta(1)
        return date.fromisoformat(text), date.fromisoformat(text)
    except ValueError:
        raise TownwatchError(f"{option} cannot be {text!r}.", "write it as 2020, 2020-03 or 2020-03-15") from None


def _midnight(day: date, timezone: str) -> int:
    return int(datetime.combine(day, time(), ZoneInfo(timezone)).timestamp())
