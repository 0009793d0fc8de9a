"""Reads files of posts into batches: here with the workers' help, or wholly on a cluster's workers."""

import operator
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.dates import with_times
from townwatch.ingest.files import File, open_files
from townwatch.ingest.post_batch import Batch, Job
from townwatch.ingest.post_json import SCRIPT, is_json, record_texts
from townwatch.ingest.post_plain import USUAL, as_fields, find_fields
from townwatch.ingest.post_records import as_keys, from_json, from_plain_rows, from_table, reader_of
from townwatch.ingest.post_sample import Sample
from townwatch.ingest.post_x_archive import Owners
from townwatch.ingest.sources import Source
from townwatch.ingest.tables import Table, is_binary_table

Map = Callable[..., Iterator[Any]]
"""As `Workers.map`."""


class Reading:
    """Files in order, each with its batches. What --located-only cannot locate goes to the sample instead."""

    def __init__(self, job: Job, sample: Sample, run: Map) -> None:
        self._job, self._sample, self._run, self._owners = job, sample, run, Owners()

    def files(self, path: Path) -> Iterator[tuple[File, Iterator[Batch]]]:
        for file in open_files([path], self._job.encoding):
            yield file, self._json(file) if not is_binary_table(file) and is_json(file) else self._table(file)

    def _map(self, work: Callable[..., Batch], pieces: Iterable[Any], holds_gil: bool = True) -> Iterator[Batch]:
        tasks = (partial(work, self._job, self._sample.cutoff, piece) for piece in pieces)
        for batch in self._run(operator.call, tasks, holds_gil=holds_gil):
            if batch.unlocated is not None:
                self._sample.offer(batch.unlocated)
            yield replace(batch, unlocated=None)

    def _json(self, file: File) -> Iterator[Batch]:
        context = self._owners.context(file) if SCRIPT.match(file.start) else {}
        with tempfile.TemporaryFile() as undated:
            held = 0
            for batch in self._map(partial(from_json, file.name, context), record_texts(file)):
                if batch.undated is not None:
                    pickle.dump(batch.undated, undated)
                    held += 1
                yield replace(batch, undated=None)
            undated.seek(0)
            yield from self._plain(pickle.load(undated) for _ in range(held))

    def _table(self, file: File) -> Iterator[Batch]:
        job, source = self._job, _Skips(file)
        try:
            table = Table(source, [*job.fields.values(), *(name for names in USUAL.values() for name in names)])
            reader = reader_of(dict.fromkeys(as_keys(table.columns)), job)
            if not reader:
                table.require("text", "--text-field", USUAL["text"], job.fields.get("text"))
        except TownwatchError as error:
            yield Batch(problem=error)
            return
        if reader:
            fields, batches = {}, self._map(partial(from_table, reader), table.batches())
        else:
            fields = find_fields(table.columns, job)
            batches = self._plain(as_fields(rows, fields) for rows in table.batches(fields.values()))
        for batch in batches:
            yield replace(batch, skipped=batch.skipped + source.take())
        yield Batch(skipped=source.take(), fields=fields)

    def _plain(self, rows: Iterable[pl.DataFrame]) -> Iterator[Batch]:
        dated = with_times(rows, "date", self._job.timezone, self._job.date_format)
        return self._map(from_plain_rows, dated, holds_gil=False)


class _Skips(Source):
    """Holds skipped rows in place of the workspace, which a worker does not have."""

    def __init__(self, file: File) -> None:
        self.file, self._batch = file, Batch()

    def skip_all(self, lines: Iterable[int], reason: str) -> None:
        self._batch.skip_all(lines, reason)

    def take(self) -> list[tuple[int, str]]:
        skipped, self._batch = self._batch.skipped, Batch()
        return skipped


class FileRead(NamedTuple):
    """Stands for a `File` that was read on another machine."""

    name: str
    digest: str


def read_on_cluster(paths: Sequence[Path], job: Job, sample: Sample, run: Map) -> Iterator[list[Any]]:
    """`Reading.files` for each path. Each file goes to one worker by name, and only the posts to keep come back."""
    tasks = (partial(_read_whole, path, path.resolve(), job, Sample(sample.size, sample.cutoff)) for path in paths)
    for files, unlocated in run(operator.call, tasks):
        sample.offer(*unlocated)
        yield files


def _read_whole(name: Path, path: Path, job: Job, sample: Sample) -> tuple[list[Any], Sequence[pl.DataFrame]]:
    if not path.is_file():
        raise TownwatchError(
            f"a worker cannot see {path}.", "put it where every worker has it at that path, or leave out --scheduler"
        )
    files = []
    for file, batches in Reading(job, sample, lambda work, tasks, holds_gil: map(work, tasks)).files(path):
        read = list(batches)
        files.append((FileRead(file.name.replace(str(path), str(name), 1), file.digest), read))
    sample.trim()
    return files, sample.parts
