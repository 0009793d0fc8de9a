"""Finds plugins, and hands them out by kind and name."""

import importlib.util
import logging
import pkgutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

import pluggy
import xxhash

from townwatch import __version__, hooks
from townwatch.errors import TownwatchError, blame, unknown
from townwatch.options import configure

log = logging.getLogger(__name__)

BUILT_IN = "townwatch"
LOOSE_PREFIX = "townwatch_loose_"
KINDS = [name[len("register_") : -1].replace("_", " ") for name in vars(hooks) if name.startswith("register_")]


@dataclass(frozen=True)
class Entry:
    plugin: Any
    provider: str
    version: str


class Plugins:
    """Built-in plugins, then installed ones, then loose files. The first to take a name keeps it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.entries: dict[str, dict[str, Entry]] = {kind: {} for kind in KINDS}
        for provider, version, load in [*_installed(), *_loose(folder)]:
            try:
                self._add(provider, version, load())
            except (Exception, SystemExit) as error:
                log.warning("The plugin %s was not loaded: %s: %s", provider, type(error).__name__, error)

    def _add(self, provider: str, version: str, module: object) -> None:
        # A manager of its own, so that a plugin that fails halfway leaves nothing behind.
        manager, found = pluggy.PluginManager("townwatch"), []
        manager.add_hookspecs(hooks)
        manager.register(module, provider)
        manager.check_pending()

        def register(kind: str, name: str, plugin: object) -> None:
            found.append((kind, name, plugin))

        for kind in KINDS:
            getattr(manager.hook, f"register_{kind.replace(' ', '_')}s")(register=partial(register, kind))
        for kind, name, plugin in found:
            if taken := self.entries[kind].get(name):
                log.warning("The %s %s of %s is ignored: %s has that name.", kind, name, provider, taken.provider)
            else:
                self.entries[kind][name] = Entry(plugin, provider, version)

    @property
    def versions(self) -> dict[str, str]:
        """The version of each installed package that provides a plugin."""
        entries = (entry for kind in self.entries.values() for entry in kind.values())
        return {entry.provider: entry.version for entry in entries if not entry.provider.endswith(".py")}

    def names(self, kind: str) -> list[str]:
        return list(self.entries[kind])

    def get(self, kind: str, name: str) -> Any:
        """The plugin as it was registered."""
        if name not in self.entries[kind]:
            error = unknown(kind, name, self.entries[kind])
            raise TownwatchError(error.cause, f"{error.next_step}. For a plugin in a loose file, add --plugins-dir")
        plugin = self.entries[kind][name].plugin
        with blame(f"{kind} {name}"):
            return pkgutil.resolve_name(plugin) if isinstance(plugin, str) else plugin

    def working(self, kind: str) -> dict[str, Any]:
        """Every plugin of a kind that can be imported. The others are named in a warning."""
        plugins = {}
        for name in self.names(kind):
            try:
                plugins[name] = self.get(kind, name)
            except TownwatchError as error:
                log.warning("Not loaded: %s", error.cause)
        return plugins

    def create(self, kind: str, name: str, /, **options: Any) -> Any:
        """An instance of a plugin class, with these options."""
        plugin = self.get(kind, name)
        with blame(f"{kind} {name}"):
            return configure(plugin, name, options)


Source = tuple[str, str, Callable[[], object]]


def _installed() -> Iterator[Source]:
    def built_in(point: EntryPoint) -> bool:
        return point.value.startswith("townwatch_plugins.")

    for point in sorted(entry_points(group="townwatch"), key=lambda point: (not built_in(point), point.value)):
        if built_in(point):
            yield BUILT_IN, __version__, point.load
        elif point.dist:
            yield point.dist.name, point.dist.version, point.load


def _loose(folder: Path | None) -> Iterator[Source]:
    if folder and not folder.is_dir():
        raise TownwatchError(f"{folder} is not a folder.", "give --plugins-dir the folder that holds your .py files")
    for file in sorted(folder.glob("*.py")) if folder else []:
        yield file.name, xxhash.xxh32_hexdigest(file.read_bytes()), partial(_import_file, file)


def _import_file(file: Path) -> object:
    spec = importlib.util.spec_from_file_location(LOOSE_PREFIX + file.stem, file)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    # Compiled here, since cached bytecode can miss an edit made within the same second.
    exec(compile(file.read_bytes(), file, "exec"), vars(module))
    return module
