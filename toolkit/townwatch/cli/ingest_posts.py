from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.ingest_options import DateFormat, Encoding, Replace
from townwatch.cli.output import show
from townwatch.errors import counted
from townwatch.options import names_in

if TYPE_CHECKING:
    from townwatch.ingest.posts import IngestedPosts


def keep(help: str, *flags: str) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel="Which posts to keep")


def column(help: str, *flags: str) -> Any:
    return typer.Option(*flags, help=help, rich_help_panel="Plain tables and JSON, where the names are not evident")


def command(
    files: Annotated[list[Path], typer.Argument(help="Files or folders, packed or not. - is standard input.")],
    since: Annotated[str | None, keep("The first year, month or day: 2020, 2020-03 or 2020-03-15.")] = None,
    until: Annotated[str | None, keep("The last year, month or day.")] = None,
    author_location: Annotated[list[str] | None, keep("Words of the profile's location. May be repeated.")] = None,
    subreddit: Annotated[list[str] | None, keep("Subreddits, as a,b,c.")] = None,
    located_only: Annotated[
        bool, keep("Only posts that geolocate, and a sample of the rest.", "--located-only")
    ] = False,
    sample: Annotated[int, keep("The size of that sample.")] = 200_000,
    text_field: Annotated[str | None, column("The text. Naming it reads any file as plain.")] = None,
    id_field: Annotated[str | None, column("The post's id.")] = None,
    author_field: Annotated[str | None, column("The author's id.")] = None,
    date_field: Annotated[str | None, column("The date or time.")] = None,
    lat_field: Annotated[str | None, column("The latitude.")] = None,
    lon_field: Annotated[str | None, column("The longitude.")] = None,
    no_ids: Annotated[bool, column("The ids only number the rows: tell posts apart by content.", "--no-ids")] = False,
    date_format: DateFormat = None,
    encoding: Encoding = "utf-8",
    replace: Replace = False,
) -> None:
    """Load posts: exports of Twitter and X, Bluesky, Mastodon and Reddit, or plain CSV, xlsx, JSON and Parquet."""
    result = tw.ingest_posts(
        session.workspace(),
        files,
        since=since,
        until=until,
        author_location=author_location or (),
        subreddit=names_in(",".join(subreddit or ())),
        located_only=located_only,
        sample=sample,
        replace=replace,
        ids=not no_ids,
        id_field=id_field,
        text_field=text_field,
        author_field=author_field,
        date_field=date_field,
        lat_field=lat_field,
        lon_field=lon_field,
        date_format=date_format,
        encoding=encoding,
    )
    show(result, *_sentences(result))


def _sentences(result: IngestedPosts) -> Iterator[str]:
    if result["read"]:
        yield (
            f"Read {counted(result['read'], 'post')} ({', '.join(result['formats'])}):"
            f" {result['with_time']:,} with a time, {result['with_point']:,} with coordinates."
        )
    if result["fields"]:
        used = (field if field == name else f"{field} from {name}" for field, name in result["fields"].items())
        yield f"Columns: {', '.join(used)}."
    for count, what in [
        (result["repeated"], "were here already"),
        (result["filtered"], "did not pass the filters"),
        (result["unlocated"], f"cannot be located; {result['sampled']:,} of them were added to the sample to train on"),
        (result["barred"], "were left out, having been deleted or forgotten"),
        (result["deleted"], "were removed by deletion notices"),
        (result["replaced"], "replaced stored posts"),
        (result["renamed"], "share an id with a different post, and got a longer id"),
    ]:
        if count:
            yield f"{count:>11,} {what}"
    yield f"Added {counted(result['added'], 'post')}. The workspace holds {result['posts']:,}."
