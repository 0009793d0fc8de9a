"""What is loaded, what is stale, and what to run next."""

from typing import TypedDict

from townwatch.workspace import Workspace

LOADED = {
    "areas": ("areas", "select count(*) from _areas"),
    "posts": ("posts", "select count(*) from _posts"),
    "places": ("places", "select count(*) from _places"),
    "survey": ("surveyed areas", "select count(distinct area_id) from survey"),
    "covariates": ("covariates", "select count(distinct name) from covariates"),
    "incidents": ("incidents", "select coalesce(sum(count), 0) from daily_counts where type = 'total'"),
    "series": ("series", "select count(distinct name) from series"),
}
GOALS = {
    "rank": ("areas", "survey"),
    "evaluate": ("areas", "survey"),
    "monitor": ("areas", "posts"),
    "trend": ("incidents",),
    "outlook": ("incidents",),
}
"""The steps that users come for, and the data that each needs."""


class Loaded(TypedDict):
    data: str
    count: int
    unit: str


class StepState(TypedDict):
    command: str
    finished_at: str
    stale: str | None
    """Why it must run again, or None if it is fresh."""


class Status(TypedDict):
    workspace: str
    timezone: str
    loaded: list[Loaded]
    steps: list[StepState]
    next: list[str]


def status(workspace: Workspace) -> Status:
    """Describe the workspace. It changes nothing."""
    loaded = [Loaded(data=data, count=workspace.value(sql), unit=unit) for data, (unit, sql) in LOADED.items()]
    sql = "select name, command, finished_at from _steps where command != '' order by rowid"
    steps = {
        name: StepState(command=command, finished_at=finished_at, stale=workspace.steps.why_stale(name))
        for name, command, finished_at in workspace.rows(sql)
    }
    return Status(
        workspace=str(workspace.path),
        timezone=workspace.timezone,
        loaded=loaded,
        steps=list(steps.values()),
        next=_next_commands({row["data"] for row in loaded if row["count"]}, steps),
    )


def _next_commands(have: set[str], steps: dict[str, StepState]) -> list[str]:
    possible = [goal for goal, needs in GOALS.items() if have.issuperset(needs)]
    stale = [steps[goal]["command"] for goal in possible if goal in steps and steps[goal]["stale"]]
    not_run = [f"tw {goal}" for goal in possible if goal not in steps]
    # Someone who came only to forecast needs no areas or survey.
    wanted = [] if "incidents" in have and "areas" not in have else ["areas", "posts", "survey"]
    missing = [
        f"tw ingest {data} FILE" + " --measure COLUMN" * (data == "survey") for data in wanted if data not in have
    ]
    return [*stale, *missing, *not_run][:3] or ["tw serve", "tw report report.html"]
