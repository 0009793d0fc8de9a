"""Streams a synthetic archive, 1% of it locatable, into tw ingest posts --located-only, and then ranks."""

import argparse
import subprocess
import sys
from pathlib import Path

from commands import TW, run

from townwatch.synthetic.city import SyntheticCity
from townwatch.synthetic.posts import post_batches

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="a new folder for the workspace")
parser.add_argument("--posts", type=int, default=50_000_000)
parser.add_argument("--write", action="store_true", help="only write the posts to standard output")
asked = parser.parse_args()
city, db = SyntheticCity(400, asked.posts, locatable=0.01), asked.folder / "tw.db"

if asked.write:
    for number, batch in enumerate(post_batches(city)):
        batch.write_csv(sys.stdout.buffer, include_header=number == 0, datetime_format="%Y-%m-%dT%H:%M:%SZ")
    sys.exit()


def timed(*words: str, stdin: object = None) -> None:
    seconds, megabytes = run(db, *words, stdin=stdin)
    print(f"{seconds:7.1f} s {megabytes:6.0f} MB  tw {' '.join(words)}")


city.write(asked.folder, ["areas.geojson", "places.csv", "survey.csv", "covariates.csv"])
run(db, "init")
run(db, "ingest", "areas", str(asked.folder / "areas.geojson"))
run(db, "ingest", "survey", str(asked.folder / "survey.csv"), "--measure", "trust")
for kind in ("places", "covariates"):
    run(db, "ingest", kind, str(asked.folder / f"{kind}.csv"))
with subprocess.Popen([sys.executable, *sys.argv, "--write"], stdout=subprocess.PIPE) as writer:
    timed("ingest", "posts", "-", "--located-only", stdin=writer.stdout)
timed("rank", "--classifier", "rf")
timed("rank")
subprocess.run([*TW, "--db", db, "status"], check=True)
print(f"The workspace takes {db.stat().st_size / 1e6:,.0f} MB.")
