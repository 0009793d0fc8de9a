"""What a sentiment tool is, and what it must return."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from townwatch.errors import TownwatchError, blame
from townwatch.workspace import Workspace

Tool = Callable[[list[str]], Sequence[float | None] | NDArray[np.float64]]
"""From texts to a score for each, from -1 to 1. None or NaN means no evidence, which is not the same as neutral.

A tool that needs the workspace is registered as a class with `prepare(workspace)`, which returns the tool.
Two attributes are optional: `basis`, any JSON that changes when old scores no longer hold, and `holds_gil = False`
for compiled code, which then runs in threads.
"""


def load_tool(workspace: Workspace, name: str) -> Tool:
    plugin = workspace.plugins.get("sentiment tool", name)
    with blame(f"sentiment tool {name}"):
        return plugin.prepare(workspace) if hasattr(plugin, "prepare") else plugin


def checked_scores(name: str, tool: Tool, texts: list[str]) -> NDArray[np.float64]:
    """The tool's score for each text, or NaN."""
    with blame(f"sentiment tool {name}"):
        given: Any = tool(texts)
        scores = np.asarray(given if isinstance(given, np.ndarray) else list(given), float)
    if scores.shape != (len(texts),):
        fault = f"{scores.size:,} scores for {len(texts):,} texts"
    elif (beyond := scores[np.abs(scores) > 1]).size:
        fault = f"the score {beyond[0]:g}"
    else:
        return scores
    raise TownwatchError(
        f"the sentiment tool {name} returned {fault}.", "make it return one number from -1 to 1, or None, for each text"
    )
