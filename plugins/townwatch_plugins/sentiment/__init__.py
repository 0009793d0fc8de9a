"""The built-in sentiment tools, and the layouts of their lexicons."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily

WITH_LEXICONS = ("opinion", "umigon", "sentistrength", "sentiment140")


@hookimpl
def register_sentiment_tools(register: Register) -> None:
    tools = {name: f"{name}:TOOL" for name in WITH_LEXICONS}
    register_lazily(register, __name__, vader="vader:vader", textblob="textblob:textblob", **tools)


@hookimpl
def register_lexicons(register: Register) -> None:
    register_lazily(register, __name__, **{name: f"{name}:LEXICON" for name in WITH_LEXICONS})
    register("crime_terms", "townwatch_plugins.featurizers.crime_terms:WORD_LIST")
