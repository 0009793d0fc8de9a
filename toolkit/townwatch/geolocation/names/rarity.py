"""How unlikely a word is in everyday writing."""

from collections.abc import Sequence

import polars as pl
import wordfreq
from simplemma.strategies import DefaultDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from townwatch.errors import unknown
from townwatch.geolocation.names.words import RAREST

ONLY_A_NAME = 0.8
ONLY_IN_THE_DICTIONARY = 3.2


def word_rarity(languages: Sequence[str]) -> pl.DataFrame:
    """From 0 for "the" towards RAREST, by powers of ten. Words that no dictionary has in lower case count as rarer."""
    known = sorted(set(wordfreq.available_languages("small")) & set(SUPPORTED_LANGUAGES))
    rows = []
    for language in languages:
        if language not in known:
            raise unknown("language", language, known)
        dictionary = DefaultDictionaryFactory().get_dictionary(language)
        # The list holds the words down to one in a million, in steps of a hundredth of a power of ten.
        for step, words in enumerate(wordfreq.get_frequency_list(language, "small")):
            rows += [(word, step / 100 - 3 + ONLY_A_NAME * (word not in dictionary)) for word in words]
        rows += [(word, ONLY_IN_THE_DICTIONARY) for word in dictionary if word.islower()]
    table = pl.DataFrame(rows, {"written": pl.String, "rarity": pl.Float32}, orient="row")
    return table.group_by("written").agg(pl.col("rarity").min().clip(0, RAREST))
