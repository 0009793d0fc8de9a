"""pages.py WORKSPACE: how long each page of `tw serve` takes, slowest first."""

import sys
import threading
import time

import httpx

from townwatch import Workspace
from townwatch_plugins.web.catalogue import DATABASE, metadata
from townwatch_plugins.web.pages import MENU, area_url, view_url
from townwatch_plugins.web.server import Site


def timed(client: httpx.Client, path: str) -> tuple[float, float, str]:
    cpu, wall = time.process_time(), time.perf_counter()
    client.get(path).raise_for_status()
    return time.process_time() - cpu, time.perf_counter() - wall, path


def main(path: str) -> None:
    with Workspace(path, read_only=True) as workspace:
        busiest = workspace.value("select area_id from ranking order by posts desc")
    catalogue = metadata()["databases"][DATABASE]
    search = view_url("posts", _search="good")
    paths = [*MENU, area_url(busiest), view_url("posts", _area=busiest), search]
    paths += map(view_url, [*catalogue["tables"], *catalogue["queries"]])
    with Site(path, port=0) as site, httpx.Client(base_url=site.url, trust_env=False, timeout=None) as client:
        server = threading.Thread(target=site.run)
        server.start()
        try:
            first = [timed(client, "/"), timed(client, search)]
            times = sorted((timed(client, path) for path in dict.fromkeys(paths)), reverse=True)
        finally:
            site.stop()
            server.join()
    for heading, rows in (("The first page, and the first search, which waits for the index", first), ("Then", times)):
        print(f"{heading}:\n  CPU s  wall s")
        for cpu, wall, path in rows:
            print(f"{cpu:7.2f} {wall:7.2f}  {path}")


if __name__ == "__main__":
    main(sys.argv[1])
