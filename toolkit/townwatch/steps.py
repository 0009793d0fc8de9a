"""Steps that work like make: each records what it read, and is skipped while none of that has changed."""

import json
import logging
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from townwatch import __version__

if TYPE_CHECKING:
    from townwatch.workspace import Workspace

log = logging.getLogger(__name__)
PLUGIN, SETTINGS = "plugin/", "settings of "


class Steps:
    """Inputs are not declared: they are noted as a step reads them, through `uses`, `plugin` and inner `run`s."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._running: list[dict[str, Any]] = []

    def run[Summary: Mapping[str, Any]](
        self, name: str, command: str, settings: Mapping[str, Any], work: Callable[[], Summary], doing: str = ""
    ) -> Summary:
        """Do `work` in a transaction unless the step is fresh. Either way, return its summary, which is plain JSON.

        `doing` describes a step that has no command of its own, and gives "" for `command`.
        """
        wanted = canonical(settings)
        if not self._is_fresh(name, wanted):
            if self._running:
                log.info(
                    "First %s (%s).", doing or f"running {command}", self.why_stale(name) or "its settings changed"
                )
            with self._workspace.transaction(), _one_blas_thread():
                self._redo(name, command, wanted, work)
        elif not self._running and not doing:
            log.info("Up to date: nothing that %s reads has changed.", command)
        self.uses(name)
        return self.summary(name)

    def _is_fresh(self, name: str, settings: str) -> bool:
        return self._field(name, "settings") == settings and not self.why_stale(name)

    def _redo(self, name: str, command: str, settings: str, work: Callable[[], Mapping[str, Any]]) -> None:
        self._running.append({})
        try:
            summary = work()
        finally:
            inputs = self._running.pop()
        self._workspace.execute(
            "replace into _steps values (?, ?, ?, ?, ?, ?, strftime('%Y-%m-%dT%H:%M:%SZ'))",
            *(name, command, settings, canonical(inputs), to_json(summary), __version__),
        )
        self.changed(name)

    def changed(self, name: str) -> None:
        """Note that ingested data, such as "posts" or "survey", has changed. What read it becomes stale."""
        self._workspace.execute(
            "insert into _revisions values (?, 1) on conflict do update set revision = revision + 1", name
        )

    def uses(self, name: str) -> Any:
        """Note that the running step reads this data, even if there is none yet. Returns its revision."""
        revision = self._revision(name)
        if self._running:
            self._running[-1][name] = revision
        return revision

    def plugin(self, kind: str, name: str, /, **options: Any) -> Any:
        """Create a plugin for the running step, which becomes stale when the plugin's version changes."""
        plugin = self._workspace.plugins.create(kind, name, **options)
        self.uses_plugin(kind, name)
        return plugin

    def uses_plugin(self, kind: str, name: str) -> Any:
        """As `uses`, for a plugin's version."""
        return self.uses(f"{PLUGIN}{kind}/{name}")

    def last_settings(self, name: str) -> dict[str, Any]:
        """The settings of the step's latest run, to run it again as an input. Empty if it has not run."""
        return json.loads(self._field(name, "settings") or "{}")

    def uses_settings(self, name: str) -> dict[str, Any]:
        """As `last_settings`, for a step that borrows another's settings but not its result."""
        return json.loads(self.uses(SETTINGS + name))

    def summary(self, name: str) -> Any:
        """What the step's latest run returned, or None."""
        return json.loads(self._field(name, "summary") or "null")

    def why_stale(self, name: str) -> str | None:
        """Why the step must run, or None if it is fresh."""
        inputs = self._field(name, "inputs")
        if inputs is None:
            return "it has not run yet"
        if self._field(name, "summary") == "null":
            return "its result was dropped"
        if self._field(name, "version") != __version__:
            return "townwatch was upgraded"
        for source, revision in json.loads(inputs).items():
            if self._field(source, "inputs") is not None and (reason := self.why_stale(source)):
                return reason
            if self._revision(source) not in (revision, None):
                return f"{source.replace('/', ' ')} changed"
        return None

    def drop(self, name: str) -> str:
        """Note that the step's result has been thrown away, and return its command. It keeps its settings."""
        self._workspace.execute("update _steps set summary = 'null' where name = ?", name)
        return self._field(name, "command") or ""

    def names(self) -> list[str]:
        """The steps that have run, in the order that they finished."""
        return [name for (name,) in self._workspace.rows("select name from _steps order by rowid")]

    def reads(self, name: str, data: str) -> bool:
        """Whether the step's latest run read this data, itself or through its inputs."""
        inputs = json.loads(self._field(name, "inputs") or "{}")
        return data in inputs or any(self.reads(source, data) for source in inputs)

    def _revision(self, name: str) -> Any:
        if name.startswith(SETTINGS):
            return canonical(self.last_settings(name.removeprefix(SETTINGS)))
        if name.startswith(PLUGIN):
            # A plugin that is not loaded just now is not a change.
            _, kind, plugin = name.split("/", 2)
            entry = self._workspace.plugins.entries[kind].get(plugin)
            return entry.version if entry else None
        return self._workspace.value("select revision from _revisions where name = ?", name) or 0

    def _field(self, name: str, field: str) -> str | None:
        return self._workspace.value(f"select {field} from _steps where name = ?", name)


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=_plain)


def to_json(value: Any, indent: int | None = None) -> str:
    """Strict JSON: NaN becomes null, and numpy values, dates and paths become plain ones."""
    plain = json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None)
    return json.dumps(plain, indent=indent)


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """Sums in BLAS depend on its number of threads. The CLI pins that before anything is imported."""
    if os.environ.get("OPENBLAS_NUM_THREADS") == "1":
        yield
        return
    import scipy.linalg  # noqa: F401 (only libraries that are loaded can be pinned)
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield
