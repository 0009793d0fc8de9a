import os
import subprocess
import sys

import pytest

import townwatch
from townwatch.cli.app import PANELS

HEAVY = ["numpy", "polars", "scipy", "sklearn", "numba", "shapely", "gensim", "datasette", "sqlite_utils"]


def test_version(no_workspace):
    assert no_workspace("--version").out == f"townwatch {townwatch.__version__}\n"


@pytest.mark.parametrize("command", [name for names in PANELS.values() for name in names])
def test_every_command_has_help(no_workspace, command):
    shown = no_workspace(*command.split(), "--help")
    assert f"tw {command}" in shown.out and not shown.err


def test_help_imports_no_heavy_library():
    script = f"from townwatch.cli.main import *; main(['--help']); sys.exit(str(set({HEAVY}) & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == "set()\n"


@pytest.mark.parametrize(("typed", "offered"), [("tw geo", "geolocate"), ("tw featurize topics --eng", "--engine")])
def test_shell_completion(typed, offered):
    asked = {"_TW_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    done = subprocess.run([sys.executable, "-m", "townwatch"], env=os.environ | asked, capture_output=True, text=True)
    assert done.stdout.split() == [offered]


def test_every_public_name_imports():
    assert all(getattr(townwatch, name) for name in townwatch.__all__)
