from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import townwatch as tw
from townwatch.cli import session
from townwatch.cli.output import cell, show, table
from townwatch.cli.rank import span
from townwatch.errors import counted
from townwatch.privacy import FEWEST_AUTHORS

if TYPE_CHECKING:
    from townwatch.ranking.explanation import Explanation

VERDICTS = {"above": ": it is clearly above that", "below": ": it is clearly below that"}


def command(area: Annotated[str, typer.Argument(help="The area's id or name.")]) -> None:
    """Say why an area ranks where it does."""
    result = tw.explain(session.workspace(), area)
    heading = f"What moves it from the city's mean of {cell(result['city_mean'])}"
    terms = ", ".join(row["term"] for row in result["terms"])
    show(
        result,
        *_standing(result),
        "",
        table(result["parts"], {"source": "source", "contribution": "adds"}, heading)
        or f"{result['ranker']} does not say where a score comes from. The default, gp, does.",
        *_evidence(result),
        f"Distinctive terms: {terms}." if terms else None,
        *(f"Distinctive topic, {row['lift']:.1f} times as common here: {row['words']}." for row in result["topics"]),
    )


def _standing(result: Explanation) -> Iterator[str]:
    area = result["area"]
    ranks, interval = span(area["rank_low"], area["rank_high"]), span(area["low"], area["high"])
    yield f"{area['name']} ({area['area_id']}) ranks {area['rank']:,} of {result['areas']:,} on {result['measure']}."
    if ranks:
        yield f"Its true rank is likely to be from {ranks}."
    yield f"Its score is {cell(area['score'])}." + (f" A survey there would find {interval} (90%)." if interval else "")
    yield f"The survey found {cell(area['survey_value'])}." if area["surveyed"] else "It was not surveyed."
    if expected := result["expected"]:
        verdict = VERDICTS.get(expected["verdict"], "")
        yield f"Areas with such covariates usually score {cell(expected['expected'])}{verdict}."


def _evidence(result: Explanation) -> Iterator[str]:
    posts, authors = result["area"]["posts"], result["area"]["authors"]
    if posts is None:
        yield "This ranking read no posts."
    elif not posts:
        yield "It has no posts of its own."
    else:
        yield f"It rests on {counted(posts, 'post')} by {counted(authors, 'author')}."
        if authors < FEWEST_AUTHORS:
            yield f"With under {FEWEST_AUTHORS} authors, its terms and what its posts add are withheld."
