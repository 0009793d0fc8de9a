"""The one tokeniser: lower-case lemmas without stop words or links. Hashtags, handles and emoji stay whole."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from threading import Lock

import numpy as np
import polars as pl

from townwatch.text.words import Words, offsets_of, positions, split_words

LINK = r"(?:https?://|www\.).*"
_PICTURE = r"\p{Extended_Pictographic}[\u{FE0F}\p{Emoji_Modifier}]*"
_LETTERS = r"[\p{L}\p{N}][\p{L}\p{N}\p{Mn}\p{Mc}--\u{FE0F}]*"
TOKEN = "|".join(
    [r"[#@]\w+", r"\p{Regional_Indicator}{2}", rf"{_PICTURE}(?:\u{{200D}}{_PICTURE})*", rf"{_LETTERS}(?:'{_LETTERS})*"]
)
NO_CONTENT = r"^(?:\p{N}+|[a-z])$"
STOP_WORDS = Path(__file__).with_name("stop_words.txt").read_text("utf-8").split()
# Words about a place that the dictionary reads as forms of another: "weed" is not the past of "wee".
OWN_LEMMAS = [
    *("weed", "shot", "shooting", "dealing", "drunk", "mugged", "mugging", "robbed", "stalked", "attacked", "graffiti"),
    *("building", "parking", "lighting", "housing", "left", "united", "wales", "gone", "greed", "unarmed"),
]
# Old or clipped spellings that it gives for common words: "playing" is not a form of "playe".
RESPELT = {
    **{word + "e": word for word in ("play", "think", "develop", "grow", "fix", "mix", "sing", "swing")},
    **{word + word[-1]: word for word in ("prefer", "cancel", "travel", "model")},
    "wive": "wife",
    "thieve": "thief",
    "determin": "determine",
}
_loading = Lock()


def tokenise(texts: Sequence[str]) -> Words:
    pieces = split_words(texts)
    tokens = _tokens_of_pieces(pieces.vocabulary)
    sizes = tokens.lengths[pieces.ids]
    return Words(tokens.vocabulary, tokens.take(pieces.ids[sizes > 0]).ids, offsets_of(sizes)[pieces.offsets])


def _tokens_of_pieces(pieces: pl.Series) -> Words:
    """The tokens within each distinct run of characters between spaces."""
    plain = pieces.str.normalize("NFKC").str.to_lowercase().str.replace_all("’", "'", literal=True)
    found = plain.str.replace(LINK, "").str.extract_all(TOKEN).to_frame("word").with_row_index("piece")
    found = found.explode("word").drop_nulls()
    words = found["word"].unique().sort()
    lemmas = _lemmas(words)
    vocabulary = lemmas.drop_nulls().unique().sort()
    ids = positions(lemmas, vocabulary)[positions(found["word"], words)]
    lengths = np.bincount(found["piece"].to_numpy()[ids >= 0], minlength=len(pieces))
    return Words(vocabulary, ids[ids >= 0], offsets_of(lengths))


def _lemmas(words: pl.Series) -> pl.Series:
    """Each word's lemma, or null for a word to drop."""
    words = words.str.strip_suffix("'s").str.replace_all("\ufe0f", "", literal=True)
    with _loading:
        dictionary = _english()
    lemmas = pl.Series(list(map(dictionary.get, words.to_list())), dtype=pl.String).str.to_lowercase()
    word = pl.lit(words)
    keeps_form = word.is_in(OWN_LEMMAS) | lemmas.is_null() | lemmas.str.contains(" ", literal=True)
    dropped = word.is_in(STOP_WORDS) | word.str.contains(NO_CONTENT)
    return pl.select(
        pl.when(dropped).then(None).when(keeps_form).then(word).otherwise(lemmas.replace(RESPELT))
    ).to_series()


@cache
def _english() -> Mapping[str, str]:
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")
