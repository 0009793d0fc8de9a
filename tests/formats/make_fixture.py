"""Saves a small synthetic workspace of the current format beside this file. Run it once for each new format."""

import lzma
import os
import sqlite3
from contextlib import chdir, closing
from pathlib import Path
from tempfile import TemporaryDirectory

from townwatch.cli.main import main
from townwatch.synthetic.city import SyntheticCity
from townwatch_schemas import FORMAT

COMMANDS = """\
init --timezone Europe/London
ingest areas areas.geojson
ingest posts posts.csv
ingest places places.csv
ingest survey survey.csv --measure trust
ingest covariates covariates.csv
ingest incidents incidents.csv
ingest series weather.csv
lexicon add crime_terms terms.txt
correct Nowhere --block
forget --post synthetic-1
featurize topics --topics 3
rank --features sentiment,topics
evaluate
plan --budget 2
monitor --period year
trend --type assault --lag 1
outlook"""

fixture = Path(__file__).absolute().with_name(f"format_{FORMAT}.db.xz")
with TemporaryDirectory() as folder, chdir(folder):
    SyntheticCity(16, 500, surveyed=0.9).write(Path())
    Path("terms.txt").write_text("theft\nnoise\n", "utf-8")
    for name, rows in (("incidents.csv", 4000), ("weather.csv", 500)):
        Path(name).write_text("\n".join(Path(name).read_text("utf-8").splitlines()[:rows]), "utf-8")
    for command in COMMANDS.splitlines():
        assert main(command.split()) == 0, command
    with closing(sqlite3.connect("tw.db", isolation_level=None)) as db:
        db.execute("update _sources set file = replace(file, ?, '')", [f"{Path.cwd()}{os.sep}"])
        db.execute("vacuum")
    with fixture.open("xb") as file:
        file.write(lzma.compress(Path("tw.db").read_bytes()))
