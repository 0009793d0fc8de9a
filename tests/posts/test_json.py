import gzip
import io
import json
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from townwatch import Workspace, ingest_posts
from townwatch.ingest.files import File
from townwatch.ingest.post_json import parse, record_texts

TRICKY = st.text('ab"\\{}[]\n\r ,é😀', max_size=8)
VALUES = st.recursive(
    st.none() | st.integers(-(2**63), 2**63) | TRICKY,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY, inner, max_size=3),
    max_leaves=6,
)
RECORDS = st.lists(st.dictionaries(TRICKY, VALUES, min_size=1, max_size=3), min_size=1, max_size=5)
LAYOUTS = [
    lambda records: json.dumps(records),
    lambda records: json.dumps(records, indent=1, ensure_ascii=False),
    lambda records: "window.YTD.tweets.part0 = " + json.dumps(records, indent=2) + ";",
    lambda records: "".join(json.dumps(record) + "\r\n" for record in records),
    lambda records: "\n".join(json.dumps(record, indent=2) for record in records),
    lambda records: "\n".join(json.dumps([record]) for record in records),
]


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=25)
@given(records=RECORDS, chunk=st.integers(1, 40))
def test_records_and_their_lines_survive_any_layout_and_cut(layout, records, chunk):
    content = layout(records).encode()
    with patch("townwatch.ingest.files.CHUNK", chunk), patch("townwatch.ingest.files.HEAD", 30 + chunk):
        found = [pair for piece in record_texts(File("f", io.BytesIO(content))) for pair in zip(*piece)]
    assert [parse(text) for _, text in found] == records
    assert all(text.splitlines()[0] in content.split(b"\n")[line - 1] for line, text in found)


KEYS = st.sampled_from(["id", "text", "user", "data", "date", "lat", "feed", "tweet", "delete"])


@settings(max_examples=20)
@given(st.lists(st.dictionaries(KEYS, VALUES, max_size=4), min_size=5, max_size=10))
def test_odd_records_are_read_or_skipped_but_never_crash(tmp_path_factory, records):
    file = tmp_path_factory.getbasetemp() / "odd.jsonl"
    file.write_text("\n".join(map(json.dumps, [{"text": "Fine"}, *records])), "utf-8")
    with Workspace.create(file.with_suffix(".db")) as workspace:
        result = ingest_posts(workspace, file, ids=False)
    assert result["read"] >= 1


def test_broken_lines_cost_only_themselves(tw, tweet):
    lines = ['ext": "joined midway"}', json.dumps(tweet(1)), "", json.dumps(tweet(2, created_at=None))]
    lines += [r'{"text": "Half \ud83d", "lat": NaN}', json.dumps(tweet(3))[:50]]
    assert "Skipped 3 rows" in tw("ingest", "posts", tw.write("stream.json", "\n".join(lines))).err
    assert tw.rows("select text from posts") == [("Lovely street",), ("Half \ufffd",)]
    assert tw.rows("select line from skipped_rows order by 1") == [(1,), (4,), (6,)]


def test_an_array_that_is_cut_off_keeps_its_whole_records(tw):
    tw("ingest", "posts", tw.write("cut.json", '[\n{"text": "a"},\n{"text": oops},\n{"text": "b"},\n{"text": "c'))
    assert tw.rows("select text from posts") == [("a",), ("b",)]
    assert tw.rows("select line from skipped_rows order by 1") == [(3,), (5,)]


@pytest.mark.parametrize("start", ['{"text": "', '[{"text": "', '{"text": "a"}\n{"text": "', "text\n"])
def test_an_endless_record_is_refused(tw, start):
    file = tw.write("endless.gz", gzip.compress(start.encode()) + gzip.compress(b"a" * (1 << 20)) * 2000)
    assert "16 MB" in tw.fails("ingest", "posts", file)


@pytest.mark.parametrize("around", ['{{"text": "a"}}\n{}\n', "[\n{}]"])
def test_nesting_has_a_limit(tw, around):
    def nested(depth):
        return tw.write("deep.json", around.format('{"text": "b", "more": ' + "[" * depth + "]" * depth + "}"))

    assert "200" in tw.fails("ingest", "posts", nested(100_000))
    assert "line 2" in tw.fails("ingest", "posts", nested(200))
    tw("ingest", "posts", nested(190))
