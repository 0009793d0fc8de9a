import shutil
import sqlite3
from contextlib import closing

import pytest

import townwatch_schemas as schemas
from townwatch import Workspace


def test_init_twice_is_harmless_but_keeps_the_zone(no_workspace):
    assert no_workspace.json("init", "--timezone", "europe/london")["timezone"] == "Europe/London"
    no_workspace("init", "--timezone", "Europe/London")
    assert "already a workspace" in no_workspace.fails("init", "--timezone", "Asia/Tokyo")


def test_a_city_name_suggests_its_zone(no_workspace):
    assert "--timezone America/New_York" in no_workspace.fails("init", "--timezone", "New York")


def test_no_workspace_says_to_init(no_workspace):
    assert "tw init" in no_workspace.fails("status")


def test_db_option_and_variable_name_the_file(no_workspace, monkeypatch):
    no_workspace("init", "--db", "a ?#%20.db")
    monkeypatch.setenv("TW_DB", "b.db")
    no_workspace("init")
    assert sorted(file.name for file in no_workspace.folder.iterdir()) == ["a ?#%20.db", "b.db"]


@pytest.mark.parametrize("command", ["init", "status"])
def test_other_files_are_refused_and_left_alone(no_workspace, command):
    text = no_workspace.write("notes.db", "Not a database. " * 50)
    with closing(sqlite3.connect(no_workspace.folder / "other.db")) as other:
        other.execute("create table posts (id)")
    for file in (text, no_workspace.folder / "other.db"):
        before = file.read_bytes()
        assert "not a townwatch workspace" in no_workspace.fails("--db", file, command)
        assert file.read_bytes() == before


def test_a_newer_workspace_is_refused(tw):
    tw.rows(f"pragma user_version = {schemas.FORMAT + 1}")
    assert "newer townwatch" in tw.fails("status")


def test_a_copy_of_the_one_file_is_whole_while_it_is_open(tw):
    with Workspace("tw.db") as reader:
        reader.rows("select * from posts")
        tw.add_posts({"1": "A quiet street"})
        shutil.copy("tw.db", "copy.db")
    with Workspace("copy.db") as copy:
        assert copy.rows("select id from posts") == [("1",)]


@pytest.mark.parametrize("name", schemas.views())
def test_every_column_of_a_view_is_described(tw, name):
    assert [row[1] for row in tw.rows(f"pragma table_info({name})")] == list(schemas.views()[name].columns)
