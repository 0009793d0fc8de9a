"""The Datasette plugin. It is registered by `tw serve` alone, so that other Datasettes are left as they are."""

import asyncio
import logging
import sqlite3
from functools import partial
from typing import Any

from datasette import Response, hookimpl
from datasette.filters import FilterArguments
from jinja2 import Environment
from jinja2.ext import Extension
from markupsafe import Markup, escape

from townwatch.reporting.page import TEMPLATES
from townwatch_plugins.web.catalogue import DATABASE
from townwatch_plugins.web.pages import MENTIONS, MENU, area_url, highlighted, view_url
from townwatch_schemas import views

log = logging.getLogger(__name__)
AREA_COLUMNS, POST_COLUMNS = ("area_id", "other_id"), ("post_id", "reply_to")


@hookimpl
def register_routes() -> list[tuple[str, Any]]:
    return [
        *((f"^{path}$", partial(_page, page)) for path, (page, _) in MENU.items() if page),
        ("^/area$", partial(_page, "area")),
        (r"^/style\.css$", _stylesheet),
    ]


async def _page(page: str, datasette: Any, request: Any) -> Response:
    content = await asyncio.to_thread(datasette.pages.render, page, request.args)
    return Response.html(await datasette.render_template("page.html", content, request=request))


async def _stylesheet() -> Response:
    return Response((TEMPLATES / "style.css").read_text("utf-8"), content_type="text/css; charset=utf-8")


class Nonces(Extension):
    """Lets the scripts in Datasette's own templates, and no others, past the content security policy."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        return source.replace("<script>", '<script nonce="{{ request.scope.nonce }}">')


@hookimpl
def prepare_jinja2_environment(env: Environment) -> None:
    env.add_extension(Nonces)
    env.globals |= {"menu": MENU, "descriptions": views()}


@hookimpl
def extra_template_vars(table: str | None) -> dict[str, Any]:
    return {"supports_search": table == "posts"}


@hookimpl
def prepare_connection(conn: sqlite3.Connection, datasette: Any) -> None:
    conn.create_function("matching_posts", 1, datasette.search_index.matches)


@hookimpl
async def filters_from_request(request: Any, table: str, datasette: Any) -> FilterArguments:
    """For posts: `_search` takes words, and `_area` an area's id."""
    filters = FilterArguments([], {}, [], {})
    if table == "posts" and (words := request.args.get("_search", "").strip()):
        await asyncio.to_thread(datasette.search_index.catch_up)  # outside the time limit on queries
        filters.where_clauses.append("seq in (select value from json_each(matching_posts(:search)))")
        filters.params["search"] = filters.extra_context["search"] = words
        filters.human_descriptions.append(f'text matches "{words}"')
    if table == "posts" and (area := request.args.get("_area")):
        filters.where_clauses.append("seq in (select seq from _post_areas where area_id = :area)")
        filters.params["area"] = area
        names = await datasette.get_database(DATABASE).execute("select name from areas where id = ?", [area])
        filters.human_descriptions.append(f"area is {names.single_value() if names else area}")
    return filters


@hookimpl
async def render_cell(row: sqlite3.Row, value: Any, column: str, table: str | None, datasette: Any) -> Markup | None:
    """Links between views. A post's text is shown whole, with its place names marked, and never made a link."""
    link = Markup('<a href="{}">{}</a>').format
    if isinstance(value, float) and abs(value) < 1000 and column not in ("lat", "lon"):
        return escape(f"{value:.4g}")
    if not isinstance(value, str):
        return None
    if column in AREA_COLUMNS or (table, column) == ("areas", "id"):
        return link(area_url(value), value)
    if column in POST_COLUMNS:
        return link(view_url("posts", id=value), value)
    if (table, column) == ("place_names", "name"):
        return link(view_url("mentions", name=value), value)
    if (table, column) == ("posts", "text") and "id" in row.keys():  # noqa: SIM118 (a row is not a dict)
        return highlighted(value, await datasette.get_database(DATABASE).execute(MENTIONS, [row["id"]]))
    return escape(value) if column in ("text", "name") else None


@hookimpl
async def handle_exception(datasette: Any, request: Any, exception: Exception) -> Response:
    status, message = getattr(exception, "status", 500), getattr(exception, "message", str(exception))
    if status >= 500:
        log.warning("%s failed: %s: %s", request.path, type(exception).__name__, message)
    problem = {"ok": False, "status": status, "error": message}
    if request.path.endswith(".json"):
        return Response.json(problem, status=status)
    return Response.html(await datasette.render_template("error.html", problem, request=request), status=status)
