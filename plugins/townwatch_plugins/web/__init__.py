"""`tw serve`: the workspace as a site, built on Datasette."""

from townwatch.hooks import Register, hookimpl


@hookimpl
def register_commands(register: Register) -> None:
    register("serve", "townwatch_plugins.web.command:command")
