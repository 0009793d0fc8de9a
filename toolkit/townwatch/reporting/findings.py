"""The findings in plain words."""

from collections import Counter
from statistics import median
from typing import TYPE_CHECKING

from townwatch.cli.output import counted
from townwatch.errors import listed
from townwatch.reporting.wording import joined, number, percent, words

if TYPE_CHECKING:
    from townwatch.reporting.results import Results

NAMED = 3


def findings(results: "Results") -> dict[str, str]:
    """Each question that the workspace can answer, with its answer."""
    answers = {
        "How do the areas rank?": _ranking(results),
        "How sure is that?": _certainty(results),
        "Did the posts help?": _posts(results),
        "Where is the census not the whole story?": _surprises(results),
        "What has changed?": _alerts(results),
        "What lies ahead?": _outlook(results),
    }
    return {question: " ".join(sentences) for question, sentences in answers.items() if sentences}


def _ranking(results: "Results") -> list[str]:
    if not (names := [row["name"] for row in results.ranking]):
        return []
    named, measure = min(NAMED, len(names) // 2), words(results.summary("rank")["measure"])
    return [
        f"On {measure}, {joined(names[:named])} rank highest, and {joined(names[::-1][:named])} lowest.",
        f"The survey covers {len(results.surveyed):,} of the {len(names):,} areas."
        + (" The rest are estimates." if len(results.surveyed) < len(names) else ""),
    ]


def _certainty(results: "Results") -> list[str]:
    sentences, ranked = [], results.summary("rank")
    for row in results.view("evaluation", method=ranked.get("ranker"), measure=ranked.get("measure")):
        if row["kendall_tau"] is not None:
            sentences.append(
                f"Given two surveyed areas that were hidden from it, the method put them in the survey's order about"
                f" {percent((1 + row['kendall_tau']) / 2)} of the time. A coin would manage 50%."
            )
    if spans := [row["rank_high"] - row["rank_low"] + 1 for row in results.ranking if row["rank_low"] is not None]:
        sentences.append(
            f"A typical area's likely rank spans {counted(round(median(spans)), 'place')},"
            " so small gaps in rank mean little."
        )
    return sentences


def _posts(results: "Results") -> list[str]:
    sentences = [row["sentence"] for row in results.view("evaluation_verdict")]
    if results.ranking and not sentences:
        sentences.append("For the ranking, that has not been tested.")
    if scores := results.view("trend_scores"):
        helped = sum(row["posts_help"] for row in scores)
        sentences.append(
            f"For forecasts, posts beat history and the calendar in {helped or 'none'} of {counted(len(scores), 'test')}."
        )
    return sentences


def _surprises(results: "Results") -> list[str]:
    rows = sorted(results.view("above_expected"), key=lambda row: -abs(row["difference"]))
    sentences = []
    for side in ("above", "below"):
        if names := [row["name"] for row in rows if row["verdict"] == side]:
            verb = "scores" if len(names) == 1 else "score"
            sentences.append(f"{listed(names, NAMED)} {verb} clearly {side} areas with such census figures.")
    return sentences


def _alerts(results: "Results") -> list[str]:
    if not results.summary("monitor"):
        return []
    if not results.alerts:
        return ["No area moved away from its own past and the city's course by more than chance would explain."]
    latest = results.alerts[0]["period"]
    areas = Counter(alert["area_id"] for alert in results.alerts if alert["period"] == latest)
    in_all = len({alert["area_id"] for alert in results.alerts})
    return [
        f"{counted(in_all, 'area')} moved away from {'its' if in_all == 1 else 'their'} own past and the city's course.",
        f"The latest alerts are for {latest}, in {listed((results.names[area] for area, _ in areas.most_common()), NAMED)}.",
    ]


def _outlook(results: "Results") -> list[str]:
    sentences = []
    for row in results.view("outlook", type="total", area_id=None)[:1]:
        verdict = "about" if row["verdict"] == "normal" else row["verdict"]
        sentences.append(
            f"From {row['first_day']} to {row['day']}, expect {number(round(row['expected']))} incidents"
            f" (likely {number(round(row['low']))} to {number(round(row['high']))})."
            f" That is {verdict} normal for the time of year."
        )
    for row in results.view("forecasts", type="total", command="trend")[:1]:
        sentences.append(
            f"The chance of more incidents on {row['day']} than on {row['made_on']} is {percent(row['probability_up'])}."
        )
    return sentences
