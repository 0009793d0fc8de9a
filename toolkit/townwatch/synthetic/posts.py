"""The synthetic posts, made a batch at a time."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from townwatch.synthetic import phrases
from townwatch.synthetic.geography import PLACES_PER_AREA

if TYPE_CHECKING:
    from townwatch.synthetic.city import SyntheticCity

BATCH = 200_000
POSTS_PER_AUTHOR = 8
AT_HOME, REPOSTS, BY_COORDINATES, AT_THE_CHAIN = 0.7, 0.06, 0.15, 0.05
DROP_IN_MOOD = 2.5  # standard deviations


def post_batches(city: SyntheticCity) -> Iterator[pl.DataFrame]:
    """Posts in order of time, with the columns id, author, created_at, text, lat, lon and is_repost."""
    rng = city.random("posts")
    homes = rng.choice(city.areas, max(city.posts // POSTS_PER_AUTHOR, 1), p=city.activity / city.activity.sum())
    first, end, change = map(_seconds, (city.first_day, city.end_day, city.change_day))
    for start in range(0, city.posts, BATCH):
        number = np.arange(start, min(start + BATCH, city.posts))
        size = len(number)
        seconds = (first + (number + rng.random(size)) / city.posts * (end - first)).astype(np.int64)
        author = (len(homes) * rng.random(size) ** 1.6).astype(np.int64)  # a few authors write much
        visited = city.nearest[homes[author], rng.integers(city.nearest.shape[1], size=size)]
        area = np.where(rng.random(size) < AT_HOME, homes[author], visited)
        mood = city.mood[area] - DROP_IN_MOOD * ((area == city.changed_area) & (seconds >= change))

        locatable, how = rng.random(size) < city.locatable, rng.random(size)
        has_point = locatable & (how < BY_COORDINATES)
        place = city.place_names.gather(area * PLACES_PER_AREA + rng.integers(PLACES_PER_AREA, size=size))
        place = place.scatter(np.flatnonzero(~locatable), phrases.CHAIN)
        text = _texts(mood, place, np.where(locatable, ~has_point, how < AT_THE_CHAIN), rng)

        is_repost = (rng.random(size) < REPOSTS) & (number > start)
        original = np.maximum(np.arange(size) - is_repost * rng.integers(1, 50, size), 0)
        lon, lat = np.where(has_point & ~is_repost, city.points_in(area, rng).T, np.nan)
        yield pl.select(
            id="synthetic-" + pl.Series(number).cast(pl.String),
            author="resident" + pl.Series(author).cast(pl.String),
            created_at=pl.Series(seconds * 1000).cast(pl.Datetime("ms")),
            text=text.gather(original),
            lat=pl.Series(lat, nan_to_null=True),
            lon=pl.Series(lon, nan_to_null=True),
            is_repost=pl.Series(is_repost).cast(pl.Int8),
        )


def _seconds(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


def _texts(mood: NDArray[Any], place: pl.Series, names_it: NDArray[Any], rng: np.random.Generator) -> pl.Series:
    def any_of(choices: Sequence[str]) -> pl.Series:
        return pl.Series(choices).gather(rng.integers(len(choices), size=len(mood)))

    def only(chosen: NDArray[Any], text: pl.Series) -> pl.Expr:
        return pl.when(pl.Series(chosen)).then(text).otherwise(pl.lit(""))

    parts = [
        _sentences(mood, rng),
        only(names_it, any_of(phrases.CUES) + place),
        any_of(phrases.TIMES) + ". " + any_of(phrases.ASIDES),
        only(rng.random(len(mood)) < 0.3, _sentences(mood, rng) + ". "),
        only(rng.random(len(mood)) < 0.3, "@" + _rare_words(len(mood), rng) + " "),
        only(rng.random(len(mood)) < 0.6, "#" + _rare_words(len(mood), rng)),
    ]
    return pl.select(pl.concat_str(parts).str.strip_chars_end()).to_series()


def _sentences(mood: NDArray[Any], rng: np.random.Generator) -> pl.Series:
    by_theme = [theme.sentences() for theme in phrases.THEMES]
    counts = np.array([len(sentences) for sentences in by_theme])
    odds = np.cumsum([theme.share * np.exp(theme.lean * mood) for theme in phrases.THEMES], axis=0)
    theme = (odds < odds[-1] * rng.random(len(mood))).sum(axis=0)
    chosen = (counts.cumsum() - counts)[theme] + rng.integers(counts[theme])
    return pl.Series([sentence for sentences in by_theme for sentence in sentences]).gather(chosen)


def _rare_words(count: int, rng: np.random.Generator) -> pl.Series:
    """Nonsense words under Zipf's law, so that the vocabulary never stops growing."""
    pairs = pl.Series(["", *(first + second for first in phrases.SYLLABLES for second in phrases.SYLLABLES)])
    base = len(pairs) - 1
    rank = np.minimum(300 * rng.pareto(0.45, count), base**3 - 1).astype(np.int64)
    return (
        pairs.gather(rank * 1009 % base + 1) + pairs.gather(rank // base % base) + pairs.gather(rank // base**2 % base)
    )
