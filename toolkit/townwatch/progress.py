"""Progress bars on stderr, shown only on a terminal."""

import sys
from collections.abc import Iterable, Iterator
from operator import length_hint
from typing import Any

_shown: list[Any] = []


def track[T](items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, with a bar that goes away when they end."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    # A terminal has one live display, so inner bars join the outer one.
    bars = _shown[-1] if _shown else Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    _shown.append(bars)
    bars.start()
    task = bars.add_task(escape(label), total=total or length_hint(items) or None)
    try:
        for item in items:
            yield item
            bars.advance(task)
    finally:
        bars.remove_task(task)
        _shown.pop()
        if not _shown:
            bars.stop()
