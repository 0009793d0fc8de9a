"""Whether a profile names the city."""

import re
from collections.abc import Iterable

from townwatch.errors import TownwatchError

# Scripts that put no spaces between words have no word edges to look for.
SPACED_LETTER = "0-9a-zà-\u052f"


def any_of_the_phrases(phrases: Iterable[str], option: str) -> str:
    """A pattern, for `re` or polars, of whole words in any case: "LA" is in "East LA", but not in "Atlanta"."""
    spellings = [r"\W*".join(re.findall(r"\w+", phrase)) for phrase in phrases]
    if not spellings or not all(spellings):
        raise TownwatchError(
            f"{option} needs some words to look for.", f'give the city\'s name, as {option} "New York"'
        )
    return f"(?i)(?:^|[^{SPACED_LETTER}])(?:{'|'.join(spellings)})(?:$|[^{SPACED_LETTER}])"
