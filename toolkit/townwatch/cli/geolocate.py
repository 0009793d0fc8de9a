from collections.abc import Iterator
from typing import Annotated, Any

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.cli.plugin_options import takes_options_of
from townwatch.errors import counted
from townwatch.geolocation.step import LOCATORS, Geolocation

FUNNEL = {
    "with_a_name": "with a name",
    "with_a_place": "  that is no ordinary phrase",
    "with_an_area": "  and lies in one area",
}


@takes_options_of("locator")
def command(
    locators: Annotated[
        str, typer.Option(metavar="A,B", help="The ways to place a post. The first that can decides.")
    ] = ",".join(LOCATORS),
    threads: Annotated[bool, typer.Option("--threads", help="Give a reply that names no place its thread's.")] = False,
    **options: Any,
) -> None:
    """Assign posts to areas, by coordinates and by place names."""
    result = tw.geolocate(session.workspace(), locators=locators, threads=threads, **options)
    names = result["details"].get("names", {})
    outcomes = [
        {"outcome": outcome, "mentions": found["mentions"], "names": _with_counts(found["commonest"])}
        for outcome, found in names.get("outcomes", {}).items()
        if found["mentions"]
    ]
    funnel = [
        {"stage": stage, "posts": posts, "share": f"{posts / result['posts']:6.1%}"}
        for stage, posts in _funnel(result, names.get("funnel", {}))
    ]
    show(
        result,
        table(funnel, {"stage": "posts", "posts": "count", "share": "share"}),
        table(outcomes, {"outcome": "outcome", "mentions": "mentions", "names": "commonest names"}),
        *result["notes"],
        f"Located {result['located']:,} of {counted(result['posts'], 'post')},"
        f" in {result['areas_with_posts']:,} of {counted(result['areas'], 'area')}.",
        "To mend a name: tw correct NAME with --block, --alias-of NAME or --pin AREA" if outcomes else None,
        "Next: tw rank" if result["located"] else None,
    )


def _funnel(result: Geolocation, by_name: dict[str, int]) -> Iterator[tuple[str, int]]:
    yield "all", result["posts"]
    yield from ((FUNNEL[stage], posts) for stage, posts in by_name.items())
    yield from ((f"placed by {method}", posts) for method, posts in result["by_method"].items() if posts)
    yield "located", result["located"]


def _with_counts(names: dict[str, int]) -> str:
    return ", ".join(f"{name} ({count:,})" for name, count in names.items())
