"""The findings in plain words."""

from statistics import median
from typing import TYPE_CHECKING, Any

from townwatch.errors import counted, listed
from townwatch.options import names_in
from townwatch.reporting.wording import day, joined, number, pairs_in_order, percent, words

if TYPE_CHECKING:
    from townwatch.reporting.results import Results

NAMED = 3
SHARED_SETTINGS = ("measure", "features", "without", "since", "until")
"""An evaluation speaks for a ranking only if they agree on these."""


def findings(results: Results) -> dict[str, str]:
    """Each question that the workspace can answer, with its answer."""
    answers = {
        "How do the areas rank?": _ranking(results),
        "How sure is that?": _certainty(results),
        "Did the posts help?": _posts(results),
        "Which areas stand out?": _surprises(results),
        "What has changed?": _changes(results),
        "What lies ahead?": _outlook(results),
        "Where should the next survey go?": _plan(results),
    }
    return {question: " ".join(sentences) for question, sentences in answers.items() if sentences}


def _ranking(results: Results) -> list[str]:
    if not (names := [row["name"] for row in results.ranking]):
        return []
    named, measure = min(NAMED, (len(names) + 1) // 2), words(results.summary("rank")["measure"])
    return [
        f"On {measure}, {joined(names[:named])} rank highest, and {joined(names[::-1][:named])} lowest.",
        f"The survey covers {len(results.surveyed):,} of the {len(names):,} areas"
        + (", and the rest are estimated." if len(results.surveyed) < len(names) else "."),
    ]


def _certainty(results: Results) -> list[str]:
    sentences, ranked = [], results.summary("rank")
    tested = results.view("evaluation", method=ranked.get("ranker"), measure=ranked.get("measure"))
    if tested and _choices(results, "rank") == _choices(results, "evaluate"):
        sentences.append(
            "Given two surveyed areas that were hidden from it, the method put them in the survey's order about"
            f" {pairs_in_order(tested[0]['kendall_tau'])} of the time. A coin would manage 50%."
        )
    if spans := [row["rank_high"] - row["rank_low"] + 1 for row in results.ranking if row["rank_low"] is not None]:
        sentences.append(
            f"A typical area's likely rank spans {counted(round(median(spans)), 'place')},"
            " so small gaps in rank mean little."
        )
    return sentences


def _choices(results: Results, step: str) -> list[Any]:
    settings = results.workspace.steps.last_settings(step)
    return [sorted(names_in(settings.get(name))) for name in SHARED_SETTINGS if name != "measure"]


def _posts(results: Results) -> list[str]:
    sentences = ["For the ranking, that has not been tested."] if results.ranking else []
    for verdict in results.view("evaluation_verdict"):
        sentences = [verdict["sentence"]]
        if verdict["gain"] is not None:
            right = {row["method"]: pairs_in_order(row["kendall_tau"]) for row in results.view("evaluation")}
            sentences = [
                f"{verdict['sentence'].partition(':')[0]}: the order of two areas was right {right['gp']} of the time"
                f" with them, and {right['gp_without_posts']} without."
            ]
        if verdict["measure"] != results.summary("rank").get("measure"):
            sentences.insert(0, f"This was tested on {words(verdict['measure'])}.")
    if (scores := results.view("trend_scores")) and not results.summary("trend")["with_posts"]:
        sentences.append("The forecasts used no posts.")
    elif scores:
        helped, tests = sum(row["posts_help"] for row in scores), counted(len(scores), "test")
        sentences.append(f"In forecasts, posts beat history and the calendar in {helped or 'none'} of {tests}.")
    return sentences


def _surprises(results: Results) -> list[str]:
    rows = sorted(results.view("above_expected"), key=lambda row: -abs(row["difference"]))
    sentences = []
    for side in ("above", "below"):
        if names := [row["name"] for row in rows if row["verdict"] == side]:
            verb = "scores" if len(names) == 1 else "score"
            sentences.append(f"{listed(names, NAMED)} {verb} clearly {side} what the census would suggest.")
    return sentences


def _plan(results: Results) -> list[str]:
    names = [row["name"] for row in results.view("survey_plan")]
    return [f"Surveying {listed(names, 5)} would do most to firm up the ranking."] if names else []


def _changes(results: Results) -> list[str]:
    if not (run := results.summary("monitor")):
        return []
    if not run["tests"]:
        sentences = ["There is too little history to tell."]
    elif not results.alerts:
        sentences = ["No area changed by more than chance, or the city as a whole, would explain."]
    else:
        areas, latest = {alert["area_id"] for alert in results.alerts}, results.alerts[0]["period"]
        names = dict.fromkeys(alert["name"] for alert in results.alerts if alert["period"] == latest)
        sentences = [
            f"{counted(len(areas), 'area')} changed by more than chance, or the city as a whole, would explain.",
            f"The latest, in {latest}: {listed(names, NAMED)}.",
        ]
    return sentences + (run["waves"]["findings"][:1] if run["waves"] else [])


def _outlook(results: Results) -> list[str]:
    if weeks := results.view("outlook", type="total", area_id=None, replay=0):
        row = min(weeks, key=lambda week: week["lag"])
        when = " to ".join(dict.fromkeys((day(row["first_day"]), day(row["day"]))))
        expected, low, high = (number(round(row[name])) for name in ("expected", "low", "high"))
        return [
            f"For {when}, expect {expected} incidents (likely {low} to {high}).",
            f"That is {'about' if row['verdict'] == 'normal' else row['verdict']} normal for the time of year.",
        ]
    if not results.forecast_series:
        return []
    return [
        f"The chance of more incidents ({row['type']}) for {day(row['day'])} than for {day(row['made_on'])}"
        f" is {percent(row['probability_up'])}."
        for row in results.view("forecasts", **results.forecast_series, command="trend")[:1]
    ]
