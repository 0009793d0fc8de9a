"""Workspaces saved in each released format. They are synthetic, and made by make_fixture.py."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from townwatch import Workspace
from townwatch_schemas import FORMAT


def unpacked(number, path):
    path.write_bytes(lzma.decompress(Path(__file__).with_name(f"format_{number}.db.xz").read_bytes()))
    return path


def select(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return sorted(db.execute(sql), key=repr)


@pytest.fixture(params=range(1, FORMAT + 1))
def saved(request, no_workspace):
    return unpacked(request.param, no_workspace.folder / "tw.db")


def test_every_view_keeps_its_columns_and_rows(saved):
    columns = "select group_concat('\"' || name || '\"') from pragma_table_info('{}')"
    views = [name for (name,) in select(saved, "select name from sqlite_master where type = 'view'")]
    queries = [f"select {select(saved, columns.format(view))[0][0]} from {view}" for view in views]
    before = [select(saved, sql) for sql in queries]
    assert sum(map(bool, before)) > 30
    with Workspace(saved) as workspace:
        assert workspace.value("pragma user_version") == FORMAT
        assert workspace.value("pragma integrity_check") == "ok"
    assert [select(saved, sql) for sql in queries] == before


def test_work_goes_on_from_what_was_saved(saved, no_workspace):
    no_workspace("report", "report.html")
    no_workspace.add_posts({"new": "A theft near the park"})
    for command in ("rank", "monitor", "outlook"):
        no_workspace(command)
    assert no_workspace.rows("select count(*) from posts") == [(500,)]
    assert no_workspace.rows("select count(score) from ranking") == [(16,)]


def test_a_change_of_tables_or_views_needs_a_new_format(tw):
    schema = "select name, sql from sqlite_master"
    assert select(tw.folder / "tw.db", schema) == select(unpacked(FORMAT, tw.folder / "saved.db"), schema)
