"""The layer that every ingest shares: packed files, CSV dialects, workbooks and Parquet."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from compression import zstd

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from townwatch import Workspace
from townwatch.ingest import files
from townwatch.ingest.sources import recording
from townwatch.ingest.tables import Table

CLEAN = "id,income\nA00,1200\nA01,950.5\n"
INCOMES = [("A00", "income", 1200.0), ("A01", "income", 950.5)]


def zipped(**members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in members.items():
            file.writestr(name, content)
    return archive.getvalue()


@pytest.fixture
def town(tw):
    tw.add_areas(3)
    return tw


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Rows, with their lines last, and the lines that were skipped."""

    def read(content, columns=None):
        with recording(workspace, "test", files.File("made up", io.BytesIO(content))) as source:
            rows = [row for batch in Table(source, ["id"]).batches(columns) for row in batch.rows()]
            return rows, [
                line for (line,) in workspace.rows("select line from _skipped_rows where source = ?", source.id)
            ]

    with Workspace.create(tmp_path_factory.mktemp("reading") / "tw.db") as workspace:
        yield read


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(CLEAN.encode()),
        bz2.compress(CLEAN.encode()),
        lzma.compress(CLEAN.encode()),
        zstd.compress(CLEAN.encode()),
        zipped(inner=gzip.compress(CLEAN.encode())),
        "\ufeffID,income\r\nA00,1200\r\nA01,950.5",
        "id,income\rA00,1200\rA01,950.5\r",
        "sep=;\nid;income\nA00;1.200\nA01;950,5\n",
        "Incomes, 2024\n\nid\tincome\n\nA00\t$1,200\n\t\nA01\t950.5\nSource: made up\n",
        'Incomes,,\nid,income,\nA00,"1,200",\nid,income,\nA01,950.5\n,,\n',
        'id, income\nA00, "1,200"\nA01, 950.5\n',
        ",id,income\n0,A00,1200\n1,A01,950.5\n",
    ],
    ids=lambda content: repr(content[:12]),
)
def test_a_table_reads_the_same_however_it_was_saved(town, content):
    town.ingest("covariates", content)
    assert town.rows("select * from covariates") == INCOMES


def test_a_workbook_is_read_from_the_sheet_with_the_table(town):
    with xlsxwriter.Workbook(town.folder / "book.xlsx") as book:
        book.add_worksheet("Notes").write(0, 0, "All made up")
        sheet = book.add_worksheet("Data")
        rows = {1: ["Incomes"], 3: ["id", "income"], 4: ["A00", 1200], 6: ["A01", 950.5], 7: ["Z99", 1]}
        for number, row in rows.items():
            sheet.write_row(number, 1, row)
    town("ingest", "covariates", "book.xlsx")
    assert town.rows("select * from covariates") == INCOMES
    assert town.rows("select file, line from skipped_rows") == [("book.xlsx", 8)]


def test_parquet_and_standard_input(town, monkeypatch):
    content = io.BytesIO()
    pl.DataFrame({"id": ["A00", "A01"], "income": [1200.0, 950.5], "tags": [[1], None]}).write_parquet(content)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.getvalue()), "utf-8"))
    town("ingest", "covariates", "-")
    assert town.rows("select * from covariates") == INCOMES


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(town, encoding):
    path = town.write("other.csv", "id,café\nA00,1\n".encode(encoding))
    assert "--encoding" in town.fails("ingest", "covariates", path)
    town("ingest", "covariates", path, "--encoding", encoding)
    assert town.rows("select name from covariates") == [("café",)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("id,income\n", "no rows"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (zstd.compress(CLEAN.encode())[:-3], "cut short"),
        (zipped(a=CLEAN)[:-30], "cut short"),
        (zipped(a=CLEAN, b=CLEAN), "more than one file"),
        (b"PAR1 and nothing else", "Parquet"),
        (gzip.compress(b"x" * (1 << 20)) * 2000, "16 MB"),
        (gzip.compress(b'id,income\nA00,"') + gzip.compress((b"x" * 1023 + b"\n") * 1024) * 100, "16 MB"),
    ],
    ids=lambda value: repr(value[:12]),
)
def test_a_bad_file_is_refused_with_its_cause(town, content, cause):
    assert cause in town.fails("ingest", "covariates", town.write("bad.csv", content))


def test_the_limit_on_a_record_holds_in_parquet(tw):
    pl.DataFrame({"text": ["short", "x" * (17 << 20)]}).write_parquet("posts.parquet")
    assert "16 MB" in tw.fails("ingest", "posts", "posts.parquet")


def test_a_broken_row_costs_only_itself(read):
    rows, skipped = read(b'id,text\n1,"two\nlines"\n2,"never closed\n3,a 5" nail\n4,too,many\n5\n6,"fine"\n7,"cut')
    assert rows == [("1", "two\nlines", 2), ("3", 'a 5" nail', 5), ("6", "fine", 8)]
    assert skipped == [4, 6, 7, 9]


def test_text_that_begins_like_a_packed_file_is_text(read):
    assert read(b"id,text\nx^2,a\n") == ([("x^2", "a", 2)], [])


def test_a_row_is_not_empty_because_the_wanted_columns_are(read):
    assert read(b"id,text\n1,\n,\n3,c\n", ["text"]) == ([(None, 2), ("c", 4)], [])


cells = st.text(st.sampled_from('ab ,;\t"\né😀'), min_size=1, max_size=8)


@given(
    st.lists(st.tuples(cells, cells), max_size=20),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 200),
)
def test_what_the_csv_module_writes_comes_back_wherever_blocks_are_cut(read, rows, separator, ending, chunk):
    text, expected = io.StringIO(), []
    writer = csv.writer(text, delimiter=separator, lineterminator=ending)
    writer.writerow(["id", "a", "b"])
    for number, row in enumerate(rows):
        expected.append((str(number), *row, text.getvalue().count("\n") + 1))
        writer.writerow([number, *row])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "HEAD", 20)
        patch.setattr(files, "CHUNK", chunk)
        assert read(text.getvalue().encode()) == (expected, [])


@given(st.text(st.sampled_from('a,,"\n'), max_size=40))
def test_no_line_with_text_vanishes(read, body):
    rows, skipped = read(f"id,text\n0,0\n{body}".encode())
    covered = {line + more for *row, line in rows for more in range("".join(filter(None, row)).count("\n") + 1)}
    assert {number for number, line in enumerate(body.split("\n"), 3) if "a" in line} <= covered | set(skipped)
