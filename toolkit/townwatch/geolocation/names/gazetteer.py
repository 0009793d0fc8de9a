"""Prepares places for matching: every spelling of every name, and what each would say about a post's area."""

from dataclasses import dataclass

import polars as pl
from polars import col

from townwatch.geolocation.names.outcomes import with_outcomes
from townwatch.geolocation.names.vocabulary import (
    BUSINESS_WORDS,
    DISTRICT_KINDS,
    LARGE_KINDS,
    ROLES,
    TYPES,
)
from townwatch.geolocation.names.words import RARE, cut, key_of, keys_of

# Where places share a spelling, only those of the lowest rank keep it.
CORRECTED, AREA, FULL, TRIMMED, SHORTENED, STEM = range(6)
SHORTEST_KEY = 3
PARTS_OF_A_CITY = "greater|central|inner|outer|cityof|(?:north|south)?(?:east|west)?"

COLUMNS = "name rank outcome area_id large district words content letters rarest rarity ending".split()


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
    rarity: pl.DataFrame


def prepare(
    places: pl.DataFrame, spots: pl.DataFrame, corrections: pl.DataFrame, city: str, rarity: pl.DataFrame
) -> Gazetteer:
    """`places` has a row for each `name` of a `place`, with its `kind` and `rank`."""
    spellings = _spellings(_corrected(places, corrections), city)
    spellings = pl.concat([spellings, _stems(spellings)])
    names = _read(spellings["name"].unique().sort(), rarity)
    spellings = spellings.join(names.select("name", "key", "rarest"), on="name").filter(
        (col("rank") < STEM) | (col("rarest") >= RARE), col("rank") == col("rank").min().over("key")
    )
    entries = (
        spellings.sort("name")
        .group_by("key", maintain_order=True)
        .agg(
            col("name", "rank").first(),
            blocked=col("place").is_null().all(),
            large=(col("kind").is_in(LARGE_KINDS) & (col("rank") <= FULL)).any(),
            district=(col("kind").is_in(DISTRICT_KINDS) | (col("rank") == AREA)).any(),
        )
        .join(names.drop("key"), on="name", maintain_order="left")
        .with_row_index("entry")
    )
    members = spellings.join(entries.select("key", "entry"), on="key")
    keys = _keys(members.select("name", "entry").unique().join(names, on="name"))
    members = members.select("entry", "place").drop_nulls().unique()
    is_city = col("key").str.contains(f"^(?:{PARTS_OF_A_CITY})?{key_of(city)}$")
    certain = col("rank") <= AREA
    entries = entries.with_columns(certain=certain, large=(col("large") | is_city).fill_null(False) & ~certain)
    entries = with_outcomes(entries, members, _namesakes(entries, members), spots)
    return Gazetteer(entries.sort("entry").select(COLUMNS), keys, members, spots, rarity)


def _corrected(places: pl.DataFrame, corrections: pl.DataFrame) -> pl.DataFrame:
    """A corrected name loses its places. It gets its pin's, those of the name that it stands for, or if blocked none."""
    if corrections.is_empty():
        return places
    places = places.with_columns(key=keys_of(places["name"]))
    corrections = corrections.with_columns(rank=pl.lit(CORRECTED, pl.Int32))
    aliases, others = (corrections.filter((col("action") == "alias") == wanted) for wanted in (True, False))
    pinned = pl.concat([places.join(others, on="key", how="anti"), others.drop("action", "target")], how="diagonal")
    aliases = aliases.with_columns(target=keys_of(aliases["target"])).select("name", "key", "rank", "target")
    borrowed = aliases.join(pinned.select("place", "kind", target="key"), on="target", how="left")
    return pl.concat([pinned.join(aliases, on="key", how="anti"), borrowed], how="diagonal").select(
        "place", "name", "kind", "rank"
    )


def _any_word(*roles: str) -> str:
    return "|".join(word for word, role in ROLES.items() if role in roles)


def _spellings(places: pl.DataFrame, city: str) -> pl.DataFrame:
    """Each name in full, and with the parts left off that people leave off. Each rule builds on those before it."""
    city = pl.escape_regex(city)
    rules = [
        (FULL, r"^the (\S+ \w)", "$1"),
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
    return places.filter((col("rank") != SHORTENED) | ~col("name").str.contains(r"(?i) (?:of|the|and|&)$"))


def _stems(spellings: pl.DataFrame) -> pl.DataFrame:
    """A word or two that several names start with, such as a district that the gazetteer lacks."""
    full = spellings.filter(rank=FULL).with_columns(whole="name", rank=STEM)
    stems = pl.concat(full.with_columns(col("name").str.extract(rf"^({start}) ")) for start in (r"\w+", r"\w+\.? \w+"))
    return stems.drop_nulls("name").filter(col("whole").n_unique().over("name") > 1).drop("whole")


def _read(names: pl.Series, rarity: pl.DataFrame) -> pl.DataFrame:
    """The words and keys of each name that could be told from other text."""
    words = cut(names, rarity).filter(col("role") != "link")
    marked = pl.when(col("pause") & (col("text") == col("text").shift())).then("|" + col("key")).otherwise("key")
    read = (
        words.with_columns(marked=marked, rarity=col("rarity") * col("content"))
        .group_by("text")
        .agg(
            "marked",
            "written",
            parts="key",
            words=pl.len(),
            content=col("content").sum(),
            rarest=col("rarity").max(),
            rarity=col("rarity").sum(),
            ending=col("role").last(),
        )
    )
    has_article = ((col("parts").list.first() == "the") & (col("words") > 2)).cast(pl.Int32)
    read = read.with_columns(
        name=names.gather(read["text"]), key=col("parts").list.slice(has_article).list.join("")
    ).drop("text")
    read = read.with_columns(letters=col("key").str.len_chars())
    return read.filter(col("content") > 0, col("letters") >= SHORTEST_KEY)


def _keys(names: pl.DataFrame) -> pl.DataFrame:
    """Keys have no spaces, so that hashtags match too. A "|" allows punctuation where the name has it."""
    whole = pl.concat([names.select("entry", key=col(words).list.join("")) for words in ("marked", "parts", "written")])
    lengths = range(1, names["marked"].list.len().max() or 1)  # type: ignore[arg-type]
    starts = [
        names.filter(col("marked").list.len() > length).select(key=col("marked").list.head(length).list.join(""))
        for length in lengths
    ]
    starts_ = pl.concat([whole.select("key").clear(), *starts]).unique().with_columns(continues=True)
    whole = whole.group_by("key").agg(col("entry").min())
    return whole.join(starts_, on="key", how="full", coalesce=True)


def _namesakes(entries: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """For each `entry`, every `place` whose name starts or ends with it."""
    named = entries.filter(col("rank") == FULL).select("entry", "parts").join(members, on="entry")
    ends = [
        named.filter(col("parts").list.len() > length).select("place", key=end.list.join(""))
        for length in (1, 2, 3)
        for end in (col("parts").list.head(length), col("parts").list.tail(length))
    ]
    return pl.concat(ends).join(entries.select("key", "entry"), on="key").select("entry", "place").unique()
