"""Drives `tw` as a user would, in this process, and reads the views. All data here is made up."""

import csv
import json
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import townwatch_schemas
from townwatch.cli.main import main

CELL = 0.01  # degrees


def square(number, columns=6):
    """West, south, east and north of area `number` in a grid."""
    west, south = 10 + number % columns * CELL, 50 + number // columns * CELL
    return tuple(round(edge, 6) for edge in (west, south, west + CELL, south + CELL))


def inside(number, columns=6, east=0.5, north=0.5):
    """Coordinates within area `number`, as columns of a post."""
    west, south, _, _ = square(number, columns)
    return {"lat": round(south + north * CELL, 6), "lon": round(west + east * CELL, 6)}


def area_id(number):
    return f"A{number:02}"


class Driver:
    def __init__(self, folder, capsys):
        self.folder, self._capsys = folder, capsys

    def run(self, *words):
        self._capsys.readouterr()
        status = main([str(word) for word in words])
        out, err = self._capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    def __call__(self, *words):
        """Run a command that must succeed."""
        done = self.run(*words)
        assert done.status == 0, done.err
        return done

    def json(self, *words):
        return json.loads(self(*words, "--json").out)

    def fails(self, *words):
        """Run a command that must fail clearly and change nothing. Returns its message."""
        before = self.dump()
        done = self.run(*words)
        assert done.status == 1, done.out
        assert "Error: " in done.err and "Next:  " in done.err and "Error: unexpected" not in done.err, done.err
        assert self.dump() == before
        return done.err[done.err.index("Error: ") :]

    def rows(self, sql, *parameters):
        with closing(sqlite3.connect(self.folder / "tw.db")) as db:
            return db.execute(sql, parameters).fetchall()

    def dump(self):
        if not (self.folder / "tw.db").exists():
            return None
        with closing(sqlite3.connect(self.folder / "tw.db")) as db:
            return list(db.iterdump())

    def write(self, name, content):
        """Write text, bytes, or dicts as CSV."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
            return path
        rows = list(content)
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(key for row in rows for key in row)))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def ingest(self, kind, rows, *options):
        return self("ingest", kind, self.write(f"{kind}.csv", rows), *options)

    def add_posts(self, posts):
        """Texts by id, or rows with columns such as id, author, created_at, text, lat and lon."""
        rows = [{"id": key, "text": text} for key, text in posts.items()] if isinstance(posts, dict) else posts
        return self.ingest("posts", rows)

    def add_areas(self, count, columns=6):
        """A grid of squares, with ids from `area_id`."""
        features = []
        for number in range(count):
            west, south, east, north = square(number, columns)
            ring = [[west, south], [east, south], [east, north], [west, north], [west, south]]
            properties = {"id": area_id(number), "name": f"Ward {number}"}
            geometry = {"type": "Polygon", "coordinates": [ring]}
            features.append({"type": "Feature", "properties": properties, "geometry": geometry})
        collection = json.dumps({"type": "FeatureCollection", "features": features})
        return self("ingest", "areas", self.write("areas.geojson", collection))


def view_rows(path, views=None):
    """The sorted rows of every view that holds data, to compare two workspaces."""
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("pragma integrity_check").fetchall() == [("ok",)]
        names = views or sorted(set(townwatch_schemas.views()) - {"steps", "sources"})
        return {name: sorted(map(repr, db.execute(f"select * from {name}"))) for name in names}
