import os
import sqlite3
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from townwatch import TownwatchError, Workspace, workspace


@pytest.fixture
def other_writer(tw, monkeypatch):
    monkeypatch.setattr(workspace, "SECONDS_TO_WAIT_QUIETLY", 0.05)
    with closing(sqlite3.connect("tw.db", isolation_level=None, check_same_thread=False)) as other:
        other.execute("begin immediate")
        yield other


def test_a_second_writer_waits_its_turn(tw, other_writer, monkeypatch):
    told = threading.Event()
    monkeypatch.setattr(workspace.log, "info", lambda *_: (told.set(), other_writer.execute("commit")))
    tw.add_posts({"1": "A quiet street"})
    assert told.is_set() and tw.rows("select id from posts") == [("1",)]


def test_a_second_writer_gives_up_in_the_end(tw, other_writer, monkeypatch):
    monkeypatch.setattr(workspace, "SECONDS_TO_WAIT_FOR_A_WRITER", 0.1)
    assert "another command is writing to tw.db" in tw.fails("ingest", "posts", tw.write("posts.csv", "text\nHello\n"))


def test_reading_goes_on_while_another_command_writes(tw, other_writer):
    assert tw.json("status")["steps"] == []


@pytest.mark.skipif(not hasattr(os, "seteuid"), reason="needs POSIX permissions")
@pytest.mark.parametrize("name", ["tw.db", "new.db"])
def test_a_read_only_folder_is_named(name):
    with tempfile.TemporaryDirectory() as folder:
        Workspace.create(Path(folder, "tw.db")).close()
        Path(folder).chmod(0o555)
        user = os.geteuid()
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            with pytest.raises(TownwatchError, match="read-only"):
                Workspace.create(Path(folder, name))
        finally:
            os.seteuid(user)
            Path(folder).chmod(0o755)


def test_a_workspace_cut_short_is_named(town):
    town.write("short.db", Path("tw.db").read_bytes()[:100_000])
    assert "damaged" in town.fails("--db", "short.db", "status")
