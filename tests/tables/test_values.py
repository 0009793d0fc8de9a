"""Numbers and dates, as people write them."""

from datetime import UTC, datetime

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from townwatch import TownwatchError
from townwatch.ingest import dates
from townwatch.ingest.numbers import Numbers
from townwatch.ingest.sources import LINE


def rows(**columns):
    return pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).with_row_index(LINE, 2)


def numbers(*texts, separator=",", decimal=None, **others):
    return Numbers(rows(x=texts, **others), separator, decimal).read("x")[0].to_list()


def times(*texts, zone="UTC", date_format=None):
    """In UTC. Each text is a batch of its own."""
    batches = dates.with_times(rows(x=texts).iter_slices(1), "x", zone, date_format)
    seconds = [batch[dates.UTC].item() for batch in batches]
    return [second and f"{datetime.fromtimestamp(second, UTC):%Y-%m-%d %H:%M}" for second in seconds]


def test_numbers_lose_their_units_and_marks():
    spelt = {"12%": 12, "1,234": 1234, "$1,234.50": 1234.5, "1 234": 1234, "−3": -3, "(3)": -3, "1e3": 1000, ".5": 0.5}
    assert numbers(*spelt, "3-", "１２") == [*spelt.values(), -3, 12]


def test_what_is_no_figure_is_missing():
    texts = ["-666666666", "-999999999.0", "N/A", "(X)", "-", "#DIV/0!", "nan", "inf", "1e999", "12-15", "<5"]
    assert numbers("1", *texts) == [1, *[None] * len(texts)]


def test_the_decimal_mark_comes_from_the_column_then_the_table_then_the_user():
    assert numbers("1,234", "2,5", separator=";") == [1.234, 2.5]
    assert numbers("1.234", separator=";", other=["0,5"]) == [1234]
    assert numbers("1,234", separator=";", decimal=",") == [1.234]
    with pytest.raises(TownwatchError, match=r"1,234 \(line 2.*--decimal"):
        numbers("1,234", separator=";")


@given(st.lists(st.integers(-(10**10), 10**10), min_size=1, max_size=5), st.sampled_from([",.", ".,", " ,", "'."]))
def test_formatted_amounts_come_back(cents, marks):
    texts = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    assert numbers(*texts, separator=";") == [amount / 100 for amount in cents]


SPELLINGS = [
    *("%Y-%m-%dT%H:%M:%SZ", "%Y-%m-%d %H:%M:%S.%f+00:00", "%Y/%m/%d %H:%M", "%Y%m%dT%H%M%S", "%m/%d/%Y %I:%M:%S %p"),
    *("%d.%m.%Y %H:%M", "%d %B %Y, %H:%M", "%b %d, %Y %I:%M %p", "%a %b %d %H:%M:%S +0000 %Y", "%d-%b-%y %H:%M"),
]


@given(st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1)), st.sampled_from(SPELLINGS))
def test_formatted_times_come_back(moment, spelling):
    moments = [moment, datetime(2020, 3, 25, 18)]
    assert times(*(each.strftime(spelling) for each in moments)) == [f"{each:%Y-%m-%d %H:%M}" for each in moments]


@given(st.lists(st.text(st.sampled_from("0123456789-/:. TZ%+Mar"), max_size=22), min_size=1, max_size=4))
def test_any_text_is_a_time_or_none(texts):
    assert len(times(*texts, date_format="DD/MM/YYYY")) == len(texts)


def test_one_column_may_mix_spellings():
    texts = ["1599264000", "1599264000000", "44079", "20200905", "Sept 5th, 2020", "2020-09-04 20:00 EDT", "soon", None]
    [batch] = dates.with_times([rows(x=texts)], "x", "UTC")
    assert batch[dates.UTC].to_list() == [1599264000] * 6 + [None] * 2


def test_a_late_date_decides_the_order_of_all():
    assert times("01/02/2020", "13/02/2020")[0] == "2020-02-01 00:00"
    assert times("01/02/2020", "02/13/2020")[0] == "2020-01-02 00:00"


@pytest.mark.parametrize("texts", [["01/02/2020"], ["13/02/2020", "02/13/2020"], ["20-01-05", "20-01-06"]])
def test_an_order_in_doubt_is_never_guessed(texts):
    with pytest.raises(TownwatchError, match="--date-format"):
        list(dates.with_times([rows(x=texts)], "x", "UTC"))


@pytest.mark.parametrize(
    ("date_format", "day"), [("DD/MM/YY", "2003-02-01"), ("%m/%d/%y", "2003-01-02"), ("YY/MM/DD", "2001-02-03")]
)
def test_the_user_can_give_the_order(date_format, day):
    assert times("01/02/03", date_format=date_format) == [f"{day} 00:00"]


def test_times_without_an_offset_are_local_across_daylight_saving():
    local = ["2020-01-15", "2020-07-15", "2020-03-08 02:30", "2020-11-01 01:30", "2020-07-15T00:00+02:00"]
    expected = ["2020-01-15 05:00", "2020-07-15 04:00", "2020-03-08 07:30", "2020-11-01 05:30", "2020-07-14 22:00"]
    assert times(*local, zone="America/New_York") == expected
