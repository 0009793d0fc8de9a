"""A real Dask scheduler and workers, all started here on loopback."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from driver import view_rows
from townwatch import batches, cluster

distributed = pytest.importorskip("distributed")

DASK = [sys.executable, "-m", "dask"]
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
KILLS_ONE_WORKER = """
import os, pathlib, signal
from townwatch import hookimpl

def lengths(texts):
    if os.environ.get("IS_WORKER"):
        try:
            pathlib.Path(r"{marker}").touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        except FileExistsError:
            pass
    return [1 / (1 + len(text)) for text in texts]

@hookimpl
def register_sentiment_tools(register):
    register("lengths", lengths)
"""


class LocalCluster(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, file = folder, folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file)
        while not (file.exists() and file.stat().st_size):
            time.sleep(0.05)
        self.address = json.loads(file.read_bytes())["address"]

    def start(self, *words, **variables):
        process = subprocess.Popen(
            [*DASK, *words, *LOOPBACK], cwd=self.folder, env=os.environ | variables, stderr=subprocess.DEVNULL
        )
        self.callback(process.wait)
        self.callback(process.kill)

    def add_workers(self, count, **variables):
        for _ in range(count):
            self.start("worker", self.address, "--no-nanny", "--nthreads", "1", IS_WORKER="1", **variables)
        with distributed.Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(count, timeout=120)


@pytest.fixture
def dask(tmp_path_factory):
    with LocalCluster(tmp_path_factory.mktemp("dask")) as local:
        yield local


def test_results_equal_the_local_runs_also_when_a_worker_is_killed(town, dask, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_SIZE", 500)
    town.write("plugins/lengths.py", KILLS_ONE_WORKER.format(marker=town.folder / "killed"))
    dask.add_workers(2)
    for options in (["--db", "local.db"], ["--db", "cluster.db", "--scheduler", dask.address]):
        for command in (
            "init",
            "ingest areas areas.geojson",
            "ingest places places.csv",
            "ingest posts posts.csv --located-only",
            "featurize topics --topics 5",
            "featurize sentiment --tools vader,lengths",
        ):
            town(*options, "--plugins-dir", "plugins", *command.split())
    assert Path("killed").exists()
    assert view_rows("cluster.db") == view_rows("local.db")


def test_no_workers_then_one_with_another_version(town, dask, monkeypatch):
    command = ["--scheduler", dask.address, "featurize", "terms"]
    monkeypatch.setattr(cluster, "SECONDS_TO_WAIT_FOR_A_WORKER", 0)
    assert "has no workers" in town.fails(*command)
    town.write("old/townwatch-0.0.1.dist-info/METADATA", "Name: townwatch\nVersion: 0.0.1\n")
    dask.add_workers(1, PYTHONPATH=str(town.folder / "old"))
    assert "has townwatch 0.0.1" in town.fails(*command)


def test_a_worker_without_a_plugin_is_named(town, dask, monkeypatch):
    town.write("site/only_here.py", KILLS_ONE_WORKER)
    town.write("site/only_here-1.dist-info/METADATA", "Name: only-here\nVersion: 1\n")
    town.write("site/only_here-1.dist-info/entry_points.txt", "[townwatch]\nonly_here = only_here\n")
    monkeypatch.syspath_prepend(town.folder / "site")
    dask.add_workers(1)
    message = town.fails("--scheduler", dask.address, "featurize", "sentiment", "--tools", "lengths")
    assert "lacks a plugin" in message and "only_here" in message


def test_an_unreachable_scheduler(town, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "no Dask scheduler answers" in town.fails("--scheduler", address, "featurize", "terms")
