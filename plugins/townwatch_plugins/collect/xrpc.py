"""Asks a Bluesky server for pages, patiently and within its rate limits."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from townwatch import __version__
from townwatch.errors import TownwatchError

log = logging.getLogger(__name__)

PAGE_SIZE = 100  # the most that the lexicons allow
TRIES = 6
RESUME = "run the same command again to resume"


class Unavailable(Exception):
    """The server will not show this account: it is unknown, deactivated, suspended or blocked."""


class Service:
    def __init__(self, url: str) -> None:
        if not url.startswith(("http://", "https://")):
            raise TownwatchError(f"--service cannot be {url!r}.", "give an address that starts with https://")
        self._url, self._not_before = url, 0.0
        agent = {"user-agent": f"townwatch/{__version__}"}
        self._client = httpx.Client(base_url=url.rstrip("/") + "/xrpc/", headers=agent, timeout=30)

    def close(self) -> None:
        self._client.close()

    def pages(self, method: str, key: str, actor: str, cursor: str | None) -> Iterator[tuple[list[Any], str | None]]:
        """The items under `key` on each page from `cursor` on, with the next cursor. The last page has None."""
        while True:
            page = self._get(method, {"actor": actor, "limit": PAGE_SIZE} | ({"cursor": cursor} if cursor else {}))
            if not isinstance(page, dict) or not isinstance(page.get(key), list):
                raise TownwatchError(f"{self._url} did not answer {method} as Bluesky does.", "check --service")
            # A short or empty page is not the end: the server drops hidden items after it has paged.
            cursor = page.get("cursor") if page.get("cursor") != cursor else None
            yield page[key], cursor or None
            if not cursor:
                return

    def _get(self, method: str, parameters: dict[str, Any]) -> Any:
        failures = 0
        while True:
            self._wait()
            try:
                response = self._client.get(method, params=parameters)
            except httpx.RequestError as error:
                problem, pause = f"could not be reached ({error})", None
            else:
                problem, pause = f"answered {response.status_code} {response.reason_phrase}", _asked_pause(response)
                if response.status_code != httpx.codes.TOO_MANY_REQUESTS and not response.is_server_error:
                    self._not_before = time.time() + (pause or 0)
                    return self._content(response, problem)
            failures += 1
            if failures == TRIES:
                raise TownwatchError(f"{self._url} {problem}, {TRIES} times running.", f"later, {RESUME}")
            self._not_before = time.time() + max(pause or 0, 2 ** (failures - 1) / 2)

    def _content(self, response: httpx.Response, problem: str) -> Any:
        content = None
        with suppress(ValueError):
            content = response.json()
        if response.status_code == httpx.codes.BAD_REQUEST and isinstance(content, dict):
            raise Unavailable(content.get("message") or content.get("error"))
        if not response.is_success:
            raise TownwatchError(f"{self._url} {problem}.", f"check --service, then {RESUME}")
        return content

    def _wait(self) -> None:
        if (seconds := self._not_before - time.time()) > 5:
            log.info("Waiting %.0f seconds for the server.", seconds)
        if seconds > 0:
            time.sleep(seconds)


def _asked_pause(response: httpx.Response) -> float | None:
    """The seconds that the server wants us to wait, if it says."""
    headers = response.headers
    with suppress(ValueError):
        if after := headers.get("retry-after"):
            return float(after) if after[0].isdigit() else parsedate_to_datetime(after).timestamp() - time.time()
        if response.status_code == httpx.codes.TOO_MANY_REQUESTS or headers.get("ratelimit-remaining") == "0":
            # Bluesky gives a Unix time, where the draft standard gives seconds from now.
            reset = float(headers.get("ratelimit-reset", ""))
            return reset - time.time() if reset > 1e9 else reset
    return None
