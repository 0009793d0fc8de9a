"""Commands that collect posts from open networks."""

from townwatch.hooks import Register, hookimpl


@hookimpl
def register_commands(register: Register) -> None:
    register("collect bluesky", f"{__name__}.cli:command")
