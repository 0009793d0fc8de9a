"""The site's own pages. Each is drawn afresh from one snapshot of the workspace."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from datasette import NotFound
from markupsafe import Markup

from townwatch.privacy import FEWEST_AUTHORS
from townwatch.registry import Plugins
from townwatch.reporting.maps import Atlas, draw_atlas
from townwatch.reporting.page import environment
from townwatch.reporting.results import Results, Rows
from townwatch.sharing import stale_steps
from townwatch.workspace import Workspace
from townwatch_plugins.web.catalogue import DATABASE

TEMPLATES = Path(__file__).with_name("page_templates")
MENU = {
    "/": ("home", "Map"),
    "/evaluation": ("tests", "Evaluation"),
    "/alerts": ("changes", "Alerts"),
    "/trends": ("trends", "Trends"),
    "/topics": ("topics", "Topics"),
    "/geolocation": ("geolocation", "Places"),
    f"/{DATABASE}/posts": (None, "Posts"),
    f"/{DATABASE}": (None, "Data"),
}
MENTIONS = (
    "select start_char, end_char, outcome from mentions where post_id = ? and outcome != 'ordinary_phrase' order by 1"
)


class Pages:
    def __init__(self, path: Path, plugins: Plugins) -> None:
        self._path, self._plugins = path, plugins
        self._atlases: dict[int, Atlas] = {}

    def render(self, page: str, asked: Mapping[str, str]) -> dict[str, Any]:
        """The page's title and body, and what to say above them."""
        with Workspace(self._path, plugins=self._plugins, read_only=True) as workspace:
            workspace.execute("begin")
            results = SiteResults(workspace, self._atlases)
            if page == "area" and asked.get("id") not in results.names:
                raise NotFound("There is no area with that id.")
            context = {"results": results, "asked": asked, "area_url": area_url, "view_url": view_url}
            drawn = environment(TEMPLATES).get_template(f"{page}.html").make_module(context)
            return {
                "title": vars(drawn)["title"],
                "body": Markup(drawn),
                "notice": results.notice,
                "stale": stale_steps(workspace),
            }


class SiteResults(Results):
    """Adds what only the site shows: posts, and words taken from them."""

    def __init__(self, workspace: Workspace, atlases: dict[int, Atlas]) -> None:
        super().__init__(workspace)
        self._atlases = atlases

    @cached_property
    def atlas(self) -> Atlas:
        revision = self.workspace.steps.uses("areas")
        if revision not in self._atlases:
            self._atlases[revision] = draw_atlas(self.workspace)
        return self._atlases[revision]

    def latest_posts(self, area: str, count: int) -> Rows:
        posts = self.workspace.records(
            "select id, created_at, text from posts where seq in (select seq from _post_areas join _posts using (seq)"
            " where area_id = ? and not is_repost order by created_at desc limit ?) order by created_at desc",
            *(area, count),
        )
        return [post | {"text": highlighted(post["text"], self.workspace.rows(MENTIONS, post["id"]))} for post in posts]

    def sources_of_score(self, area: str) -> dict[str, float]:
        sql = "select source, sum(contribution) from ranking_parts where area_id = ? group by source order by 2 desc"
        return dict(self.workspace.rows(sql, area))

    def incident_types(self) -> Rows:
        """The commonest first."""
        sql = "select dataset, type from daily_counts group by dataset, type order by type != 'total', sum(count) desc"
        return self.workspace.records(sql)

    def topics(self) -> Rows:
        """Each with its mean share, and the area where it is strongest among those with enough authors."""
        return self.workspace.records(
            "select topic, top_words, avg(value) as share, max(value), area_id"
            " from area_features f join topics t on (t.featurizer, t.topic) = (f.featurizer, f.feature)"
            " where f.featurizer = 'topics' and area_id in (select area_id from area_activity where authors >= ?)"
            " group by topic order by share desc",
            FEWEST_AUTHORS,
        )


def area_url(area: str) -> str:
    return f"/area?{urlencode({'id': area})}"


def view_url(view: str, /, **filters: str) -> str:
    return f"/{DATABASE}/{view}?{urlencode(filters)}".removesuffix("?")


def highlighted(text: str, mentions: Iterable[tuple[int, int, str]]) -> Markup:
    """The text, escaped, with each place name marked by its outcome."""
    pieces, done = [], 0
    for start, end, outcome in mentions:
        if start >= done:
            mark = Markup('<mark class="{0}" title="{1}">{2}</mark>')
            pieces += [text[done:start], mark.format(outcome, outcome.replace("_", " "), text[start:end])]
            done = end
    return Markup().join([*pieces, text[done:]])
