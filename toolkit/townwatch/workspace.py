"""The one SQLite file that holds a study."""

import logging
import os
import sqlite3
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from itertools import chain, count, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote
from zoneinfo import ZoneInfo, available_timezones

import townwatch_schemas as schemas
from townwatch.errors import TownwatchError, unknown
from townwatch.registry import Plugins
from townwatch.steps import Steps

if TYPE_CHECKING:
    import polars as pl

    from townwatch.workers import Workers

log = logging.getLogger(__name__)
SECONDS_TO_WAIT_QUIETLY, SECONDS_TO_WAIT_FOR_A_WRITER = 3, 3600


class Workspace:
    """An open workspace. Every API function takes one first."""

    def __init__(
        self,
        path: str | Path = "tw.db",
        *,
        plugins: Plugins | str | Path | None = None,
        scheduler: str | None = None,
        read_only: bool = False,
    ) -> None:
        """`plugins` is a folder of loose plugin files. `scheduler` is the address of a Dask cluster."""
        self.path, self.scheduler, self._read_only = Path(path), scheduler, read_only
        self.plugins = plugins if isinstance(plugins, Plugins) else Plugins(Path(plugins) if plugins else None)
        if not self.path.is_file():
            raise TownwatchError(f"there is no workspace at {self.path}.", "run tw init, or name one with --db")
        with _explained(self.path):
            self.connection = _connect(self.path, "ro" if read_only else "rw")
            try:
                self._check_format()
            except BaseException:
                self.connection.close()
                raise
        self.steps = Steps(self)
        self._remembered: dict[Hashable, Any] = {}

    @classmethod
    def create(cls, path: str | Path = "tw.db", timezone: str = "UTC", **options: Any) -> Self:
        """Make a workspace, or open the one that is there if it has this time zone."""
        path = Path(path)
        zone = _known_zone(timezone)
        if not path.exists():
            _build(path, zone)
        workspace = cls(path, **options)
        if workspace.timezone != zone:
            workspace.close()
            raise TownwatchError(
                f"{path} is already a workspace, in the time zone {workspace.timezone}.",
                f"start another with tw --db other.db init --timezone {zone}",
            )
        return workspace

    def _check_format(self) -> None:
        if self.value("pragma application_id") != schemas.APPLICATION_ID:
            raise _not_a_workspace(self.path)
        found = self.value("pragma user_version")
        if found > schemas.FORMAT:
            raise TownwatchError(
                f"{self.path} was saved by a newer townwatch (format {found}; this one reads up to {schemas.FORMAT}).",
                "upgrade townwatch",
            )
        if found < schemas.FORMAT:
            schemas.migrate(self.connection)
        self.timezone: str = self.fact("timezone")

    @cached_property
    def workers(self) -> Workers:
        from townwatch.workers import Workers

        return Workers(self.plugins, self.scheduler)

    def close(self) -> None:
        if "workers" in vars(self):
            self.workers.close()
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def execute(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        return self.connection.execute(sql, parameters)

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        return self.execute(sql, *parameters).fetchall()

    def value(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(sql, *parameters).fetchone()
        return row[0] if row else None

    def records(self, sql: str, *parameters: Any) -> list[Any]:
        """Rows as dicts."""
        cursor = self.execute(sql, *parameters)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row)) for row in cursor]

    def frame(self, sql: str, *parameters: Any, schema: dict[str, Any] | None = None) -> pl.DataFrame:
        """Rows as a polars table. `schema` gives the types of the columns, in order."""
        import polars as pl

        cursor = self.execute(sql, *parameters)
        names = [column[0] for column in cursor.description]
        return pl.DataFrame(cursor.fetchall(), schema or names, orient="row", infer_schema_length=None)

    def insert(self, table: str, columns: Sequence[str], rows: Iterable[Sequence[Any]], conflict: str = "abort") -> int:
        """Insert rows, and return how many went in. `conflict` may be "ignore" or "replace"."""
        # Many rows to a statement: twice as fast as executemany.
        start = f"insert or {conflict} into {table} ({', '.join(columns)}) values "
        slots, rows, inserted = f"({','.join('?' * len(columns))})", iter(rows), 0
        while chunk := list(islice(rows, 4096 // len(columns))):
            sql = start + ",".join([slots] * len(chunk))
            inserted += self.connection.execute(sql, list(chain.from_iterable(chunk))).rowcount
        return inserted

    def insert_frame(self, table: str, frame: pl.DataFrame, conflict: str = "abort") -> int:
        """Insert a polars table whose columns are named as the table's."""
        return self.insert(table, frame.columns, zip(*(column.to_list() for column in frame)), conflict)

    def fact(self, name: str) -> Any:
        """Something noted about the whole workspace, or None."""
        return self.value("select value from _settings where name = ?", name)

    def note_fact(self, name: str, value: str) -> None:
        self.execute("replace into _settings values (?, ?)", name, value)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit the block whole or not at all. An inner block commits with the outermost."""
        if self.connection.in_transaction:
            yield
            return
        if self._read_only:
            raise TownwatchError(f"{self.path} was opened read-only.", "open it without read_only=True")
        with _explained(self.path):
            self._wait_for_turn()
            try:
                yield
                self.execute("commit")
            except BaseException:
                self.connection.rollback()
                raise
            finally:
                self._remembered.clear()
                self._empty_log()

    def _wait_for_turn(self) -> None:
        for tries in count(1):
            try:
                self.execute("begin immediate")
                return
            except sqlite3.OperationalError as error:
                busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not busy or tries * SECONDS_TO_WAIT_QUIETLY >= SECONDS_TO_WAIT_FOR_A_WRITER:
                    raise
            if tries == 1:
                log.info("Another command is writing to %s. Waiting for it to finish; Ctrl-C gives up.", self.path)

    def remembered[T](self, key: Hashable, read: Callable[[], T]) -> T:
        """What `read` returns, read only once in a transaction. For inputs that are already up to date."""
        if not self.connection.in_transaction:
            return read()
        if key not in self._remembered:
            self._remembered[key] = read()
        return self._remembered[key]

    def erase_free_pages(self) -> None:
        """Write the file afresh, so that no trace of a deleted row is left in it or in its log."""
        with _explained(self.path):
            self.execute("vacuum")
        if not self._empty_log():
            raise TownwatchError(
                f"another program is reading {self.path}, so traces of the deleted rows remain.",
                "close it, and run this again",
            )

    def _empty_log(self) -> bool:
        # Between commands the one file holds everything, so that a copy of it is whole.
        # If this fails, committed rows are still safe in the log, and the next step moves them.
        with suppress(sqlite3.OperationalError):
            return not self.value("pragma wal_checkpoint(truncate)")
        return False


def _connect(path: Path, mode: str) -> sqlite3.Connection:
    # Written out, since as_uri would put a network share's server where SQLite allows no host.
    address = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}"
    connection = sqlite3.connect(address, uri=True, isolation_level=None, timeout=SECONDS_TO_WAIT_QUIETLY)
    for pragma in ("synchronous = normal", "cache_size = -131072", "wal_autocheckpoint = 0"):
        connection.execute(f"pragma {pragma}")
    return connection


def _build(path: Path, timezone: str) -> None:
    # Built aside and then renamed, so that a kill never leaves half a workspace.
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with _explained(path), closing(_connect(draft, "rwc")) as connection:
            connection.execute("pragma page_size = 16384")
            schemas.migrate(connection)
            connection.execute("insert into _settings values ('timezone', ?)", [timezone])
            connection.execute("pragma journal_mode = wal")
        draft.rename(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _known_zone(name: str) -> str:
    with suppress(LookupError, ValueError, OSError):
        return ZoneInfo(name).key
    zones = {zone.casefold(): zone for zone in available_timezones()}
    if name.casefold() in zones:
        return zones[name.casefold()]
    close = [zone for key, zone in sorted(zones.items()) if key.endswith("/" + name.casefold().replace(" ", "_"))]
    error = unknown("time zone", name, close or sorted(zones.values()))
    raise TownwatchError(
        error.cause, f"run tw init --timezone {close[0] if close else 'Europe/London'}, or another IANA name"
    )


def _not_a_workspace(path: Path) -> TownwatchError:
    return TownwatchError(
        f"{path} is not a townwatch workspace.", "name another file with --db, or run tw init elsewhere"
    )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    """Turn SQLite's complaints about the file into errors that a user can act on."""
    try:
        yield
    except sqlite3.Error as error:
        match getattr(error, "sqlite_errorcode", 0) & 0xFF:
            case sqlite3.SQLITE_NOTADB:
                raise _not_a_workspace(path) from error
            case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
                cause, fix = f"another command is writing to {path}.", "run this again when it has finished"
            case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
                cause, fix = f"the disk is full or failing; {path} is unchanged.", "free some space and run this again"
            case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
                cause, fix = f"{path} or its folder is read-only or missing.", "use a folder that you can write to"
            case sqlite3.SQLITE_CORRUPT:
                cause, fix = f"{path} is damaged, or was cut short in copying.", "restore it from a copy"
            case _:
                raise
        raise TownwatchError(cause, fix) from error
