"""What a sentiment tool is, and what it must return."""

from annotationlib import Format
from collections.abc import Callable, Sequence
from inspect import signature
from typing import Any

import numpy as np
import orjson
import xxhash
from numpy.typing import NDArray

from townwatch.errors import TownwatchError, blame
from townwatch.workspace import Workspace

KIND = "sentiment tool"
Tool = Callable[[list[str]], Sequence[float | None] | NDArray[np.float64]]
"""From texts to a score for each, from -1 to 1. None or NaN means no evidence, which is not the same as neutral.

A tool that needs setting up is registered as an object with `prepare(workspace)`, which returns the tool.
Named as NAME:ARGUMENT, it gets `prepare(workspace, ARGUMENT)`.
"""


def releases_gil[T](tool: T) -> T:
    """Mark a tool whose work is done in compiled code: threads then serve it better than processes."""
    vars(tool)["holds_gil"] = False
    return tool


def based_on[T](data: Any, tool: T) -> T:
    """Mark a prepared tool as resting on this JSON, such as a lexicon. When that changes, all posts are scored anew."""
    vars(tool)["basis"] = xxhash.xxh3_64_hexdigest(orjson.dumps(data))
    return tool


def find_tool(workspace: Workspace, name: str) -> Any:
    """The plugin behind NAME or NAME:ARGUMENT."""
    plugin_name, colon, _ = name.partition(":")
    plugin = workspace.plugins.get(KIND, plugin_name)
    prepare = getattr(plugin, "prepare", None)
    # A plugin's annotations may name types that it imports only for type checkers.
    if colon and not (prepare and len(signature(prepare, annotation_format=Format.FORWARDREF).parameters) > 1):
        raise TownwatchError(f"the {KIND} {plugin_name} takes no argument.", f"write {plugin_name} in place of {name}")
    return plugin


def load_tool(workspace: Workspace, name: str) -> Tool:
    plugin = find_tool(workspace, name)
    with blame(f"{KIND} {name}"):
        return plugin.prepare(workspace, *name.split(":", 1)[1:]) if hasattr(plugin, "prepare") else plugin


def checked_scores(name: str, tool: Tool, texts: list[str]) -> NDArray[np.float64]:
    """The tool's score for each text, or NaN."""
    with blame(f"{KIND} {name}"):
        given: Any = tool(texts)
        scores = np.asarray(given if isinstance(given, np.ndarray) else list(given), float)
    if scores.shape != (len(texts),):
        fault = f"{scores.size:,} scores for {len(texts):,} texts"
    elif (beyond := scores[np.abs(scores) > 1]).size:
        fault = f"the score {beyond[0]:g}"
    else:
        return scores
    raise TownwatchError(
        f"the {KIND} {name} returned {fault}.", "make it return one number from -1 to 1, or None, for each text"
    )
