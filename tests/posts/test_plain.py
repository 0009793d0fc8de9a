import bz2
import gzip
import io
import json
import lzma
import zipfile

import polars as pl
import pytest

ROWS = [
    {
        "id": "007",
        "author": "a",
        "created_at": "2020-03-15T12:00:00Z",
        "text": ' Two\nlines, "&amp;" ',
        "lat": 50.5,
        "lon": 10.25,
    },
    {"id": "008", "author": "b", "created_at": "2020-03-16T08:30:00Z", "text": "Café 😀", "lat": None, "lon": None},
]
EXPECTED = [(row["id"], row["created_at"], row["text"], row["lat"], row["lon"]) for row in ROWS]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS).encode()
SELECT = "select id, created_at, text, lat, lon from posts order by id"


def saved(method, **options):
    buffer = io.BytesIO()
    getattr(pl.DataFrame(ROWS), method)(buffer, **options)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


FILES = {
    "csv": lambda: saved("write_csv"),
    "tsv": lambda: saved("write_csv", separator="\t"),
    "semicolons": lambda: b"My export\n\n" + saved("write_csv", separator=";", decimal_comma=True),
    "xlsx": lambda: saved("write_excel"),
    "parquet": lambda: saved("write_parquet"),
    "lines": lambda: LINES,
    "array": lambda: json.dumps(ROWS, indent=2),
    "wrapped": lambda: json.dumps({"count": 2, "posts": ROWS}, indent=2),
    "run together": lambda: "".join(map(json.dumps, ROWS)),
    "gz": lambda: gzip.compress(LINES),
    "bz2": lambda: bz2.compress(LINES),
    "xz": lambda: lzma.compress(LINES),
    "zip": lambda: zipped({"a.jsonl": LINES, "photo.png": b"\x89PNG\0\0", "README.txt": "Some posts."}),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_container_gives_the_same_posts_once(tw, kind):
    file = tw.write("posts", FILES[kind]())
    tw("ingest", "posts", file)
    assert tw.rows(SELECT) == EXPECTED
    before = tw.dump()
    assert tw.json("ingest", "posts", file)["repeated"] == 2
    assert tw.dump() == before


def test_standard_input(tw, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(LINES)), "ascii"))
    tw("ingest", "posts", "-")
    assert tw.rows(SELECT) == EXPECTED


def test_a_folder_names_the_files_without_posts(tw):
    tw.write("data/2020/posts.jsonl", LINES)
    tw.write("data/survey.csv", "id,trust\nA,1\n")
    assert "survey.csv" in tw("ingest", "posts", "data").err
    assert tw.rows(SELECT) == EXPECTED
    assert tw.rows("select count(*) from sources") == [(1,)]


def test_times_without_an_offset_are_local(no_workspace):
    tw = no_workspace
    tw("init", "--timezone", "America/New_York")
    tw.add_posts(
        [{"Date": "2020-01-15", "Time": "", "Text": "a"}, {"Date": "2020-07-15", "Time": "09:30", "Text": "b"}]
    )
    assert tw.rows("select created_at from posts order by 1") == [("2020-01-15T05:00:00Z",), ("2020-07-15T13:30:00Z",)]


def test_day_and_month_are_decided_by_the_whole_json_file(tw, load, small_pieces):
    early = [{"text": f"post {number}", "date": "02/03/2020"} for number in range(40)]
    assert "--date-format" in tw.fails("ingest", "posts", tw.write("early.json", json.dumps(early)))
    load([*early, {"text": "last", "date": "25/03/2020"}])
    assert tw.rows("select min(created_at), count(*) from posts") == [("2020-03-02T00:00:00Z", 41)]


def test_rows_with_only_text_are_each_a_post_by_their_own_author(tw, small_pieces):
    file = tw.write("posts.csv", "text\n" + "Great food, great people\n" * 60 + "Other\n")
    tw("ingest", "posts", file, file)
    tw("ingest", "posts", file)
    assert tw.rows("select count(*), count(distinct author) from posts") == [(61, 61)]


def test_columns_can_be_named_and_nested(tw, load):
    record = {"said": "Hello", "who": {"key": 5}, "geo": {"lat": 1.5, "lon": 2}}
    assert "--text-field" in tw.fails("ingest", "posts", tw.write("a.json", json.dumps(record)))
    assert "'nobody'" in tw.fails("ingest", "posts", "a.json", "--text-field", "said", "--author-field", "nobody")
    load([record, record | {"said": "Again"}], "--text-field", "said", "--author-field", "who.key")
    assert tw.rows("select count(*), count(distinct author), min(lat), min(lon) from posts") == [(2, 1, 1.5, 2.0)]


def test_broken_rows_are_kept_with_line_and_reason(tw):
    lines = ["text,date,lat,lon", "a,2020-01-01,0,0", ",2020-01-01,,", "b,soon,,", "c,,-118,34", "d,,x1,2", "e,,NA,NA"]
    assert tw.json("ingest", "posts", tw.write("posts.csv", "\n".join(lines)))["skipped"] == 4
    assert tw.rows("select text, lat from posts") == [("a", None), ("e", None)]
    reasons = dict(tw.rows("select line, reason from skipped_rows"))
    assert "no text" in reasons[3] and "date" in reasons[4] and "swapped" in reasons[5] and "number" in reasons[6]


@pytest.mark.parametrize("content", ["", "[]", "id,text\n", "id,price\n1,2\n", '{"price": 2}\n', "\0\1\2"])
def test_a_file_without_posts_is_an_error_and_spoils_the_whole_command(tw, content):
    assert "other" in tw.fails("ingest", "posts", tw.write("good.jsonl", LINES), tw.write("other", content))


def test_other_encodings_need_the_option(tw):
    file = tw.write("posts.csv", "id,text\n1,Café\n".encode("cp1252"))
    assert "--encoding" in tw.fails("ingest", "posts", file)
    tw("ingest", "posts", file, "--encoding", "cp1252")
    assert tw.rows("select text from posts") == [("Café",)]


def test_retweets_in_a_plain_table(tw):
    tw.add_posts({"1": "RT @someone: hello", "2": "ART @ the gallery"})
    assert tw.rows("select is_repost from posts order by id") == [(1,), (0,)]
