"""What the pages show, read from the workspace when a template first asks for it."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Any

from townwatch.reporting import maps
from townwatch.reporting.charts import Chart, Line
from townwatch.reporting.wording import setting, signal_name, words

if TYPE_CHECKING:
    from townwatch.workspace import Workspace

Rows = list[dict[str, Any]]
CURVE_TITLES = {
    "kendall_tau": "Kendall's τ",
    "tau_x": "τx by its formula",
    "tau_x_published": "τx as published",
}


class Results:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    def view(self, name: str, **equal: object) -> Rows:
        """The rows of a public view whose columns equal these values."""
        where = " and ".join(["true", *(f"{column} is ?" for column in equal)])
        return self.workspace.records(f"select * from {name} where {where}", *equal.values())

    def summary(self, step: str) -> dict[str, Any]:
        return self.workspace.steps.summary(step) or {}

    @cached_property
    def notice(self) -> str | None:
        """Shown on every page, as the demo's "this is synthetic" is."""
        return self.workspace.fact("notice")

    @cached_property
    def names(self) -> dict[str, str]:
        return dict(self.workspace.rows("select id, name from areas"))

    @cached_property
    def ranking(self) -> Rows:
        return self.view("ranking")

    @cached_property
    def surveyed(self) -> list[str]:
        return [row["area_id"] for row in self.ranking if row["surveyed"]]

    @cached_property
    def dotted(self) -> tuple[str, list[str]]:
        """The map marks the surveyed areas, or the others if nearly all were surveyed."""
        others = [row["area_id"] for row in self.ranking if not row["surveyed"]]
        return ("not surveyed", others) if len(others) < len(self.ranking) / 5 else ("surveyed", self.surveyed)

    @cached_property
    def cautions(self) -> list[str]:
        """What the ranking and its evaluation warn of."""
        warnings = [verdict["warning"] for verdict in self.view("evaluation_verdict")]
        return [*self.summary("rank").get("notes", []), *filter(None, warnings)]

    @cached_property
    def forecast_series(self) -> dict[str, str] | None:
        """The dataset and type that the forecasts are chiefly about."""
        sql = "select dataset, type from forecasts order by command != 'trend', type != 'total' limit 1"
        return next(iter(self.workspace.records(sql)), None)

    @cached_property
    def layers(self) -> dict[str, maps.Layer]:
        return maps.layers(self.ranking, self.view("above_expected"))

    @cached_property
    def atlas(self) -> maps.Atlas:
        return maps.draw_atlas(self.workspace)

    @cached_property
    def alerts(self) -> Rows:
        """The latest first, and within a period the surest."""
        return self.workspace.records(
            "select alerts.*, name from alerts join areas on id = area_id order by period desc, q_value, id, signal"
        )

    def most_biased(self, count: int) -> Rows:
        """The bands of the variables along which the ranker errs most."""
        bands = self.view("evaluation_bands", method=self.summary("rank").get("ranker", "gp"))
        worst_first = sorted(bands, key=lambda band: -abs(band["rank_bias"]))
        variables = list(dict.fromkeys(band["variable"] for band in worst_first))[:count]
        return [band for band in bands if band["variable"] in variables]

    def tie_curves(self) -> dict[str, Chart]:
        rankers = sorted(row["method"] for row in self.view("evaluation", kind="ranker"))
        charts = {}
        for metric, title in CURVE_TITLES.items():
            rows = self.view("evaluation_curves", metric=metric)
            values = {(row["method"], row["tie"]): row["value"] for row in rows}
            chance = dict(sorted((row["tie"], row["random_level"]) for row in rows))
            lines = [
                Line(name, [values.get((name, tie)) for tie in chance], f"series-{number}")
                for number, name in enumerate(rankers)
            ]
            lines.append(Line("a random order", list(chance.values()), "reference"))
            charts[title] = Chart([f"{tie:g}" for tie in chance], lines, from_zero=True)
        return charts

    def history(self, area: str) -> dict[str, Chart]:
        """A chart for each signal. The view leaves out periods with too few authors, and they show as gaps."""
        by_signal: dict[str, dict[str, Any]] = {}
        for row in self.view("signals", area_id=area):
            by_signal.setdefault(row["signal"], {})[row["period"]] = row
        charts = {}
        for signal, found in sorted(by_signal.items()):
            if len(found) < 2:
                continue  # one point draws no line
            shown = _periods(min(found), max(found))
            rows = [found.get(period, {}) for period in shown]
            lines = [
                Line("this area", [row.get("value") for row in rows]),
                Line("the city", [row.get("city") for row in rows], "reference"),
            ]
            alerts = {position: row["value"] for position, row in enumerate(rows) if row.get("is_alert")}
            charts[signal_name(signal)] = Chart(shown, lines, marks=alerts)
        return charts

    @cached_property
    def coverage(self) -> dict[str, Any]:
        """How much data there is of each kind."""
        records = self.workspace.records
        (posts,) = records(
            "select count(*) as posts, date(min(created_at), 'unixepoch') as first_day,"
            " date(max(created_at), 'unixepoch') as last_day from _posts"
        )
        (located,) = records(
            "select count(distinct seq) as located, count(distinct area_id) as areas_with_posts from _post_areas"
        )
        return {
            **posts,
            **located,
            "surveys": records(
                "select measure, wave, count(*) as areas, sum(reports) as reports from survey group by measure, wave"
            ),
            "covariates": [name for (name,) in self.workspace.rows("select distinct name from covariates order by 1")],
            "feeds": records(
                "select dataset, sum(count) as incidents, min(day) as first_day, max(day) as last_day"
                " from daily_counts where type = 'total' group by dataset"
            ),
        }

    def settings(self) -> dict[str, str]:
        """Each step's settings in words, without those that were left unset."""
        described = {}
        for step in self.view("steps"):
            chosen = {name: value for name, value in json.loads(step["settings"]).items() if value not in (None, [])}
            described[step["name"]] = "; ".join(f"{words(name)}: {setting(value)}" for name, value in chosen.items())
        return described


def _periods(first: str, last: str) -> list[str]:
    """Every year, quarter or month from one to the other."""
    parts = ["-Q1", "-Q2", "-Q3", "-Q4"] if "Q" in first else [f"-{month:02}" for month in range(1, 13)]
    years = range(int(first[:4]), int(last[:4]) + 1)
    periods = (f"{year}{part}" for year in years for part in (parts if "-" in first else [""]))
    return [period for period in periods if first <= period <= last]
