"""Word lists that users bring. Each is read from its own layout and kept in the workspace."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

import orjson

from townwatch.errors import TownwatchError, blame
from townwatch.workspace import Workspace

KIND = "lexicon"
Content = Mapping[str, Any]
"""Plain JSON, in the form that its tool reads. "entries" holds its terms."""


@dataclass(frozen=True)
class Lexicon:
    """A layout for tw lexicon add. tw lexicon list says where to get it."""

    read: Callable[[Path], Content]
    layout: str
    """What PATH must be, such as "a text file with one term on each line"."""
    source: str
    terms: str
    """Its terms of use."""


class AddedLexicon(TypedDict):
    name: str
    entries: int
    changed: bool


class ListedLexicon(TypedDict):
    name: str
    entries: int | None
    layout: str
    source: str
    terms: str


def add_lexicon(workspace: Workspace, name: str, path: str | Path, *, replace: bool = False) -> AddedLexicon:
    """Read a lexicon into the workspace."""
    lexicon: Lexicon = workspace.plugins.get(KIND, name)
    try:
        with blame(f"{KIND} {name}"):
            content = lexicon.read(Path(path))
            entries, text = len(content["entries"]), orjson.dumps(content, option=orjson.OPT_SORT_KEYS).decode()
    except WrongLayout as error:
        raise TownwatchError(error.cause, f"give {lexicon.layout}") from None
    if not entries:
        raise TownwatchError(f"{path} holds no entries for {name}.", f"give {lexicon.layout}")
    with workspace.transaction():
        stored = workspace.value("select content from _lexicons where name = ?", name)
        if stored not in (None, text) and not replace:
            raise TownwatchError(f"the workspace already holds another {name} lexicon.", "add --replace to overwrite")
        if stored != text:
            workspace.execute("replace into _lexicons values (?, ?, ?)", name, entries, text)
            workspace.steps.changed(f"{KIND}/{name}")
    return AddedLexicon(name=name, entries=entries, changed=stored != text)


class WrongLayout(TownwatchError):
    """Raised by a lexicon's `read`. The user is then told which layout it expects."""

    def __init__(self, cause: str, next_step: str = "run tw lexicon list") -> None:
        super().__init__(cause, next_step)


def list_lexicons(workspace: Workspace) -> list[ListedLexicon]:
    """Every layout, where to get such a lexicon, and the number of entries of each that has been added."""
    added = dict(workspace.rows("select name, entries from _lexicons"))
    return [
        ListedLexicon(name=name, entries=added.get(name), layout=each.layout, source=each.source, terms=each.terms)
        for name, each in workspace.plugins.working(KIND).items()
    ]


def load_lexicon(workspace: Workspace, name: str) -> Content | None:
    """What was added under this name. The running step becomes stale when that changes."""
    workspace.steps.uses(f"{KIND}/{name}")
    return orjson.loads(workspace.value("select content from _lexicons where name = ?", name) or "null")


def require_lexicon(workspace: Workspace, name: str) -> Content:
    if content := load_lexicon(workspace, name):
        return content
    raise TownwatchError(
        f"{name} needs its lexicon, which townwatch does not bundle.",
        f"get it from {workspace.plugins.get(KIND, name).source}, then run tw lexicon add {name} PATH",
    )
