from dataclasses import dataclass
from datetime import date
from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from townwatch import TownwatchError, option
from townwatch.options import configure
from townwatch.window import Window, day_range


@dataclass(frozen=True)
class Plugin:
    size: int | Literal["auto"] = option(3, "How many.", at_least=1)
    share: float = option(0.5, "How much.", at_most=1)
    names: tuple[str, ...] = option((), "Which.")


def test_options_are_read_from_text_or_values():
    typed = configure(Plugin, "it", {"size": "7", "share": "1", "names": "a, b"})
    assert typed == configure(Plugin, "it", {"size": 7, "share": 1, "names": ["a", "b"]}) == Plugin(7, 1.0, ("a", "b"))
    assert configure(Plugin, "it", {"size": "auto"}).size == "auto"


@pytest.mark.parametrize(("name", "value"), [("size", "0"), ("size", 2.5), ("size", "many"), ("share", "nan")])
def test_a_bad_value_says_what_is_wanted(name, value):
    with pytest.raises(TownwatchError, match=f"--{name} cannot be .* give a"):
        configure(Plugin, "it", {name: value})


def test_an_unknown_option_lists_the_known_ones():
    with pytest.raises(TownwatchError, match=r"it has no option --colour.*--size, --share, --names"):
        configure(Plugin, "it", {"colour": "red"})


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)))
def test_a_day_lies_in_its_month_and_year(day):
    for period in (f"{day:%Y}", f"{day:%Y-%m}", f"{day}"):
        first, last = day_range(period, "--since")
        assert first <= day <= last and str(first).startswith(period) and str(last).startswith(period)


def test_a_window_follows_daylight_saving():
    window = Window.of_days("2024-03-10", "2024-03-10", "America/New_York")
    assert window.end - window.start == 23 * 3600


def test_a_backward_window_is_refused():
    with pytest.raises(TownwatchError, match="is after"):
        Window.of_days("2025", "2024", "UTC")
