"""What export and report have in common: fresh results, in a file that is written whole and destroys nothing."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import townwatch
from townwatch.errors import TownwatchError
from townwatch.ingest.waves import FIRST_MEASURE
from townwatch.workspace import Workspace

log = logging.getLogger(__name__)

RESULT_STEPS: dict[str, dict[str, Any]] = {
    **{step: {} for step in ("geolocate", "rank", "evaluate", "plan", "monitor", "trend", "outlook")},
    "evaluate/ablation": {"ablation": True},
    "evaluate/availability": {"availability": True},
    "evaluate/published": {"protocol": "published"},
}
"""Each is run by the API function that its name starts with, given its last settings and these."""
INPUT_STEPS = {"features": "featurize", "pair": "pair"}
"""Steps named FAMILY/NAME, and the API function that takes the name. Only an export of their own views needs them."""


def stale_steps(workspace: Workspace) -> dict[str, str]:
    """The results that have been overtaken since they were made, each with its command."""
    commands = dict(workspace.rows("select name, command from steps"))
    return {step: commands[step] for step in RESULT_STEPS if step in commands and workspace.steps.why_stale(step)}


def settings_to_redo(workspace: Workspace, step: str) -> dict[str, Any]:
    """A step that named no measure ran on the only one, and keeps to it when others have come."""
    settings = workspace.steps.last_settings(step)
    unnamed = step in ("rank", "evaluate", "plan") and settings and not settings["measure"]
    if unnamed and workspace.value("select count(distinct measure) > 1 from _survey"):
        settings["measure"] = workspace.fact(FIRST_MEASURE)
    return settings


def refresh(workspace: Workspace, only: str = "") -> None:
    """Make stale results again. `only` is how their commands must start."""
    for step, command in stale_steps(workspace).items():
        if command.startswith(only) and (why := workspace.steps.why_stale(step)):
            log.info("First running %s (%s).", command, why)
            function = step.partition("/")[0]
            getattr(townwatch, function)(workspace, **settings_to_redo(workspace, function), **RESULT_STEPS[step])
    for step in workspace.steps.names():
        family, _, name = step.partition("/")
        if family in INPUT_STEPS and only == f"tw {INPUT_STEPS[family]}" and workspace.steps.why_stale(step):
            getattr(townwatch, INPUT_STEPS[family])(workspace, name, **workspace.steps.last_settings(step))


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
