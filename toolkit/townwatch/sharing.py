"""What export and report have in common: fresh results, in a file that is written whole and destroys nothing."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile, is_zipfile

import townwatch
from townwatch.errors import TownwatchError

if TYPE_CHECKING:
    from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

RESULT_STEPS = ("geolocate", "rank", "evaluate", "monitor", "trend", "outlook")


def stale_steps(workspace: "Workspace") -> dict[str, str]:
    """The results that have been overtaken since they were made, each with the reason."""
    steps = workspace.steps
    return {step: why for step in RESULT_STEPS if steps.summary(step) and (why := steps.why_stale(step))}


def rerun(workspace: "Workspace", step: str) -> None:
    """Run one of `RESULT_STEPS` with its last settings, unless it is fresh."""
    if why := workspace.steps.why_stale(step):
        log.info("First running tw %s (%s).", step, why)
        getattr(townwatch, step)(workspace, **workspace.steps.last_settings(step))


@contextmanager
def drafted(path: Path, replace: bool) -> Iterator[Path]:
    """A file to write, which then becomes `path`. Without `replace`, it replaces only an earlier edition of itself."""
    if path.is_dir() or not path.parent.is_dir():
        cause = f"{path} is a folder." if path.is_dir() else f"there is no folder {path.parent}."
        raise TownwatchError(cause, "name a file in a folder that exists")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        if not replace and path.exists() and path.stat().st_size and _signature(path) != _signature(draft):
            raise TownwatchError(f"{path} exists, and holds something else.", "choose another name, or add --replace")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _signature(path: Path) -> bytes:
    """What all editions of one output share: the first line, or a workbook's zip comment."""
    if is_zipfile(path):
        with ZipFile(path) as workbook:
            return workbook.comment
    with path.open("rb") as file:
        return file.readline(10_000)
