"""What a running command shares: the global options, the workspace and the plugins."""

from contextlib import ExitStack
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from townwatch.registry import Plugins

if TYPE_CHECKING:
    from townwatch.workspace import Workspace


@dataclass
class Session:
    db: Path
    json: bool
    plugins: Plugins
    scheduler: str | None
    cleanup: ExitStack = field(default_factory=ExitStack)

    @cached_property
    def workspace(self) -> Workspace:
        from townwatch.workspace import Workspace

        return self.cleanup.enter_context(Workspace(self.db, plugins=self.plugins, scheduler=self.scheduler))


current: ContextVar[Session] = ContextVar("session")


def workspace() -> Workspace:
    """The workspace that `--db` names. It is closed when the command ends."""
    return current.get().workspace
