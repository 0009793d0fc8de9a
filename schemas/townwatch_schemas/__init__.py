"""The workspace's format: migrations that build its tables, and the public views with their descriptions."""

import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = int.from_bytes(b"town")
MIGRATIONS = sorted(Path(__file__).with_name("migrations").glob("[0-9]*"))
FORMAT = len(MIGRATIONS)


@dataclass(frozen=True)
class View:
    """A public view. `filled_by` is the command that gives it rows."""

    about: str
    filled_by: str
    sql: str
    columns: dict[str, str]


@cache
def views() -> dict[str, View]:
    import tomllib

    files = sorted(Path(__file__).with_name("views").glob("*.toml"))
    return {name: View(**view) for file in files for name, view in tomllib.loads(file.read_text("utf-8")).items()}


def migrate(connection: sqlite3.Connection) -> None:
    """Bring an empty or older database to the current format. Each migration commits whole."""
    from sqlite_utils import Database, Migrations

    migrations = Migrations("townwatch")
    for number, folder in enumerate(MIGRATIONS, 1):
        apply: Any = partial(_apply, folder, number)
        migrations(name=folder.name)(apply)
    migrations.apply(Database(connection, execute_plugins=False))


def _apply(folder: Path, number: int, db: Database) -> None:
    for name in db.view_names():
        if name in views():
            db.execute(f"drop view {name}")
    for file in sorted(folder.glob("*.sql")):
        for statement in _statements(file.read_text("utf-8")):
            db.execute(statement)
    if number == FORMAT:
        for name, view in views().items():
            db.execute(f"create view {name} as {view.sql}")
    db.execute(f"pragma application_id = {APPLICATION_ID}")
    db.execute(f"pragma user_version = {number}")


def _statements(script: str) -> Iterator[str]:
    # executescript would commit the migration's transaction.
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
