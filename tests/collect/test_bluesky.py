"""`tw collect bluesky` against a made-up network, served on loopback as the published lexicons describe."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

PAGE = 2


def person(name, description=None, hidden=False):
    labels = [{"src": f"did:plc:{name}", "val": "!no-unauthenticated"}] * hidden
    profile = {"did": f"did:plc:{name}", "handle": f"{name}.test", "labels": labels}
    return profile | ({"description": description} if description else {})


def item(author, number):
    record = {"text": f"{author['handle']} {number}", "createdAt": "2024-05-01T10:00:00Z"}
    return {"post": {"uri": f"at://{author['did']}/app.bsky.feed.post/{number}", "author": author, "record": record}}


ANN, BOB, GONE = person("ann", "Baker in LEEDS."), person("bob", "Leeds/York"), person("gone", "Leeds")
SHY, FAR, BLANK = person("shy", "Leeds", hidden=True), person("far", "Leedsville"), person("blank")
REPOST = {"$type": "app.bsky.feed.defs#reasonRepost", "by": BOB, "indexedAt": "2024-05-02T10:00:00Z"}
NETWORK = {
    ("app.bsky.graph.getFollowers", "council.test"): ("followers", [FAR, ANN, SHY, BLANK, GONE]),
    ("app.bsky.graph.getFollowers", "did:plc:paper"): ("followers", [ANN, BOB]),
    ("app.bsky.feed.getAuthorFeed", ANN["did"]): ("feed", [item(ANN, number) for number in range(5)]),
    ("app.bsky.feed.getAuthorFeed", BOB["did"]): (
        "feed",
        [item(BOB, 0) | {"reply": {"parent": item(SHY, 0)["post"]}}, item(SHY, 1) | {"reason": REPOST}],
    ),
}
TEXTS = [*((f"ann.test {number}",) for number in range(5)), ("bob.test 0",)]


class Bluesky(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query, asked = dict(parse_qsl(url.query)), self.server.asked
        asked.append((query["actor"], query.get("cursor")))
        status, headers = self.server.trouble(len(asked)) or (200, {})
        key, items = NETWORK.get((url.path.removeprefix("/xrpc/"), query["actor"]), (None, None))
        if key and 1 <= int(query["limit"]) <= 100:
            start = int(query.get("cursor", 0))
            body = {key: items[start : start + PAGE]} | ({"cursor": str(start + PAGE)} if start < len(items) else {})
        else:
            status, body = 400, {"error": "InvalidRequest", "message": "Profile not found"}
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tw, monkeypatch):
    tw.write("seeds.txt", "# local accounts\n@Council.test\n\nhttps://bsky.app/profile/did:plc:paper\nnobody.test\n")
    with HTTPServer(("127.0.0.1", 0), Bluesky) as server:
        server.asked, server.pauses, server.trouble = [], [], lambda number: None
        server.command = ["collect", "bluesky", "--seeds", "seeds.txt", "--out", "sample"]
        server.command += ["--service", f"http://127.0.0.1:{server.server_port}", "--profile", "Leeds"]
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", server.pauses.append)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def collected(tw):
    assert tw.json("ingest", "posts", "sample")["repeated"] == 0
    return tw.rows("select text from posts order by 1")


def test_it_collects_the_matching_followers_who_allow_it(tw, server):
    result = tw.json(*server.command)
    assert [result[key] for key in ("seeds", "followers", "matched", "opted_out", "unavailable")] == [2, 6, 4, 1, 1]
    assert (result["accounts"], result["posts"]) == (2, 6)
    assert collected(tw) == TEXTS
    assert (SHY["did"], None) not in server.asked
    assert "shy" not in (tw.folder / "sample/posts.jsonl").read_text("utf-8")


def test_it_waits_as_long_as_it_is_told(tw, server):
    server.trouble = {
        1: (429, {"Retry-After": "30"}),
        3: (200, {"RateLimit-Remaining": "0", "RateLimit-Reset": str(int(time.time()) + 300)}),
        5: (429, {"RateLimit-Reset": "60"}),
        7: (503, {}),
    }.get
    tw(*server.command)
    assert server.pauses == pytest.approx([30, 300, 60, 0.5], abs=20, rel=0) and server.pauses[0] > 25
    assert collected(tw) == TEXTS


@pytest.mark.parametrize("answered", [2, 9])
def test_it_resumes_without_asking_or_writing_twice(tw, server, answered):
    server.trouble = lambda number: (500, {}) if number > answered else None
    assert "resume" in tw.fails(*server.command)
    done = set(server.asked[:answered]) - {("nobody.test", None)}
    with (tw.folder / "sample/posts.jsonl").open("ab") as file:
        file.write(b'{"post": {"uri": "cut off by a ki')
    server.asked, server.trouble = [], lambda number: None
    tw(*server.command)
    assert done.isdisjoint(server.asked)
    assert collected(tw) == TEXTS
    assert tw.rows("select * from skipped_rows") == []


def test_it_never_overwrites_other_work(tw, server):
    tw(*server.command)
    assert "--profile" in tw.fails(*server.command[:-1], "York")
    mine = tw.write("mine/posts.jsonl", "precious")
    assert "new folder" in tw.fails(*server.command, "--out", "mine")
    assert mine.read_text("utf-8") == "precious"


@pytest.mark.parametrize(("seeds", "cause"), [("", "no account"), ("a b", "line 1"), ("nobody.test", "none of")])
def test_bad_seeds(tw, server, seeds, cause):
    tw.write("seeds.txt", seeds)
    assert cause in tw.fails(*server.command)
