"""How many workers the single writer can keep busy: their CPU time over the client's, on a Dask cluster on loopback."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from commands import TW
from distributed import Client

from townwatch.synthetic.city import SyntheticCity
from townwatch.synthetic.posts import post_batches

POSTS = 3_000_000


def measure(cluster: Client, folder: Path, *commands: str) -> None:
    """Prints the cost of the last command."""
    for command in commands:
        before = sum(cluster.run(time.process_time).values())
        words = [*TW, "--scheduler", cluster.scheduler.address, *command.split()]
        _, status, usage = os.wait4(subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL).pid, 0)
        if status:
            sys.exit(f"tw {command} failed")
    client, workers = usage.ru_utime + usage.ru_stime, sum(cluster.run(time.process_time).values()) - before
    print(f"{command:45} CPU s: client {client:6.1f}, workers {workers:6.1f}; limit {workers / client:4.1f} workers")


if __name__ == "__main__":
    with (
        TemporaryDirectory() as name,
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster,
    ):
        folder, city = Path(name), SyntheticCity(400, POSTS, locatable=0.01)
        city.write(folder, ["areas.geojson", "places.csv"])
        (folder / "archive").mkdir()
        for number, batch in enumerate(post_batches(city)):
            batch.write_csv(folder / "archive" / f"{number:05}.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")
        start = ["init", "ingest areas areas.geojson", "ingest places places.csv"]
        measure(cluster, folder, *start, "ingest posts archive --located-only")
        measure(cluster, folder, *(f"--db all.db {command}" for command in [*start, "ingest posts archive"]))
        for step in ("geolocate", "featurize terms", "featurize sentiment", "featurize topics"):
            measure(cluster, folder, f"--db all.db {step}")
