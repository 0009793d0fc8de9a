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

SIZES = 2_000_000, 6_000_000
LOAD = ["init", "ingest areas areas.geojson", "ingest places places.csv"]
STEPS = ["ingest posts archive", "geolocate", "featurize terms", "featurize sentiment", "featurize topics"]


def cpu_seconds(cluster: Client, folder: Path, db: str, command: str) -> tuple[float, float]:
    """The client's, and the workers'."""
    before = sum(cluster.run(time.process_time).values())
    words = [*TW, "--db", db, "--scheduler", cluster.scheduler.address, *command.split()]
    process = subprocess.Popen(words, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"tw {command} failed")
    return usage.ru_utime + usage.ru_stime, sum(cluster.run(time.process_time).values()) - before


def costs(cluster: Client, posts: int) -> dict[str, tuple[float, float]]:
    with TemporaryDirectory() as name:
        folder, city = Path(name), SyntheticCity(400, posts, locatable=0.01)
        city.write(folder, ["areas.geojson", "places.csv"])
        (folder / "archive").mkdir()
        for number, batch in enumerate(post_batches(city)):
            batch.write_csv(folder / "archive" / f"{number:05}.csv", datetime_format="%Y-%m-%dT%H:%M:%SZ")
        plans = {"located.db": [*LOAD, "ingest posts archive --located-only"], "all.db": LOAD + STEPS}
        return {command: cpu_seconds(cluster, folder, db, command) for db in plans for command in plans[db]}


if __name__ == "__main__":
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        small, large = (costs(cluster, posts) for posts in SIZES)
    # The difference between two sizes leaves out start-up and the capped samples.
    print("CPU seconds for each further million posts:")
    for command in (command for command in large if command not in LOAD):
        client, workers = ((b - a) * 1e6 / (SIZES[1] - SIZES[0]) for a, b in zip(small[command], large[command]))
        print(f"{command:36} client {client:5.2f}, workers {workers:5.2f}; the limit is {workers / client:.0f} workers")
