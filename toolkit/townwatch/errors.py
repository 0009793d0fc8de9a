"""The one error that users see, and phrases for messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class TownwatchError(Exception):
    """Something that the user can fix: the cause, and what to do next."""

    def __init__(self, cause: str, next_step: str) -> None:
        super().__init__(cause, next_step)
        self.cause, self.next_step = cause, next_step

    def __str__(self) -> str:
        return f"{self.cause} Next: {self.next_step}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """A count for a message: "1 post", "1,200 posts"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 12) -> str:
    """Names for a message: "a, b, c and 40 more"."""
    names = [str(name) for name in names]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def unknown(what: str, name: str, known: Iterable[str]) -> TownwatchError:
    """The error for a name that is not among the known ones."""
    known = list(known)
    close = get_close_matches(name, known, 1)
    choices = f"choose from {listed(known, 30)}" if known else "run tw status to see what is loaded"
    return TownwatchError(f"there is no {what} named {name!r}.", f"try {close[0]}, or {choices}" if close else choices)


@contextmanager
def blame(plugin: str) -> Iterator[None]:
    """Name the plugin, such as "ranker gp", whose code fails in this block."""
    import sqlite3

    try:
        yield
    except TownwatchError, sqlite3.OperationalError:
        raise
    except Exception as error:
        raise TownwatchError(
            f"the {plugin} failed: {type(error).__name__}: {error}",
            "choose another (tw plugins lists them), or set TW_DEBUG=1 to see where it failed",
        ) from error
