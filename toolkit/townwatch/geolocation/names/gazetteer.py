"""Prepares places for matching: every spelling of every name, and what each would say about a post's area."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from polars import col

from townwatch.geolocation.names.keys import Keys
from townwatch.geolocation.names.lexicon import RARE
from townwatch.geolocation.names.outcomes import with_outcomes
from townwatch.geolocation.names.vocabulary import (
    BUSINESS_WORDS,
    DISTRICT_KINDS,
    LARGE_KINDS,
    ROLES,
    TYPES,
    WORDS_BY_ROLE,
)
from townwatch.geolocation.names.words import cut, keys_in, keys_of

# Where places share a spelling, only those of the lowest rank keep it.
CORRECTED, AREA, FULL, TRIMMED, SHORTENED, STEM = range(6)
FEWEST_LETTERS = 3
PARTS_OF_A_CITY = ["", "greater", "central", "downtown", "city of", *WORDS_BY_ROLE["direction"].split()]

DESCRIPTION = ["words", "content", "letters", "rarest", "rarity", "ending"]


@dataclass(frozen=True)
class Gazetteer:
    names: pl.DataFrame
    """A row per distinct name, whose position is its `entry`."""
    keys: pl.DataFrame
    """Each `key` that the words of a text can add up to, with its `entry`, and whether a longer key `continues` it."""
    places: pl.DataFrame
    """The `place`s of each `entry`."""
    spots: pl.DataFrame
    """Points on each `place`: `x` and `y` in metres, their `area_id`, and whether they are `near` the areas."""
    lexicon: pl.DataFrame

    def look_up(self, keys: Keys) -> pl.DataFrame:
        """The `row`, `entry` and `continues` of those that are among the gazetteer's keys."""
        return pl.DataFrame({"key": keys.values}).with_row_index("row").join(self.keys, on="key")


def prepare(
    places: pl.DataFrame, spots: pl.DataFrame, corrections: pl.DataFrame, city: str, lexicon: pl.DataFrame
) -> Gazetteer:
    """`places` has a row for each `name` of a `place`, with its `kind` and `rank`."""
    spellings = _spellings(_corrected(places, corrections), city)
    names = spellings["name"].unique().sort()
    words = _with_running_keys(cut(names.to_list(), lexicon).filter(col("role") != "link"))
    spellings = spellings.join(_described(words, names), on="name").filter(
        (col("rank") < STEM) | (col("rarest") >= RARE), (col("rank") == CORRECTED) | (col("letters") >= FEWEST_LETTERS)
    )
    spellings = spellings.filter(col("rank") == col("rank").min().over("key"))

    is_city = col("key").is_in(keys_of([f"{part} {city}" for part in PARTS_OF_A_CITY] if city else []).implode())
    certain = col("rank") <= AREA
    entries = (
        spellings.with_columns(
            blocked=col("place").is_null() & (col("kind") == "block").fill_null(False),
            large=((col("kind").is_in(LARGE_KINDS) & (col("rank") == FULL)).fill_null(False) | is_city) & ~certain,
            district=col("kind").is_in(DISTRICT_KINDS).fill_null(False) | (col("rank") == AREA),
            certain=certain,
        )
        .sort("text")
        .group_by("key", maintain_order=True)
        .agg(col("blocked").all(), col("large", "district").any(), col("name", "rank", "certain", *DESCRIPTION).first())
        .with_row_index("entry")
    )
    members = spellings.select("key", "text", "place", "rank").join(entries.select("key", "entry"), on="key")
    places = members.select("entry", "place").drop_nulls().unique()
    entries = with_outcomes(entries, places, _namesakes(words, members), spots).sort("entry")
    entries = _with_aliases_following(entries, corrections).select(
        "name", "rank", "outcome", "area_id", "large", "district", *DESCRIPTION
    )
    return Gazetteer(entries, _keys(words, members), places, spots, lexicon)


def _corrected(places: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """A corrected name loses its places. It gets its pin's, or those of the name that it stands for, or none."""
    if corrections.is_empty():
        return places
    places, corrections = (table.with_columns(key=keys_of(table["name"].to_list())) for table in (places, corrections))
    corrections = corrections.with_columns(rank=CORRECTED, kind="action")
    aliases, others = corrections.filter(action="alias"), corrections.remove(action="alias")
    pinned = pl.concat([places.join(others, on="key", how="anti"), others], how="diagonal")
    aliases = aliases.select("name", "key", "rank", target=keys_of(aliases["target"].to_list()))
    borrowed = aliases.join(pinned.select("place", "kind", target="key"), on="target", how="left").drop("target")
    return pl.concat([pinned.join(aliases, on="key", how="anti"), borrowed], how="diagonal").select(places.columns[:-1])


def _with_aliases_following(entries: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """An alias fares as the name that it stands for: a nickname of the city places nothing."""
    aliases = corrections.filter(action="alias")
    keys = pl.DataFrame({column: keys_of(aliases[column].to_list()) for column in ("name", "target")})
    fates = keys.join(entries, left_on="target", right_on="key").select("outcome", "area_id", "large", key="name")
    return entries.update(fates, on="key", include_nulls=True)


def _any_word(*roles: str) -> str:
    return "|".join(word for word, role in ROLES.items() if role in roles)


def _spellings(places: pl.DataFrame, city: str) -> pl.DataFrame:
    """Each name in full, and with the parts left off that people leave off. Each rule builds on those before it."""
    city = pl.escape_regex(city)
    rules = [
        (CORRECTED, r"^the (\S+ \w)", "$1"),
        (FULL, rf"^(\w\S* .*\w)\W+{city}\)?$", "$1"),
        (TRIMMED, r"\s*(?:[(,|]| [-–] ).*", ""),
        (TRIMMED, r"^the ", ""),
        (TRIMMED, r" (?:railway|rail|train|tube|underground|overground|subway|metro|tram) (station)$", " $1"),
        (TRIMMED, r" \pL\.? ", " "),
        (TRIMMED, rf"^(?:{_any_word('direction')})\.? (.+ (?:{_any_word('street')})\.?)$", "$1"),
        (TRIMMED, r"(elementary|high|middle|primary) school$", "$1"),
        (SHORTENED, rf"^{city} | {city}$", ""),
        (SHORTENED, rf"(?: (?:& )?(?:{'|'.join(BUSINESS_WORDS)}|restaurant))+\.?$| (?:{_any_word(*TYPES)})\.?$", ""),
        (SHORTENED, r" (?:north|south|east|west)$|['’]s$", ""),
    ]
    for rank, pattern, replacement in rules:
        changed = places.filter(col("name").str.contains(f"(?i){pattern}")).with_columns(
            name=col("name").str.replace(f"(?i){pattern}", replacement), rank=col("rank").clip(rank)
        )
        places = pl.concat([places, changed], rechunk=True)
    places = pl.concat([places, _stems(places)])
    return places.filter((col("rank") != SHORTENED) | ~col("name").str.contains(r"(?i) (?:of|the|and|&)$"))


def _stems(spellings: pl.DataFrame) -> pl.DataFrame:
    """A word or two that several names start with, such as a district that the gazetteer lacks."""
    full = spellings.filter(rank=FULL).with_columns(whole="name", rank=STEM)
    stems = pl.concat(full.with_columns(col("name").str.extract(rf"^({start}) ")) for start in (r"\w+", r"\w+\.? \w+"))
    return stems.drop_nulls("name").filter(col("whole").n_unique().over("name") > 1).drop("whole")


def _with_running_keys(words: pl.DataFrame) -> pl.DataFrame:
    """Adds the keys of each name's `head`, through this word, and of its `tail`, after it."""
    opens = (words["text"] != words["text"].shift()).fill_null(True)
    words = words.with_columns(opens=opens, closes=opens.shift(-1, fill_value=True), pause=col("pause") & ~opens)
    texts, through = words["text"].to_numpy(), np.arange(1, len(words) + 1)
    start, end = np.searchsorted(texts, texts), np.searchsorted(texts, texts, "right")
    plain, written = keys_in(words).chain(), Keys(words["written"].to_numpy(), words["letters"].to_numpy()).chain()
    return words.with_columns(
        head=plain.between(start, through).values,
        tail=plain.between(through, end).values,
        marked_head=keys_in(words, marked=True).chain().between(start, through).values,
        written_head=written.between(start, through).values,
    )


def _described(words: pl.DataFrame, names: pl.Series) -> pl.DataFrame:
    """The key and DESCRIPTION of each name that could be told from other text."""
    described = (
        words.with_columns(col("rarity") * col("content"), article=col("role") == "the")
        .group_by("text")
        .agg(
            col("head").last(),
            col("tail", "article").first(),
            col("content", "letters", "rarity").sum(),
            words=pl.len(),
            rarest=col("rarity").max(),
            ending=col("role").last(),
        )
        .filter(col("content") > 0)
    )
    # "The Blue Door" is "Blue Door", but "The Larkmead" is not Larkmead.
    key = pl.when(col("article") & (col("words") > 2)).then("tail").otherwise("head")
    return described.select("text", *DESCRIPTION, key=key, name=pl.lit(names).gather(col("text")))


def _keys(words: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """A name matches with or without its punctuation, and as it is written, which is how hashtags have it."""
    heads = ["marked_head", "head", "written_head"]
    words = words.select("text", "closes", *heads).join(members.select("text", "entry").unique(), on="text")
    keys = pl.concat(
        words.select(key=head, entry=pl.when("closes").then("entry"), continues=~col("closes")) for head in heads
    )
    return keys.group_by("key").agg(col("entry").min(), col("continues").any())


def _namesakes(words: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """For each `entry`, every `place` whose name starts or ends with it."""
    parts = (
        words.remove("closes")
        .select("text", "head", "tail")
        .join(members.filter(rank=FULL).select("text", "place"), on="text")
    )
    ends = pl.concat(parts.select("place", key=end) for end in ("head", "tail"))
    return ends.join(members.select("key", "entry").unique(), on="key").select("entry", "place").unique()
