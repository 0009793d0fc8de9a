import json

import pytest


@pytest.fixture
def load(tw):
    """Ingests records as a file of JSON lines, and returns the summary."""

    def load(records, *options, name="posts.jsonl"):
        file = tw.write(name, "".join(json.dumps(record) + "\n" for record in records))
        return tw.json("ingest", "posts", file, *options)

    return load


@pytest.fixture
def tweet():
    """Makes a tweet of API v1.1."""

    def tweet(number, text="Lovely street", user=7, location=None, **more):
        author = {"id": user, "id_str": str(user), "screen_name": f"User{user}", "location": location}
        time = "Sat Sep 28 18:05:23 +0000 2019"
        return {"created_at": time, "id": number, "id_str": str(number), "text": text, "user": author, **more}

    return tweet


@pytest.fixture
def small_pieces(monkeypatch):
    """Cuts even a short file into many pieces."""
    monkeypatch.setattr("townwatch.ingest.files.HEAD", 600)
    monkeypatch.setattr("townwatch.ingest.files.CHUNK", 600)
    monkeypatch.setenv("TW_CORES", "1")
