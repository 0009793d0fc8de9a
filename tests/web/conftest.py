import json
import os
import shutil
import threading
from contextlib import ExitStack

import httpx
import pytest

import townwatch
from driver import area_id, inside
from townwatch_plugins.web.server import Site


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """What the small demo returned. Tests must leave its folder as it is."""
    return townwatch.demo(tmp_path_factory.mktemp("demo"), small=True)


@pytest.fixture
def studied(demo, no_workspace):
    """Runs `tw` on a copy of the small demo."""
    shutil.copytree(demo["folder"], no_workspace.folder, dirs_exist_ok=True)
    return no_workspace


@pytest.fixture
def markup():
    return "<img src=x onerror=\"document.title='ran'\"></title></svg><script>document.title='ran'</script>"


@pytest.fixture
def marked_up(tw, markup):
    """A ranked city in which one area's id and name, a place, the measure and some posts look like markup."""
    tw.add_areas(18)
    areas = json.loads((tw.folder / "areas.geojson").read_text("utf-8"))
    areas["features"][17]["properties"] = {"id": f"a/b?c&{markup}", "name": markup}
    tw("ingest", "areas", tw.write("renamed.geojson", json.dumps(areas)), "--replace")
    tw.ingest("places", [{"name": "Larkmead Library", **inside(17)}])
    tw.add_posts([{"id": n, "text": f"🎉 {markup} {n} at Larkmead Library"} for n in range(6)])
    tw.ingest("survey", [{"id": area_id(n), markup: n} for n in range(16)], "--measure", markup)
    tw("geolocate")
    tw("rank", "--features", "distance")
    return tw


@pytest.fixture
def serve():
    """Serves a workspace on a free loopback port, and gives a client for it."""
    with ExitStack() as cleanup:

        def start(path="tw.db", **options):
            site = cleanup.enter_context(Site(path, port=0, **options))
            thread = threading.Thread(target=site.run)
            thread.start()
            cleanup.callback(thread.join)
            cleanup.callback(site.stop)
            return cleanup.enter_context(httpx.Client(base_url=site.url, trust_env=False, timeout=60))

        yield start


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    if not program:
        (pytest.fail if os.environ.get("TW_REQUIRE_BROWSER") == "1" else pytest.skip)(
            "browser tests need chromium on the PATH"
        )
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A browser tab. The test fails if it logs an error, or asks for anything from outside."""
    faults = []

    def allow_only_our_own(route):
        if route.request.url.startswith(("http://127.0.0.1:", "file:")):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    with browser.new_page() as page:
        page.route("**", allow_only_our_own)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.message))
        yield page
    assert faults == []
