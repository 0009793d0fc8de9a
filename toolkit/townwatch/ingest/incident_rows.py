"""Reads a portal's export of incidents, or a table of counts, with no options."""

import logging
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl

from townwatch.errors import TownwatchError, listed
from townwatch.forecasting.blocks import TOTAL
from townwatch.hashing import hashes, scrambled
from townwatch.ingest.columns import LATITUDE, LONGITUDE
from townwatch.ingest.dates import LOCAL, MONTHLY, with_times
from townwatch.ingest.delimited import exactly
from townwatch.ingest.numbers import Numbers, degrees
from townwatch.ingest.sources import LINE, Source
from townwatch.ingest.tables import Table

log = logging.getLogger(__name__)
_names = str.split

# Each list is in order of preference. When an incident happened comes before when it was reported.
DATES = _names("""date day incident_date incident_datetime date_occ occurred_on_date occur_date occ_date occurred_date
    occurred_at occurrence_date date_occurred offense_date offense_start_datetime cmplnt_fr_dt crime_date datetime
    date_time timestamp dispatch_date created_date created_at requested_datetime open_dt opened report_date
    reported_date date_reported report_dat start_date month year_month period time""")
TYPES = _names("""type primary_type crime_type category incident_category offense_category offence_category ofns_desc
    crm_cd_desc offense_code_group offense_type offence_type incident_type complaint_type sr_type request_type
    service_name text_general_code offense offence crime offense_description description""")
IDS = _names("""id crime_id incident_id unique_key cmplnt_num dr_no incident_number incidnt_num sr_number
    service_request_id case_number case_id report_number ccn""")
COUNTS = _names("count counts incident_count crime_count number_of_incidents number_of_crimes")
# In a portal's wide export, these would mean something else.
COUNTS_IF_NARROW, NARROW = _names("incidents crimes offenses offences requests n total number value freq"), 4
POINTS = _names("point location coordinates geolocation lat_lon")
# These tell apart rows that have no id.
DETAILS = _names("time area area_id district borough ward beat precinct neighborhood neighbourhood lsoa_code address")
LAT_LON, WKT_POINT = r"^\(\s*(?<lat>-?[\d.]+),\s*(?<lon>-?[\d.]+)", r"^POINT ?\((?<lon>-?[\d.]+) (?<lat>-?[\d.]+)"
UNSPECIFIED, LARGEST_COUNT = "unspecified", 10**9


@dataclass(frozen=True)
class Layout:
    """What the user said about a file. Whatever is None is worked out."""

    date_field: str | None
    type_field: str | None
    count_field: str | None
    id_field: str | None
    lat_field: str | None
    lon_field: str | None
    date_format: str | None
    decimal: str | None


class Spellings:
    """Theft and THEFT are one type, which keeps the spelling that it first came with."""

    def __init__(self, known: Iterable[str]) -> None:
        self._first = {self._key(name): name for name in known}

    def unified(self, types: pl.Series) -> pl.Series:
        found = types.value_counts(name="#").sort("#", types.name, descending=[True, False])[types.name]
        first = [self._first.setdefault(self._key(name), unicodedata.normalize("NFC", name)) for name in found]
        return types.replace(found, first)

    @staticmethod
    def _key(name: str) -> str:
        return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


class IncidentRows:
    def __init__(self, source: Source, layout: Layout, spellings: Spellings) -> None:
        self._source, self._layout, self._spellings = source, layout, spellings
        expected = [*DATES, *TYPES, *IDS, *COUNTS, *LATITUDE, *LONGITUDE, layout.date_field, layout.type_field]
        self._table = table = Table(source, expected)
        self._date = table.require("dates", "--date-field", DATES, layout.date_field)
        self._type, self._id = table.find(TYPES, layout.type_field), table.find(IDS, layout.id_field)
        self._count = table.find(COUNTS + COUNTS_IF_NARROW * (len(table.columns) <= NARROW), layout.count_field)
        self._lat = table.find([*LATITUDE, "y", "point_y", "geo_lat", "lat_wgs84"], layout.lat_field)
        self._lon = table.find([*LONGITUDE, "x", "point_x", "geo_lon", "long_wgs84"], layout.lon_field)
        self._point = None if self._lat and self._lon else table.find(POINTS)
        self._details = [column for name in DETAILS if (column := table.find([name]))]
        self.tallied, self._has_types, self._unreadable_points = self._count is not None, False, 0
        # One row a day with a column for each type must not pass for one incident a day.
        if not self._type and len(table.columns) > 1 and not (self._id or self._lat or self._count):
            raise TownwatchError(
                f"{table.name} has no evident column of types or counts. Its columns are {listed(table.columns)}.",
                "name one with --type-field or --count-field; counts need the columns date, type and count",
            )

    def batches(self) -> Iterator[pl.DataFrame]:
        """The columns of a stored block, and `MONTHLY`."""
        columns = [self._date, self._type, self._id, self._count, self._lat, self._lon, self._point, *self._details]
        zone = self._source.workspace.timezone
        for batch in with_times(self._table.batches(columns), self._date, zone, self._layout.date_format):
            if len(rows := self._usable(self._read(batch))):
                yield rows
        if self._unreadable_points:
            log.warning(
                "Kept %s rows of %s without their coordinates, which are not in decimal degrees.",
                f"{self._unreadable_points:,}",
                self._table.name,
            )

    def _read(self, batch: pl.DataFrame) -> pl.DataFrame:
        numbers = Numbers(batch, self._table.separator, self._layout.decimal)
        rows = batch.select(
            LINE,
            MONTHLY,
            *self._points(batch),
            id=_text(self._id),
            day=pl.col(LOCAL).dt.date(),
            second=pl.col(LOCAL).dt.epoch("s") % 86_400,
            type=self._spellings.unified(batch.select(_text(self._type).fill_null(UNSPECIFIED)).to_series()),
            count=numbers.read(self._count)[0] if self._count else 1.0,
            details=pl.concat_str(pl.lit(""), *map(_text, self._details), separator="|", ignore_nulls=True),
        )
        key = hashes((rows["type"] + rows["details"]).to_list())
        for part in rows.select("day", "second", (pl.col("lat", "lon") * 1e4).round()):
            key = scrambled(key ^ part.cast(pl.Int64).fill_null(0).to_numpy(), 0)
        ids = rows["id"].fill_null("")
        # An id that a spreadsheet has rounded identifies nothing, and nor does the id of a row of counts.
        unusable = ids.str.contains(r"^$|^\d(\.\d+)?E\+\d+$") | self.tallied
        return rows.with_columns(id=pl.Series(hashes(ids.to_list())).set(unusable, None), key=key)

    def _points(self, batch: pl.DataFrame) -> pl.DataFrame:
        """lat and lon. Both are null unless they make a real point."""
        texts = batch.select(lat=_text(self._lat), lon=_text(self._lon))
        if self._point:
            found = [_text(self._point).str.extract_groups(pattern).struct for pattern in (LAT_LON, WKT_POINT)]
            texts = batch.select(pl.coalesce(each.field(axis) for each in found) for axis in texts.columns)
        points = texts.select(degrees(pl.all()).round(6))
        in_degrees = (points["lat"].abs().le(90) & points["lon"].abs().le(180)).fill_null(False)
        self._unreadable_points += len(texts.filter(~in_degrees, pl.all_horizontal(pl.all().str.contains(r"\d"))))
        return points.select(pl.when(in_degrees, pl.any_horizontal(pl.all() != 0)).then(pl.all()))

    def _usable(self, rows: pl.DataFrame) -> pl.DataFrame:
        without, count = self._source.without, pl.col("count")
        rows = without(rows, pl.col("day").is_null(), "its date cannot be read")
        rows = without(rows, pl.col(MONTHLY) & (pl.col(MONTHLY).mean() < 0.5), "its date has no day")
        whole = count.is_between(0, LARGEST_COUNT) & (count == count.round())
        rows = without(rows, ~whole.fill_null(False), "its count is not a whole number from 0 up")
        is_total = rows["type"].str.to_lowercase().is_in([TOTAL, "grand total", "all"])
        self._has_types |= not is_total.all()
        if self._has_types:
            return without(rows, is_total, "it is a total, which is worked out from the types")
        return rows.with_columns(type=pl.lit(UNSPECIFIED))


def _text(column: str | None) -> pl.Expr:
    if column is None:
        return pl.repeat(None, pl.len(), dtype=pl.String)
    return exactly(column).str.strip_chars().replace("", None)
