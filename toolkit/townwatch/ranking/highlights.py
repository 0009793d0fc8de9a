"""What sets each area's posts apart from the city's. Nothing here rests on only a few authors."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from townwatch.areas import load_areas
from townwatch.privacy import FEWEST_AUTHORS
from townwatch.window import Window
from townwatch.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

TERMS_KEPT, TOPICS_KEPT = 10, 3
LEAST_LIFT = 1.2
AUTHORS_READ, POSTS_READ_PER_AUTHOR = 200_000, 10
COLUMNS = ["area_id", "featurizer", "position", "feature", "words", "lift"]
Highlight = tuple[str, str, int, str, str | None, float]


def refresh_highlights(workspace: Workspace, *, reads_posts: bool, **bounds: int | None) -> None:
    """Fill the view `area_highlights`, or empty it if the ranking read no posts. `bounds` are a `Window`'s."""
    window = Window(**bounds)

    def work() -> dict[str, int]:
        workspace.execute("delete from _area_highlights")
        rows = [*_terms(workspace, window), *_topics(workspace, window)] if reads_posts else []
        return {"rows": workspace.insert("_area_highlights", COLUMNS, rows)}

    settings = bounds | {"reads_posts": reads_posts}
    workspace.steps.run("highlights", "", settings, work, doing="finding each area's distinctive terms")


def _terms(workspace: Workspace, window: Window) -> Iterator[Highlight]:
    """Words that a larger share of an area's authors use than of all authors. One loud author counts once."""
    import polars as pl

    ids, posts = load_areas(workspace).ids, _some_posts(workspace, window)
    counts = _words_used(workspace, posts).group_by("area", "word").agg(authors=pl.col("author").n_unique())
    counts = counts.join(_place_words(workspace), on=["area", "word"], how="anti")
    authors = pl.col("authors").cast(float)
    expected = authors.sum().over("area") * authors.sum().over("word") / authors.sum()
    best = (
        counts.with_columns(lift=authors / expected, surprise=authors * (authors / expected).log() - authors + expected)
        .filter(authors >= FEWEST_AUTHORS, pl.col("lift") >= LEAST_LIFT)
        .sort("area", "surprise", "word", descending=[False, True, False])
        .with_columns(position=pl.int_range(1, pl.len() + 1).over("area"))
        .filter(pl.col("position") <= TERMS_KEPT)
    )
    for area, position, word, lift in best.select("area", "position", "word", "lift").iter_rows():
        yield ids[area], "terms", position, word, None, lift


def _some_posts(workspace: Workspace, window: Window) -> pl.DataFrame:
    """A few posts by each of a sample of each area's authors. Authors and keys are hashes, so they make a fair draw."""
    import polars as pl

    from townwatch.features.by_area import area_activity
    from townwatch.features.corpus import located_posts

    posts, authors = located_posts(workspace, window), area_activity(workspace, window).authors
    share = np.clip(AUTHORS_READ // len(authors), 50, 1000) / authors[posts["area"].to_numpy()]
    posts = posts.filter(posts["author"].to_numpy() % 2**20 < share * 2**20)
    return posts.filter(pl.col("key").rank("ordinal").over("area", "author") <= POSTS_READ_PER_AUTHOR)


def _words_used(workspace: Workspace, posts: pl.DataFrame) -> pl.DataFrame:
    """A row of area, author and word for each use of a word. Handles name people, and so are left out."""
    import polars as pl

    from townwatch.features.blocks import read_block, stored_spans

    uses = [pl.DataFrame(schema={"area": pl.Int32, "author": pl.Int64, "word": pl.String})]
    for span in stored_spans(workspace):
        if len(within := posts.filter(pl.col("seq").is_between(*span))):
            index, tokens = read_block(workspace, span).unpack()
            tokens = tokens.take(np.searchsorted(index["seq"].to_numpy(), within["seq"].to_numpy()))
            used = within.select("area", "author")[tokens.rows].with_columns(word=tokens.vocabulary.gather(tokens.ids))
            uses.append(used.remove(pl.col("word").str.starts_with("@")))
    return pl.concat(uses)


def _place_words(workspace: Workspace) -> pl.DataFrame:
    """The words of the names that placed posts in each area. They are distinctive, but no news."""
    import polars as pl

    from townwatch.text.tokens import tokenise

    position = load_areas(workspace).position
    names = workspace.rows("select distinct area_id, text from mentions where outcome = 'located'")
    words = tokenise([text for _, text in names]).lists() if names else []
    rows = [(position[area], word) for (area, _), name in zip(names, words) for word in name]
    return pl.DataFrame(rows, {"area": pl.Int32, "word": pl.String}, orient="row")


def _topics(workspace: Workspace, window: Window) -> Iterator[Highlight]:
    """The topics with the largest share above their usual one, if `tw featurize topics` has been run."""
    from townwatch.features.by_area import area_activity, area_features

    # Topics of a window are not stored, so their words are not known.
    if window or not workspace.steps.uses_settings("features/topics"):
        return
    ids, topics = load_areas(workspace).ids, area_features(workspace, "topics")
    words = dict(workspace.rows("select topic, top_words from topics where featurizer = 'topics'"))
    shown = np.flatnonzero(area_activity(workspace).authors >= FEWEST_AUTHORS)
    usual = topics.values[shown].sum(axis=0) / max(len(shown), 1)
    for area in shown:
        shares = topics.values[area]
        above = [
            topic for topic in np.argsort(usual - shares)[:TOPICS_KEPT] if shares[topic] > LEAST_LIFT * usual[topic]
        ]
        for position, topic in enumerate(above, 1):
            name = topics.names[topic]
            yield ids[area], "topics", position, name, words.get(name), float(shares[topic] / usual[topic])
