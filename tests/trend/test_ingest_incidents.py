import pytest

import townwatch
from driver import inside
from townwatch.forecasting.rates import incident_rates

PORTAL = """ID,Case Number,Date,Primary Type,Description,Latitude,Longitude
901,X1,03/14/2020 11:30:00 PM,THEFT,OVER $500,41.9,-87.7
901,X1,03/14/2020 11:30:00 PM,THEFT,OVER $500,41.9,-87.7
902,X2,03/15/2020 12:00:00 AM,BATTERY,SIMPLE,,
,X3,03/15/2020 01:00:00 AM,THEFT,RETAIL,0,0
"""
STREET = "Crime ID,Month,Longitude,Latitude,Crime type\n"


def counts(tw):
    return tw.rows("select day, type, count from daily_counts where type != 'total' order by 1, 2")


def load(tw, text, *options):
    return tw.json("ingest", "incidents", tw.write("file.csv", text), *options)


def test_a_portal_export_needs_no_options_and_its_rows_never_merge(tw):
    result = load(tw, PORTAL)
    assert counts(tw) == [("2020-03-14", "THEFT", 2), ("2020-03-15", "BATTERY", 1), ("2020-03-15", "THEFT", 1)]
    assert (result["incidents"], result["with_coordinates"]) == (4, 2)
    assert tw.rows("select sum(count) from daily_counts where type = 'total'") == [(4,)]


def test_a_later_download_updates_and_the_earlier_one_does_not_undo_it(tw):
    load(tw, PORTAL)
    header, *_, nameless = PORTAL.splitlines()
    later = [
        header,
        "902,X2,03/16/2020 09:00:00 AM,ASSAULT,SIMPLE,,",
        nameless,
        "903,X4,03/16/2020 10:00:00 AM,THEFT,,,",
    ]
    result = load(tw, "\n".join(later))
    assert (result["added"], result["updated"]) == (1, 2)
    assert counts(tw) == [
        ("2020-03-14", "THEFT", 2),
        ("2020-03-15", "THEFT", 1),
        ("2020-03-16", "ASSAULT", 1),
        ("2020-03-16", "THEFT", 1),
    ]
    before = tw.dump()
    load(tw, PORTAL)
    assert tw.dump() == before


def test_two_forces_share_a_month_without_replacing_each_other(tw):
    load(tw, STREET + ",2017-12,-0.1,51.5,Noise\n" * 2)
    load(tw, STREET + ",2017-12,-2.2,53.4,Noise\n")
    load(tw, STREET + ",2017-12,-0.1,51.5,Noise\n" * 3)
    assert counts(tw) == [("2017-12", "Noise", 4)]


def test_files_that_each_number_their_rows_from_one_both_stay(tw):
    for year in (2020, 2021):
        tw.ingest("incidents", [{"id": n, "date": f"{year}-05-1{n}", "type": "theft"} for n in (1, 2, 3)])
    assert len(counts(tw)) == 6


def test_counts_are_updated_and_bad_rows_and_totals_are_skipped(tw):
    load(tw, "date,type,count\n2020-01-02,theft,5\n2020-01-03,theft,1\n")
    rows = ["2020-01-03;theft;7", "2020-01-03;Total;7", "2020-01-05;theft;-1", "soon;theft;1", "2020-01-06;;2"]
    result = load(tw, "\n".join(["Date;Type;Count", *rows]))
    assert counts(tw) == [("2020-01-02", "theft", 5), ("2020-01-03", "theft", 7), ("2020-01-06", "unspecified", 2)]
    assert result["gaps"] == 2
    assert tw.rows("select line from skipped_rows order by 1") == [(3,), (4,), (5,)]


def test_a_type_keeps_its_first_and_commonest_spelling(tw):
    load(tw, "date,type\n2020-01-02,theft\n2020-01-02,Theft\n2020-01-02,Theft\n")
    load(tw, "date,type\n2020-01-03,THEFT\n")
    assert counts(tw) == [("2020-01-02", "Theft", 3), ("2020-01-03", "Theft", 1)]


def test_projected_coordinates_are_dropped_with_a_warning(tw):
    done = tw.ingest("incidents", [{"date": "2020-01-02", "type": "theft", "X": 1155318, "Y": 1918413}])
    assert "not in decimal degrees" in done.err and "0 with coordinates" in done.out


def test_times_with_an_offset_fall_on_the_local_day(no_workspace):
    no_workspace("init", "--timezone", "America/Chicago")
    load(no_workspace, "date,type\n2020-07-02T03:00:00Z,theft\n")
    assert counts(no_workspace) == [("2020-07-01", "theft", 1)]


def test_months_that_a_spreadsheet_turned_into_days_are_months(tw):
    assert load(tw, "date,type,count\n" + "".join(f"2020-0{n}-01,theft,9\n" for n in range(1, 9)))["monthly"]


def test_datasets_stay_apart_and_replace_empties_one(tw):
    load(tw, PORTAL)
    load(tw, "Unique Key,Created Date,Complaint Type\n901,2020-03-14,Noise\n", "--dataset", "311")
    load(tw, STREET + ",2017-12,-0.1,51.5,Noise\n", "--replace")
    assert tw.rows("select dataset, day from daily_counts where type = 'total'") == [
        ("311", "2020-03-14"),
        ("crime", "2017-12"),
    ]
    assert load(tw, PORTAL, "--replace")["incidents"] == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("when,type\n2020-03-20,theft\n", "--date-field"),
        ("date,theft,assault\n2020-03-20,4,5\n", "--count-field"),
        ("date,type\n01/02/2020,theft\n", "--date-format"),
        ("date,type\nnever,theft\n", "no incidents"),
        ("date,type,count\n2020-03-15,THEFT,40\n", "both counts and single incidents"),
        (STREET + ",2017-12,-0.1,51.5,Noise\n", "some by month"),
    ],
)
def test_a_file_that_would_be_misread_is_refused(tw, text, cause):
    load(tw, PORTAL)
    assert cause in tw.fails("ingest", "incidents", tw.write("bad.csv", text))


def test_rates_by_area_do_not_need_the_areas_first(tw):
    points = ["({lat}, {lon})".format(**inside(area)) for area in (0, 1, 1, 1)]
    tw.ingest("incidents", [{"date": "2020-03-14", "type": "theft", "Location": point} for point in points])
    tw.add_areas(3)
    with townwatch.Workspace() as workspace:
        rates = incident_rates(workspace)
    assert rates.names == ["crime: total", "crime: theft"]
    assert rates.values[:, 0].argsort().tolist() == [2, 0, 1]
