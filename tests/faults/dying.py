"""dying.py N WORDS...: runs `tw WORDS...`, and is killed as its Nth SQL statement starts."""

import os
import signal
import sqlite3
import sys
from itertools import count

from townwatch.cli.main import main

CONNECT = sqlite3.connect


def traced(on_statement):
    """A stand-in for `sqlite3.connect`."""

    def connect(*arguments, **options):
        connection = CONNECT(*arguments, **options)
        connection.set_trace_callback(on_statement)
        # Uncommitted pages reach the disk, as in a large workspace.
        connection.execute("pragma cache_spill = 2")
        return connection

    return connect


if __name__ == "__main__":
    statements = count(1)
    sqlite3.connect = traced(lambda _: next(statements) == int(sys.argv[1]) and os.kill(os.getpid(), signal.SIGKILL))
    main(sys.argv[2:])
