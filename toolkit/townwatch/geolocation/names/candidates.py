"""Spans that could be a place: the gazetteer's names, and others that are built or announced like one."""

import polars as pl
from polars import col

from townwatch.geolocation.names.gazetteer import Gazetteer
from townwatch.geolocation.names.spans import count_within, ends
from townwatch.geolocation.names.vocabulary import TYPES
from townwatch.geolocation.names.words import RARE, RAREST, UNCOMMON

POSITION = pl.int_range(pl.len(), dtype=pl.Int32)
LETTERS = (col("end") - col("start")).cast(pl.Int32)

LONGEST_HASHTAG = 40
SHORTEST_NAME_IN_A_HASHTAG, SHORTEST_REST = 6, 2

MOST_WORDS = 5
SHORTEST_RARE_WORD = 4


def known_names(words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """The spans of all names in the gazetteer, with their `entry`. They may overlap."""
    _, last = ends(words)
    mark = pl.when((last + 1)["pause"]).then(pl.lit("|")).otherwise(pl.lit(""))
    runs = words.select("key", first=POSITION, last=POSITION).filter((words["role"] != "link") | words["visited"])
    found: list[pl.DataFrame] = []
    while not found or len(runs):
        runs = runs.join(gazetteer.keys, on="key")
        found.append(runs.select("first", "last", "entry").drop_nulls())
        runs = runs.filter("continues").select(
            "first", key=pl.concat_str("key", mark, (last + 1)["key"]), last=col("last") + 1
        )
    return pl.concat(found)


def names_within_hashtags(words: pl.DataFrame, gazetteer: Gazetteer) -> pl.DataFrame:
    """Names that start or end a hashtag with no capitals to split it by, longest first.

    `lead` and `trail` count the letters before and after the name.
    """
    tags = words.select("written", "hashtag", "visited", "rarity", first=POSITION, letters=LETTERS).filter(
        col("hashtag") | col("visited"),
        col("rarity") == RAREST,
        col("letters").is_between(SHORTEST_NAME_IN_A_HASHTAG + SHORTEST_REST, LONGEST_HASHTAG),
        col("letters") >= col("written").str.len_chars(),
    )
    rest = pl.int_ranges(SHORTEST_REST, col("letters") - SHORTEST_NAME_IN_A_HASHTAG + 1, dtype=pl.Int32)
    cuts = tags.unique("written").select("written", "letters", rest=rest).explode("rest")
    parts = pl.concat([cuts.with_columns(lead=0, trail="rest"), cuts.with_columns(lead="rest", trail=0)])
    parts = parts.with_columns(key=col("written").str.slice("lead", col("letters") - col("rest")))
    found = parts.join(gazetteer.keys, on="key").drop_nulls("entry").join(tags, on="written")
    return found.sort("rest", "lead").select("first", "entry", "lead", "trail", last="first")


def unknown_names(words: pl.DataFrame) -> pl.DataFrame:
    """The likes of "Elm Grove Road", "Larkmead Elementary" and "at the Fennick"."""
    plain = words["role"] == "other"
    rare = words.select(
        plain & (col("rarity") >= RARE) & (col("capital") | (LETTERS >= SHORTEST_RARE_WORD))
    ).to_series()
    is_street = col("role") == "street"
    capitalised = col("capital") & (~col("shouted") | rare) & (col("hashtag") | ~col("glued") | (col("gap") != ""))
    namelike = col("content") & (col("role") != "heading") & (capitalised | (rare & is_street.shift(-1)))
    goes_on = (namelike.shift() & ~col("pause") & (col("gap") != "#")).fill_null(False)
    runs = words.select(
        first=pl.when(~goes_on).then(POSITION).forward_fill(),
        last=POSITION,
        typed=goes_on & ~col("glued") & col("role").is_in(TYPES) & (col("capital") | (rare.shift() & is_street)),
        closing=namelike & ~(namelike & goes_on).shift(-1),
    ).filter(col("typed") | col("closing"), col("last") - col("first") < MOST_WORDS)

    first, _ = ends(words)
    opening = first - first.follows("the")
    is_at = opening.follows("at") | (opening["gap"] == "@")
    has_cue = is_at | opening.follows("in", "to", "and", "number")
    is_uncommon = count_within(plain & (words["rarity"] >= UNCOMMON)) > 0
    return runs.filter((col("typed") & (has_cue | is_uncommon)) | (is_at & (count_within(rare) > 0))).select(
        "first", "last"
    )


def numbered_routes(words: pl.DataFrame) -> pl.DataFrame:
    """The likes of "Highway 6" and "I-10"."""
    first, last = ends(words)
    pairs = words.select(first=POSITION - 1, last=POSITION).filter(words["role"] == "number")
    return pairs.filter(
        (last.follows("route") & first["capital"] & ~first["glued"])
        | (last.follows("street") & (first["key"] == "highway"))
    )
