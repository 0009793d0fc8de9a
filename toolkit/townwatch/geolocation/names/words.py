"""Cuts texts into words that know their place in the text. Posts and names go through the same cut."""

import polars as pl
from polars import col

from townwatch.geolocation.names.vocabulary import ABBREVIATIONS, FUNCTION_WORDS, ROLES, WORDS_BY_ROLE

_BETWEEN = r"[^\p{L}\p{N}&]"
_SMALL = r"[\p{L}\p{M}--\p{Lu}\u{FE0F}]"
_LINK_OR_HANDLE = r"(?:https?://|www\.)\S+|@\w+"
_WORD = rf"{_LINK_OR_HANDLE}|&(?:amp;)?|\p{{N}}+(?:(?i-u:st|nd|rd|th)(?-u:\b))?|\p{{Lu}}+{_SMALL}*|\p{{L}}{_SMALL}*"
PIECE = rf"{_BETWEEN}*?(?:{_WORD})"
"""A word and all that stands before it, so that the pieces' lengths add up to offsets. "HydePark" is two pieces."""
END = "\n@_"
"""A handle that closes each text, so that every word has neighbours and no name runs into the next text."""

UNCOMMON, RARE, RAREST = 2.5, 3.5, 4.0
LONGEST_ABBREVIATION = 4
ROLE = pl.Enum([*WORDS_BY_ROLE, "number", "link", "other"])
UNACCENTED = {"ß": "ss", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}


def cut(texts: pl.Series, rarity: pl.DataFrame | None = None) -> pl.DataFrame:
    """A row per word. `rarity` has the columns `written` and `rarity` for all but the rarest words."""
    pieces = (texts + END).str.extract_all(PIECE).to_frame("piece").with_row_index("text").explode("piece")
    distinct = _described(pieces.select(col("piece").unique()), rarity)
    words = pieces.join(distinct, on="piece", how="left", maintain_order="left")

    opens_text = (col("text") != col("text").shift()).fill_null(True)
    reach = col("width").cum_sum()
    end = reach - pl.when(opens_text).then(reach - col("width")).forward_fill()
    full_stop = col("after_dot") & (col("length").shift() > LONGEST_ABBREVIATION)
    is_at = ((col("role").shift() == "at") & ~col("pause")) | (col("gap") == "@")
    glued = col("glued") & ~opens_text
    return words.select(
        *("text", "written", "key", "role", "content", "rarity", "capital", "shouted", "gap"),
        start=end - col("length"),
        end=end,
        glued=glued,
        pause=opens_text | col("pause") | full_stop,
        opens_sentence=opens_text | col("opens_sentence") | full_stop | (col("role").shift() == "link"),
        # A handle names an account, unless the author is "at" it.
        visited=(col("role") == "link") & (is_at | ((col("role") == "the") & is_at).shift()),
        hashtag=pl.when(~glued).then(col("gap") == "#").forward_fill(),
    )


def _described(pieces: pl.DataFrame, rarity: pl.DataFrame | None) -> pl.DataFrame:
    """All that can be said of each distinct piece without its neighbours."""
    word = col("piece").str.replace(rf"^{_BETWEEN}*", "")
    is_link = col("piece").str.contains(_LINK_OR_HANDLE)
    pieces = pieces.with_columns(word=word, is_link=is_link).with_columns(
        before=col("piece").str.strip_suffix(col("word")).str.replace("@$", ""), written=_folded(col("word"))
    )
    # The s of a possessive is not South.
    possessive = col("before").is_in(["'", "’"]) & (col("written") == "s")
    key = pl.when(possessive).then("written").otherwise(col("written").replace(ABBREVIATIONS))
    role = pl.when("is_link").then(pl.lit("link")).when(col("word").str.contains(r"^\d+$"))
    role = (
        role.then(pl.lit("number"))
        .when(possessive)
        .then(pl.lit("filler"))
        .otherwise(col("written").replace_strict(ROLES, default="other"))
    )
    pieces = pieces.join(rarity, on="written", how="left") if rarity is not None else pieces.with_columns(rarity=None)
    return pieces.select(
        *("piece", "written"),
        key=key,
        role=role.cast(ROLE),
        content=~role.is_in([*FUNCTION_WORDS, "number", "link"]),
        rarity=col("rarity").cast(pl.Float32).fill_null(RAREST),
        width=col("piece").str.len_chars().cast(pl.Int64),
        length=col("word").str.len_chars(),
        capital=col("word").str.contains(r"^\p{Lu}"),
        shouted=col("word").str.contains(r"^\p{Lu}{2,}$"),
        gap=col("before").str.strip_chars().str.tail(1),
        glued=col("before").is_in(["", "_", "'", "’"]) & ~col("is_link"),
        pause=col("before").str.contains(r"[^ '’.#_+\-\u{A0}]| - |\.\."),
        after_dot=col("before").str.starts_with("."),
        opens_sentence=col("before").str.contains(r"[!?:\n\"“]|\.\."),
    )


def _folded(word: pl.Expr) -> pl.Expr:
    plain = word.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[\u{300}-\u{36F}]", "")
    return plain.str.replace_many(UNACCENTED | {"_": ""})


def key_of(name: str) -> str:
    """What two spellings of a name have in common."""
    return keys_of(pl.Series([name])).item()


def keys_of(names: pl.Series) -> pl.Series:
    words = cut(names).group_by("text", maintain_order=True).agg(col("key").filter(col("role") != "link"))
    return words["key"].list.join("")
