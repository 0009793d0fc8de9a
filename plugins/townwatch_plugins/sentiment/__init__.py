"""The built-in sentiment tools."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_sentiment_tools(register: Register) -> None:
    register_lazily(register, __name__, vader="vader:vader", textblob="textblob:textblob")
