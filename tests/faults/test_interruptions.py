"""Every writing command is killed at seeded random moments, and runs out of disk. TW_KILLS asks for more kills."""

import os
import random
import runpy
import shutil
import signal
import sqlite3
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from driver import view_rows
from townwatch.cli.main import main

resource = pytest.importorskip("resource", reason="these faults are made with POSIX signals and limits")

DYING = Path(__file__).with_name("dying.py")
COMMANDS = [
    "ingest areas areas.geojson",
    "ingest posts posts.csv",
    "ingest places places.csv",
    "ingest survey survey.csv --measure trust",
    "ingest covariates covariates.csv",
    "ingest incidents incidents.csv",
    "ingest series weather.csv",
    "lexicon add crime_terms words.txt",
    "correct Harbour --block",
    "geolocate",
    "featurize topics --topics 5",
    "pair",
    "rank",
    "evaluate --classifier lr",
    "plan --budget 3",
    "monitor --period year",
    "trend --type total --lag 1",
    "outlook --type total",
    "forget --author resident0",
]


@pytest.fixture(scope="module")
def undisturbed(city_folder, tmp_path_factory):
    """For each command in turn: the folder before it, the views before and after, and its SQL statements."""
    folder, runs = shutil.copytree(city_folder, tmp_path_factory.mktemp("undisturbed") / "city"), {}
    (folder / "tw.db").unlink()
    (folder / "words.txt").write_text("theft\nlitter\n", "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        main(["init"])
        for number, command in enumerate(COMMANDS):
            start, before, statements = shutil.copytree(folder, f"{folder}{number}"), view_rows("tw.db"), []
            with patch.context() as tracing:
                tracing.setattr(sqlite3, "connect", runpy.run_path(str(DYING))["traced"](statements.append))
                assert main(command.split()) == 0
            runs[command] = SimpleNamespace(start=start, before=before, after=view_rows("tw.db"), statements=statements)
    return runs


@pytest.mark.parametrize("attempt", range(int(os.environ.get("TW_KILLS", 1))))
@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_leaves_the_old_result_or_the_new(no_workspace, undisturbed, command, attempt):
    run = undisturbed[command]
    shutil.copytree(run.start, ".", dirs_exist_ok=True)
    moment = random.Random(f"{command} {attempt}").randint(run.statements.index("begin immediate"), len(run.statements))
    killed = subprocess.run([sys.executable, DYING, str(moment), *command.split()], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    assert view_rows("tw.db") in (run.before, run.after)
    no_workspace(*command.split())
    assert view_rows("tw.db") == run.after


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_changes_nothing(no_workspace, undisturbed, command):
    run, limits = undisturbed[command], resource.getrlimit(resource.RLIMIT_FSIZE)
    shutil.copytree(run.start, ".", dirs_exist_ok=True)
    resource.setrlimit(resource.RLIMIT_FSIZE, (32_768, limits[1]))
    try:
        failed = no_workspace.run(*command.split())
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert failed.status == 1 and "the disk is full" in failed.err
    assert view_rows("tw.db") == run.before
    no_workspace(*command.split())
    assert view_rows("tw.db") == run.after


def test_a_killed_init_leaves_no_workspace(no_workspace):
    subprocess.run([sys.executable, DYING, "30", "init"])
    assert not Path("tw.db").exists()
    no_workspace("init")
