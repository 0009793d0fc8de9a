"""`tw ingest posts`: any files of posts into the workspace, whole or not at all."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from typing import Any, TypedDict

from townwatch.errors import TownwatchError, listed
from townwatch.ingest.files import files_in
from townwatch.ingest.post_bars import Bars
from townwatch.ingest.post_batch import Batch, Job
from townwatch.ingest.post_files import Reading, read_on_cluster
from townwatch.ingest.post_phrases import any_of_the_phrases
from townwatch.ingest.post_sample import resume_sample, save_sample
from townwatch.ingest.post_store import Store
from townwatch.ingest.sources import Source, recording
from townwatch.options import names_in, several
from townwatch.progress import track
from townwatch.window import Window
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

SAMPLE = 200_000
LARGEST_FILE_TO_SEND_BACK = 32 << 20
DIFFERS = "it differs from the stored post with its id in author, time or place (see --replace)"


class IngestedPosts(TypedDict):
    read: int
    formats: dict[str, int]
    fields: dict[str, str]
    """The columns that plain posts were read from."""
    with_time: int
    with_point: int
    added: int
    replaced: int
    renamed: int
    """Kept under a longer id, since a different post has theirs."""
    repeated: int
    filtered: int
    unlocated: int
    sampled: int
    barred: int
    """Left out because they were deleted or forgotten."""
    deleted: int
    skipped: int
    posts: int


def ingest_posts(
    workspace: Workspace,
    paths: str | Path | Sequence[str | Path],
    *,
    since: str | date | None = None,
    until: str | date | None = None,
    author_location: str | Sequence[str] = (),
    subreddit: str | Sequence[str] = (),
    located_only: bool = False,
    sample: int = SAMPLE,
    replace: bool = False,
    ids: bool = True,
    id_field: str | None = None,
    text_field: str | None = None,
    author_field: str | None = None,
    date_field: str | None = None,
    lat_field: str | None = None,
    lon_field: str | None = None,
    date_format: str | None = None,
    encoding: str = "utf-8",
) -> IngestedPosts:
    """Load files or folders of posts, in any known format. "-" is standard input."""
    if sample < 1:
        raise TownwatchError(f"--sample cannot be {sample}.", "give a whole number (at least 1)")
    named = {
        "id": id_field,
        "text": text_field,
        "author": author_field,
        "date": date_field,
        "lat": lat_field,
        "lon": lon_field,
    }
    phrases = several(author_location)
    readers = [] if text_field else workspace.plugins.working("reader")
    job = Job(
        readers={name: workspace.plugins.create("reader", name) for name in readers},
        fields={field: name for field, name in named.items() if name},
        use_ids=ids,
        encoding=encoding,
        date_format=date_format,
        timezone=workspace.timezone,
        window=Window.of_days(since, until, workspace.timezone),
        author_location=any_of_the_phrases(phrases, "--author-location") if phrases else None,
        subreddits=[name.lower().strip("/").removeprefix("r/") for name in names_in(subreddit)],
        locatable=_locatable(workspace) if located_only else None,
    )
    with workspace.transaction():
        ingest = _Ingest(workspace, job, sample, replace)
        for path, files in ingest.read([Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]):
            ingest.store(path, files)
        return ingest.finish()


def _locatable(workspace: Workspace) -> Any:
    from townwatch.geolocation.step import locatable

    return locatable(workspace)


class _NoPosts(TownwatchError):
    """An error for a file that was named, but not for one among others in a folder."""


class _Ingest:
    def __init__(self, workspace: Workspace, job: Job, sample: int, replace: bool) -> None:
        self._workspace, self._job = workspace, job
        self._bars, self._sample = Bars(workspace), resume_sample(workspace, sample)
        self._store = Store(workspace, self._bars, replace)
        self._seen = Batch()

    def read(self, paths: list[Path]) -> Iterator[tuple[Path, Iterable[tuple[Any, Iterable[Batch]]]]]:
        """Each path with its files. A cluster reads those of which not too much comes back."""
        run, job, sample = self._workspace.workers.map, self._job, self._sample
        for path in paths:
            if not path.exists() and str(path) != "-":
                raise TownwatchError(f"there is no file {path}.", "check the name, and the folder that you are in")
        members = [(path, file) for path in paths for file in (files_in(path) or [path] if path.is_dir() else [path])]
        remote = [file for _, file in members if self._goes_to_a_worker(file)]
        from_cluster, reading = read_on_cluster(remote, job, sample, run), Reading(job, sample, run)
        for path, files in groupby(members, lambda member: member[0]):
            parts = (next(from_cluster) if self._goes_to_a_worker(file) else reading.files(file) for _, file in files)
            yield path, (file for part in parts for file in part)

    def _goes_to_a_worker(self, file: Path) -> bool:
        if not self._workspace.scheduler or not file.is_file():
            return False
        return self._job.locatable is not None or file.stat().st_size <= LARGEST_FILE_TO_SEND_BACK

    def store(self, path: Path, files: Iterable[tuple[Any, Iterable[Batch]]]) -> None:
        read, passed_over = 0, {}
        for file, batches in files:
            try:
                with recording(self._workspace, "posts", file) as source:
                    self._store_file(source, batches)
                read += 1
            except _NoPosts as error:
                self._workspace.execute("delete from _skipped_rows where source = ?", source.id)
                self._workspace.execute("delete from _sources where id = ?", source.id)
                passed_over[file.name] = error
        if not read and len(passed_over) == 1:
            raise TownwatchError(*passed_over.popitem()[1].args)
        if not read:
            raise TownwatchError(f"no post is recognised in {path}.", "name one of its files, to see why")
        if passed_over:
            names = [name.removeprefix(str(path)).lstrip("/\\") for name in passed_over]
            log.warning("No posts were found in these files of %s: %s. Name one to see why.", path, listed(names, 5))

    def _store_file(self, source: Source, batches: Iterable[Batch]) -> None:
        found = False
        self._store.begin(source.file.name)
        for batch in track(batches, f"Reading {source.file.name}"):
            if batch.problem:
                raise _NoPosts(*batch.problem.args)
            found = found or bool(batch.formats or batch.notices)
            self._bars.honour(batch.notices)
            if batch.posts is not None and batch.posts.height:
                batch.skip_all(differing := self._store.add(batch.posts), DIFFERS)
                batch.counts["differing"] = len(differing)
            for reason, rows in groupby(batch.skipped, lambda row: row[1]):
                source.skip_all((line for line, _ in rows), reason)
            self._seen.formats += batch.formats
            self._seen.counts += batch.counts
            self._seen.fields |= batch.fields
        if not found:
            why = f": {source.reasons()}" if source.skipped else ""
            raise _NoPosts(
                f"no post is recognised in {source.file.name}{why}.", "see tw ingest posts --help for the formats"
            )
        self._seen.counts["skipped"] += source.skipped

    def finish(self) -> IngestedPosts:
        self._check_options()
        stored, seen, read = Counter(self._store.counts), self._seen.counts, self._seen.formats.total()
        sampled = save_sample(self._workspace, self._sample, self._store)
        if stored["added"] or sampled:
            self._workspace.steps.changed("posts")
        handled = seen["filtered"] + seen["unlocated"] + seen["differing"] + stored["added"] + stored["barred"]
        return {
            "read": read,
            "formats": dict(self._seen.formats.most_common()),
            "fields": self._seen.fields,
            "with_time": seen["with_time"],
            "with_point": seen["with_point"],
            "added": stored["added"] - stored["replaced"] + sampled,
            "replaced": stored["replaced"],
            "renamed": stored["renamed"],
            "repeated": read - handled,
            "filtered": seen["filtered"],
            "unlocated": seen["unlocated"],
            "sampled": sampled,
            "barred": stored["barred"],
            "deleted": self._bars.enforce(),
            "skipped": seen["skipped"],
            "posts": self._workspace.value("select count(*) from _posts"),
        }

    def _check_options(self) -> None:
        """An option that no record could answer is a mistake, not an empty result."""
        job, seen = self._job, self._seen
        for field, name in job.fields.items():
            if field not in seen.fields:
                raise TownwatchError(
                    f"no plain post has a field named {name!r}.", f"correct --{field}-field, or leave it out"
                )
        for used, count, what, option in [
            (job.window, "with_time", "a time", "--since and --until"),
            (job.author_location, "with_profile", "its author's location", "--author-location"),
            (job.subreddits, "with_subreddit", "a subreddit", "--subreddit"),
        ]:
            if used and seen.formats and not seen.counts[count]:
                raise TownwatchError(f"none of these posts has {what}.", f"leave out {option}")
