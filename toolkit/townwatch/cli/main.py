"""The entry point: global options, notes on stderr, and errors without tracebacks."""

import argparse
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from townwatch.cli import session
from townwatch.cli.app import build_app
from townwatch.cli.output import printable
from townwatch.errors import TownwatchError
from townwatch.registry import Plugins


def run() -> None:
    """What the `tw` script calls."""
    for variable in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ[variable] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # Batches make millions of short-lived tuples and next to no cycles.
    gc.set_threshold(200_000, 50, 100)
    status = main(sys.argv[1:])
    gc.freeze()  # spares the collector a last walk over every imported module
    sys.exit(status)


def main(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    with ExitStack() as cleanup:
        _print_notes(cleanup)
        try:
            _dispatch(arguments, cleanup)
        except SystemExit as end:
            return end.code if isinstance(end.code, int) else int(end.code is not None)
        except KeyboardInterrupt:
            return 130
        except Exception as error:
            if os.environ.get("TW_DEBUG"):
                raise
            explained = _explained(error)
            print(printable(f"Error: {explained.cause}\nNext:  {explained.next_step}"), file=sys.stderr)
            return 1
    return 0


def _dispatch(arguments: Sequence[str], cleanup: ExitStack) -> None:
    # Read ahead of typer: plugins decide which commands and options exist, and these may stand anywhere in the line.
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--db", type=Path, default=os.environ.get("TW_DB") or "tw.db")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--plugins-dir", type=Path)
    parser.add_argument("--scheduler")
    shared, rest = parser.parse_known_args(arguments)
    plugins = Plugins(shared.plugins_dir)
    session.current.set(session.Session(shared.db, shared.json, plugins, shared.scheduler, cleanup))
    build_app(plugins, None if "_TW_COMPLETE" in os.environ else rest)(rest, prog_name="tw")


def _explained(error: Exception) -> TownwatchError:
    match error:
        case TownwatchError():
            return error
        case argparse.ArgumentError():
            return TownwatchError(f"{error}.", "see tw --help")
        case OSError(strerror=str(reason)):
            return TownwatchError(f"{error.filename or 'the system says'}: {reason}.", "fix that, and run this again")
    return TownwatchError(
        f"unexpected {type(error).__name__}: {error}", "run this again with TW_DEBUG=1, and report what it prints"
    )


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = "Warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + printable(record.getMessage()), file=sys.stderr)


def _print_notes(cleanup: ExitStack) -> None:
    handler = _Notes()
    for logger in map(logging.getLogger, ("townwatch", "townwatch_plugins")):
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        cleanup.callback(logger.removeHandler, handler)
