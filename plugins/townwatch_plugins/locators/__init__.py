"""The built-in locators."""

from townwatch.hooks import Register, hookimpl
from townwatch_plugins import register_lazily


@hookimpl
def register_locators(register: Register) -> None:
    register_lazily(register, __name__, coordinates="coordinates:Coordinates", box="box:Box", names="names:Names")
