"""Keeps the record of what was ingested, and of every row that was left out."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from townwatch.errors import TownwatchError
from townwatch.ingest.files import File
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

log = logging.getLogger(__name__)
LINE = "#line"
REASONS_SHOWN = 3


@dataclass
class Source:
    """A file that is being ingested."""

    workspace: Workspace
    file: File
    id: int
    skipped: int = 0

    def skip(self, line: int, reason: str) -> None:
        """A reason quotes nothing from a post: `tw forget` could not find it there."""
        self.skip_all([line], reason)

    def skip_all(self, lines: Iterable[int], reason: str) -> None:
        rows = ((self.id, line, reason) for line in lines)
        self.skipped += self.workspace.insert("_skipped_rows", ("source", "line", "reason"), rows, "ignore")

    def without(self, batch: pl.DataFrame, unwanted: pl.Expr | pl.Series, reason: str) -> pl.DataFrame:
        """The batch without these rows, which are recorded as skipped."""
        dropped = batch.filter(unwanted)
        self.skip_all(dropped[LINE], reason)
        return batch.remove(unwanted) if dropped.height else batch

    def reasons(self) -> str:
        """The commonest reasons so far, for a message."""
        reasons = self.workspace.rows(
            "select reason, count(*), min(line) from _skipped_rows where source = ? group by 1 order by 2 desc, 3",
            self.id,
        )
        return "; ".join(
            f"{reason} (line {line}{f' and {count - 1:,} more' if count > 1 else ''})"
            for reason, count, line in reasons[:REASONS_SHOWN]
        )


@contextmanager
def recording(workspace: Workspace, kind: str, file: File) -> Iterator[Source]:
    """Ingest the file in this block, whole or not at all. Skipped rows are stored, and summed up in a warning."""
    with workspace.transaction():
        name = file.name.encode(errors="replace").decode()
        number = workspace.value("insert into _sources values (null, ?, ?, '') returning id", kind, name)
        source = Source(workspace, file, number)
        yield source
        if source.skipped:
            rows = "1 row" if source.skipped == 1 else f"{source.skipped:,} rows"
            log.warning("Skipped %s of %s: %s. The view skipped_rows lists them.", rows, name, source.reasons())
        if earlier := workspace.value("select id from _sources where kind = ? and digest = ?", kind, file.digest):
            workspace.execute("delete from _skipped_rows where source = ?", earlier)
            workspace.execute("update _skipped_rows set source = ? where source = ?", earlier, number)
            workspace.execute("delete from _sources where id = ?", number)
        else:
            workspace.execute("update _sources set digest = ? where id = ?", file.digest, number)


def needs_replace(what: str) -> TownwatchError:
    """The error for a file that would overwrite `what`, such as "other areas"."""
    return TownwatchError(f"the workspace already holds {what}.", "add --replace to overwrite")
