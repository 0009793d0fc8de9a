"""What is known of a word: its full spelling, its role, and how unlikely it is in everyday writing."""

from collections.abc import Sequence
from functools import cache

import polars as pl
from polars import col

from townwatch.errors import unknown
from townwatch.geolocation.names.characters import spelled
from townwatch.geolocation.names.vocabulary import ABBREVIATIONS, ROLES, WORDS_BY_ROLE

ROLE = pl.Enum([*WORDS_BY_ROLE, "number", "link", "other"])

# Rarity counts powers of ten, from 0 for one word in a thousand.
UNCOMMON, ONLY_IN_THE_DICTIONARY, RARE, RAREST = 2.5, 3.2, 3.5, 4.0
ONLY_A_NAME = 0.8


@cache
def lexicon(languages: Sequence[str] = ()) -> pl.DataFrame:
    """By the key of a word as `written`: its full `key` and `size`, its `role` and its `rarity`. Any may be null."""
    words = list(ROLES | ABBREVIATIONS)
    full = spelled([ABBREVIATIONS.get(word, word) for word in words])
    roles = pl.Series(list(map(ROLES.get, words)), dtype=ROLE)
    table = pl.DataFrame({"written": spelled(words).values, "key": full.values, "size": full.sizes, "role": roles})
    rarities = pl.concat(
        [pl.DataFrame(schema={"written": pl.UInt64, "rarity": pl.Float32}), *map(_rarities, languages)]
    )
    return table.join(rarities.group_by("written").min(), on="written", how="full", coalesce=True)


def _rarities(language: str) -> pl.DataFrame:
    """A word that the dictionary has only with a capital, or not at all, counts as rarer than it is."""
    import wordfreq
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES, DefaultDictionaryFactory

    known = sorted(set(wordfreq.available_languages("small")) & set(SUPPORTED_LANGUAGES))
    if language not in known:
        raise unknown("language", language, known)
    dictionary = pl.DataFrame({"word": list(filter(str.islower, DefaultDictionaryFactory().get_dictionary(language)))})
    # The list goes down to one word in a million, in steps of a hundredth of a power of ten.
    common = pl.DataFrame({"word": wordfreq.get_frequency_list(language, "small")}).with_row_index("step")
    is_name = ~col("word").is_in(dictionary["word"].implode())
    common = common.explode("word").drop_nulls().select("word", rarity=col("step") / 100 - 3 + ONLY_A_NAME * is_name)
    table = pl.concat([common, dictionary.with_columns(rarity=ONLY_IN_THE_DICTIONARY)])
    return table.select(written=spelled(table["word"].to_list()).values, rarity=col("rarity").clip(0).cast(pl.Float32))
