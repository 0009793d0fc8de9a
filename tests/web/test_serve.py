import csv
import io
import json
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import httpx
import pytest

from townwatch_plugins.web.catalogue import FACETS, metadata
from townwatch_plugins.web.pages import MENU
from townwatch_plugins.web.search import SearchIndex
from townwatch_schemas import views

TOKEN = "a-made-up-token-for-tests"


def found(site, words):
    return [post["id"] for post in site.get("/tw/posts.json", params={"_search": words, "_shape": "array"}).json()]


def test_every_view_is_described_and_every_query_runs(studied, serve):
    site = serve()
    catalogue = site.get("/tw").text
    for name, view in views().items():
        assert f'href="/tw/{name}"' in catalogue
        page = site.get(f"/tw/{name}", params={"_size": 2})
        assert page.status_code == 200, name
        assert all(f"<th>{column}<td>" in page.text for column in view.columns), name
    assert "_posts" not in re.findall(r'href="/tw/(\w+)"', catalogue)
    assert all(set(columns) <= set(views()[name].columns) for name, columns in FACETS.items())
    for query in metadata()["databases"]["tw"]["queries"]:
        assert site.get(f"/tw/{query}.json", params={"words": "coffee"}).json()["rows"], query


def test_views_link_to_each_other(studied, serve):
    page = serve().get("/tw/post_areas", params={"_size": 1}).text
    [(post, area)] = studied.rows("select post_id, area_id from post_areas limit 1")
    assert f'href="/area?id={area}"' in page and f'href="/tw/posts?id={post}"' in page


def test_a_page_with_nothing_to_show_names_its_command(tw, serve):
    site = serve()
    for path in set(MENU) - {"/tw"}:
        assert re.search(r"Run <code>tw \w+", site.get(path).text), path
    tw.add_areas(2)
    assert "Run <code>tw rank</code>" in site.get("/").text
    assert "Run <code>tw monitor</code>" in site.get("/area?id=A01").text
    assert site.get("/area?id=nowhere").status_code == site.get("/tw/nothing").status_code == 404


def test_stale_results_are_flagged(studied, serve):
    site = serve()
    assert "out of date" not in site.get("/").text
    studied.add_posts({"new": "One more post"})
    assert "<code>tw rank</code>" in site.get("/").text


def test_search_takes_words_and_phrases_but_no_syntax(tw, serve):
    tw.add_posts({"1": "Broken lights by the café", "2": "The light is broken", "3": "NOT much (really)"})
    site = serve()
    assert found(site, "broken light") == ["1", "2"]
    assert found(site, '"broken lights"') == found(site, "CAFE") == ["1"]
    assert found(site, "NOT (really") == ["3"]
    assert found(site, '"') == found(site, "text:*") == found(site, "absent") == []


def test_search_follows_ingest_and_forget(tw, serve):
    tw.add_posts({"1": "zebrafinch on the wall"})
    site = serve()
    assert found(site, "zebrafinch") == ["1"]
    tw.add_posts({"2": "another zebrafinch", "3": "a quokka"})
    assert found(site, "zebrafinch") == ["1", "2"]
    tw("forget", "--post", "3")
    assert site.get("/tw.json", params={"sql": "select matching_posts('quokka')"}).json()["rows"] == [["[]"]]
    assert not any(b"quokka" in file.read_bytes() for file in tw.folder.glob("tw.db*"))


def test_the_index_keeps_no_word_of_a_forgotten_post(tw):
    tw.add_posts({"1": "a quokka", "2": "a wall"})
    index = SearchIndex(tw.folder / "tw.db")
    assert index.matches("quokka") == "[1]"
    tw("forget", "--post", "1")
    index.catch_up()
    assert b"quokka" not in index._db.serialize()


def test_it_answers_while_a_step_writes(studied, serve):
    site = serve()
    with closing(sqlite3.connect("tw.db", isolation_level=None)) as writer:
        writer.execute("begin exclusive")
        writer.execute("update _areas set name = 'Renamed'")
        assert "Renamed" not in site.get("/").raise_for_status().text
        assert found(site, "coffee")
        writer.execute("commit")
    assert "Renamed" in site.get("/").text


def test_it_is_read_only_whatever_the_file_is_called(no_workspace, serve):
    path = no_workspace.folder / "a #1 50%.db"
    no_workspace("--db", path, "init")
    before, site = path.read_bytes(), serve(path)
    assert site.get("/tw", params={"sql": "delete from _settings"}).status_code == 400
    assert site.get("/tw.json", params={"sql": "with x as (select 1) delete from _settings"}).status_code == 400
    assert site.get("/tw/posts").status_code == 200
    assert path.read_bytes() == before


def test_formulas_stay_text_in_downloads(tw, serve):
    tw.add_posts([{"id": 1, "text": '=1+1,"x"\n=2', "lat": -1.5, "lon": -2.5}, {"id": 2, "text": "@you " * 40_000}])
    site = serve()
    for url in ("/tw/posts.csv?_stream=on&_dl=1", "/tw.csv?sql=select+*+from+posts"):
        first, second = csv.DictReader(io.StringIO(site.get(url).text))
        assert (first["text"], first["lat"]) == ('\'=1+1,"x"\n=2', "-1.5")
        assert second["text"].startswith("'@you")


def test_only_its_own_name_and_scripts_are_allowed(tw, serve):
    site = serve()
    assert site.get("/tw/posts.json", headers={"host": "rebound.example:8001"}).status_code == 403
    page = site.get("/tw/posts", headers={"host": "localhost:8001"})
    [nonce] = re.findall(r"script-src 'self' 'nonce-(.+?)';", page.headers["content-security-policy"])
    assert f'<script nonce="{nonce}">' in page.text


def test_a_token_is_asked_for_once(tw, serve):
    site = serve(token=TOKEN)
    for url in ("/", "/tw/posts.json", "/?token=wrong", "/?token=é"):
        assert site.get(url).status_code == 401
    assert site.get("/", headers={"authorization": f"Bearer {TOKEN}"}).status_code == 200
    assert site.get("/", params={"token": TOKEN}).headers["location"] == "/"
    assert site.get("/tw/posts.json").status_code == 200


def test_what_serve_refuses(tw, serve, monkeypatch):
    monkeypatch.delenv("TW_TOKEN", raising=False)
    assert "cannot listen" in tw.fails("serve", "--port", serve().base_url.port)
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it must refuse before it listens"))
    assert "needs a token" in tw.fails("serve", "--host", "0.0.0.0")
    assert "too short" in tw.fails("serve", "--token", "short")
    assert "not a townwatch workspace" in tw.fails("serve", "--db", tw.write("notes.txt", "notes " * 100))


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_the_command_prints_its_address_and_stops_on_ctrl_c(tw):
    command = [sys.executable, "-m", "townwatch", "serve", "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = json.loads("".join(server.stdout.readline() for _ in range(3)))["url"]
            assert url.startswith("http://127.0.0.1:")
            assert httpx.get(url, trust_env=False, timeout=60).status_code == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]
