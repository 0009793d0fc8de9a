import inspect

from townwatch.cli import session
from townwatch.cli.output import show, table
from townwatch.registry import KINDS


def command() -> None:
    """List the plugins that are installed."""
    plugins = session.current.get().plugins
    found = [
        {
            "kind": kind,
            "name": name,
            "from": plugins.entries[kind][name].provider,
            "about": inspect.cleandoc(plugin.__doc__ or "").partition("\n")[0],
        }
        for kind in KINDS
        for name, plugin in plugins.working(kind).items()
    ]
    show(found, table(found, ["kind", "name", "from", "about"]))
