"""What stands between a visitor and Datasette."""

import csv
import io
import ipaddress
import secrets
from collections.abc import Awaitable, Callable
from hashlib import sha256
from typing import Any

from datasette.utils.asgi import Request, Response

from townwatch.exporting import defused

App = Callable[[Any, Any, Any], Awaitable[None]]
COOKIE = "tw_token"
POLICY = (
    "default-src 'self'; script-src 'self' 'nonce-{nonce}'; style-src 'self' 'unsafe-inline'; img-src 'self' data:;"
    " object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
HEADERS = {
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",  # a browser must not keep a post that is later forgotten
    "referrer-policy": "no-referrer",
}


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def guarded(app: App, token: str | None) -> App:
    """Turns strangers away, and keeps pages from loading or running anything but the site's own files."""

    async def guard(scope: Any, receive: Any, send: Any) -> None:
        nonce = secrets.token_urlsafe()
        headers = HEADERS | {"content-security-policy": POLICY.format(nonce=nonce)}

        async def send_with_headers(message: Any) -> None:
            if message["type"] == "http.response.start":
                kept = [(name, value) for name, value in message["headers"] if name.decode().lower() not in headers]
                message["headers"] = kept + [(name.encode(), value.encode()) for name, value in headers.items()]
            await send(message)

        request = Request(scope, receive)
        if answer := (_ask_for_token(request, token) if token else _check_host(request)):
            await answer.asgi_send(send_with_headers)
        else:
            await app(scope | {"nonce": nonce}, receive, send_with_headers)

    return guard


def _check_host(request: Request) -> Response | None:
    # Another site can point its own name at this machine (DNS rebinding), but cannot send our name as the Host.
    name, _, port = request.host.rpartition(":")
    if is_loopback(name if port.isdigit() else request.host):
        return None
    return Response.text("This site answers only as localhost. To share it, use tw serve --host and --token.", 403)


def _ask_for_token(request: Request, token: str) -> Response | None:
    wanted = _digest(token)
    if secrets.compare_digest(_digest(request.args.get("token", "")), wanted):
        # From here on a cookie stands in for the token, which leaves the address bar.
        welcome = Response.redirect("/")
        welcome.set_cookie(COOKIE, wanted, httponly=True, samesite="lax")
        return welcome
    bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
    offered = (_digest(bearer), request.cookies.get(COOKIE, ""))
    if any(secrets.compare_digest(offer.encode(), wanted.encode()) for offer in offered):
        return None
    return Response.text("This site needs its token. Add /?token=THE-TOKEN to the address.", 401)


def _digest(token: str) -> str:
    return sha256(token.encode()).hexdigest()


def without_formulas(app: App) -> App:
    """Treats Datasette's CSV as `tw export` treats its own. Datasette sends it a row at a time."""
    csv.field_size_limit(2**31 - 1)

    async def rewrite(scope: Any, receive: Any, send: Any) -> None:
        async def send_defused(message: Any) -> None:
            if message.get("more_body"):
                rows, safe = csv.reader(io.StringIO(message["body"].decode(), newline="")), io.StringIO()
                csv.writer(safe).writerows(map(defused, row) for row in rows)
                message["body"] = safe.getvalue().encode()
            await send(message)

        await app(scope, receive, send_defused if scope["path"].endswith(".csv") else send)

    return rewrite
