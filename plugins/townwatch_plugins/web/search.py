"""Full-text search of posts. The index lives in memory only, so a forgotten post leaves no trace on disk."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from datasette.utils import escape_fts

BATCH = 10_000  # short reads, which never hold up a step that is tidying its log
SECONDS_BETWEEN_LOOKS = 1


class SearchIndex:
    def __init__(self, workspace: Path) -> None:
        self._db = sqlite3.connect(":memory:", uri=True, isolation_level=None, check_same_thread=False)
        self._db.executescript("pragma temp_store = memory; pragma secure_delete = on")
        self._db.execute("attach ? as workspace", [f"{workspace.absolute().as_uri()}?mode=ro"])
        self._db.execute(
            "create virtual table words using fts5"
            "(text, content='', columnsize=0, tokenize='porter unicode61 remove_diacritics 2')"
        )
        self._db.execute("insert into words(words, rank) values ('automerge', 0)")  # a fifth quicker to build
        self._lock, self._stopped = threading.RLock(), threading.Event()
        self._version = self._last_seq = self._posts = 0

    def matches(self, query: str) -> str:
        """The `seq` of each post that has all the words and "quoted phrases", as a JSON list."""
        with self._lock:
            self.catch_up()
            phrases = escape_fts(query.replace("\0", " ")) or '""'
            return self._value("select json_group_array(rowid) from words where words match ?", phrases)

    def catch_up(self) -> None:
        """Add new posts. If any have gone, start again."""
        with self._lock:
            version = self._value("pragma workspace.data_version")
            if version == self._version:
                return
            if self._value("select count(*) from _posts where seq <= ?", self._last_seq) != self._posts:
                self._db.execute("insert into words(words) values ('delete-all')")
                self._last_seq = self._posts = 0
            end = self._value("select coalesce(max(seq), 0) from _posts")
            while self._last_seq < end and not self._stopped.is_set():
                span = self._last_seq, min(self._last_seq + BATCH, end)
                self._posts += self._db.execute(
                    "insert into words(rowid, text) select seq, text from _posts where seq > ? and seq <= ?", span
                ).rowcount
                self._last_seq = span[1]
            self._version = version

    @contextmanager
    def following(self) -> Iterator[None]:
        """Build the index in the background, and keep it in step with the workspace."""

        def follow() -> None:
            while not self._stopped.wait(SECONDS_BETWEEN_LOOKS):
                with suppress(sqlite3.OperationalError):  # locked just now: the next look will do
                    self.catch_up()

        follower = threading.Thread(target=follow)
        follower.start()
        try:
            yield
        finally:
            self._stopped.set()
            follower.join()
            self._db.close()

    def _value(self, sql: str, *parameters: object) -> Any:
        return self._db.execute(sql, parameters).fetchall()[0][0]
