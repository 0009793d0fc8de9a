"""Prepares places for matching: every spelling of every name, and what each would say about a post's area."""

from dataclasses import dataclass

import polars as pl
from polars import col

from townwatch.geolocation.names.vocabulary import (
    ABBREVIATIONS,
    DISTRICT_KINDS,
    LARGE_KINDS,
    WORDS_BY_ROLE,
)
from townwatch.geolocation.names.words import cut, key_of, keys_of

# Where places share a spelling, only those of the lowest rank keep it.
CORRECTED, AREA, FULL, TRIMMED, SHORTENED = range(5)
SHORTEST_KEY = 3

SHARE_IN_ONE_AREA = 0.66
METRES_ACROSS_ONE_SITE = 200
NAMESAKES_OF_A_DISTRICT = 8
NAMESAKES_OF_A_TOWN = 25
AREAS_OF_A_TOWN = 12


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
    names = _read(spellings["name"].unique().sort(), rarity)
    spellings = spellings.join(names.select("name", "key"), on="name").filter(
        col("rank") == col("rank").min().over("key")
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
    namesakes = _namesakes(entries, members, spots)
    entries = _with_outcomes(entries.join(namesakes, on="key", how="left"), _reach(members, spots), key_of(city))
    return Gazetteer(
        entries.sort("entry").drop("entry", "key", "parts", "marked", "written"), keys, members, spots, rarity
    )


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


def _any_spelling(role: str) -> str:
    words = WORDS_BY_ROLE[role].split()
    return "|".join([*words, *(short for short, word in ABBREVIATIONS.items() if word in words)])


def _spellings(places: pl.DataFrame, city: str) -> pl.DataFrame:
    """Each name in full, and with the parts left off that people leave off. Each rule builds on those before it."""
    rules = [
        (TRIMMED, r"\s*(?:[(,|]| [-–] ).*", ""),
        (TRIMMED, r"^the ", ""),
        (TRIMMED, r" (?:railway|rail|train|tube|underground|overground|subway|metro|tram) (station)$", " $1"),
        (TRIMMED, r" \w\.? ", " "),
        (TRIMMED, rf"^(?:{_any_spelling('direction')})\.? (.+ (?:{_any_spelling('street')})\.?)$", "$1"),
        (TRIMMED, r"(elementary|high|middle|primary) school$", "$1"),
        (SHORTENED, rf"^{pl.escape_regex(city)} | {pl.escape_regex(city)}$", ""),
        (SHORTENED, rf" (?:{_any_spelling('street')}|{_any_spelling('site')})\.?$", ""),
        (SHORTENED, r"['’]s$", ""),
    ]
    for rank, pattern, replacement in rules:
        changed = places.filter(col("name").str.contains(f"(?i){pattern}")).with_columns(
            name=col("name").str.replace(f"(?i){pattern}", replacement), rank=col("rank").clip(rank)
        )
        places = pl.concat([places, changed], rechunk=True)
    return places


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
    read = read.with_columns(name=names.gather(read["text"]), key=col("parts").list.join("")).drop("text")
    return read.filter(col("content") > 0, col("key").str.len_chars() >= SHORTEST_KEY)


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


def _reach(members: pl.DataFrame, spots: pl.DataFrame) -> pl.DataFrame:
    """For each name with coordinates: its main area, the share of it that lies there, and how far it spreads."""
    weighed = spots.with_columns(weight=1 / pl.len().over("place"))
    by_area = (
        members.join(weighed, on="place")
        .filter(col("near") | ~col("near").any().over("entry"))
        .group_by("entry", "area_id")
        .agg(
            col("weight").sum().round(6),
            west=col("x").min(),
            east=col("x").max(),
            south=col("y").min(),
            north=col("y").max(),
        )
    )
    return (
        by_area.sort("weight", "area_id", descending=[True, False], nulls_last=True)
        .group_by("entry")
        .agg(
            col("area_id").first(),
            places=col("weight").sum().round(),
            main_across=pl.max_horizontal(col("east") - col("west"), col("north") - col("south")).first(),
            share=col("weight").first() / col("weight").sum(),
            across=pl.max_horizontal(col("east").max() - col("west").min(), col("north").max() - col("south").min()),
        )
    )


def _namesakes(entries: pl.DataFrame, members: pl.DataFrame, spots: pl.DataFrame) -> pl.DataFrame:
    """How many places, in how many areas, have a name that starts or ends with each key. Towns have many."""
    homes = members.join(spots.unique("place", keep="first").select("place", "area_id"), on="place", how="left")
    named = entries.filter(col("rank") == FULL).select("entry", "parts").join(homes, on="entry")
    ends = [
        named.filter(col("parts").list.len() > length).select("area_id", key=end.list.join(""))
        for length in (1, 2, 3)
        for end in (col("parts").list.head(length), col("parts").list.tail(length))
    ]
    return pl.concat(ends).group_by("key").agg(namesakes=pl.len(), namesake_areas=col("area_id").n_unique())


def _with_outcomes(entries: pl.DataFrame, reach: pl.DataFrame, city: str) -> pl.DataFrame:
    """The outcome of each name when nothing else in the post helps."""
    is_town = (col("namesakes") >= NAMESAKES_OF_A_TOWN) & (col("namesake_areas") >= AREAS_OF_A_TOWN)
    large = ((col("large") | is_town | (col("key") == city)) & (col("rank") > AREA)).fill_null(False)
    in_one_area = (
        (col("share") > 0.9)
        | (
            (col("share") >= SHARE_IN_ONE_AREA)
            & ((col("places") == 1) | (col("main_across") <= METRES_ACROSS_ONE_SITE))
        )
        | (col("across") <= METRES_ACROSS_ONE_SITE)
    )
    outcomes = {
        "ordinary_phrase": col("blocked"),
        "too_large": large | (~in_one_area & (col("places") == 1)),
        "no_coordinates": col("places").is_null(),
        "ambiguous": ~in_one_area,
        "outside": col("area_id").is_null(),
    }
    outcome = pl.coalesce(*(pl.when(holds).then(pl.lit(name)) for name, holds in outcomes.items()), pl.lit("located"))
    return (
        entries.join(reach, on="entry", how="left")
        .with_columns(
            outcome=outcome,
            area_id=pl.when(outcome == "located").then("area_id"),
            large=large,
            district=col("district") | large | (col("namesakes") >= NAMESAKES_OF_A_DISTRICT).fill_null(False),
        )
        .drop("main_across", "share", "across", "places", "namesake_areas")
    )
