"""Turns answers to a survey's items, in numbers or words, into points on a scale."""

import math
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from townwatch.errors import TownwatchError
from townwatch.ingest.columns import plain
from townwatch.ingest.numbers import Numbers
from townwatch.ingest.sources import LINE
from townwatch.ingest.waves import Coding

POLES = [
    *(("agree", "disagree"), ("likely", "unlikely"), ("safe", "unsafe"), ("satisfied", "dissatisfied")),
    *(("good", "poor"), ("good", "bad"), ("well", "badly"), ("true", "untrue"), ("important", "unimportant")),
]
STRONG, PLAIN, MILD = 3, 2, 1
STRENGTHS = {
    **dict.fromkeys(("strongly", "very", "completely", "totally", "extremely", "definitely"), STRONG),
    **dict.fromkeys(("somewhat", "slightly", "fairly", "quite", "tend to", "a bit", "a little", "moderately"), MILD),
    "": PLAIN,
    "not": -PLAIN,
    "not very": -MILD,
    "not at all": -STRONG,
}
LEVELS = {"never": -STRONG, "rarely": -PLAIN, "seldom": -PLAIN, "sometimes": 0, "often": PLAIN, "always": STRONG}
LEVELS |= {"no": -STRONG, "yes": STRONG, "neutral": 0, "undecided": 0, "fair": 0}
NO_ANSWER = re.compile(
    r"(i )?(dont|do not) know.*|dk|refused?|prefer not to.*|not applicable|no answer|not sure|skipped"
)
NUMBERED = re.compile(r"(\d+)\s*[-–=.:)]?\s*[^\W\d].*|\((\d+)\).+|\D+\((\d+)\)")


@dataclass(frozen=True)
class Scale:
    """`answers` are the user's own words for its points, from lowest to highest."""

    low: float
    high: float
    answers: Sequence[str] = ()

    @classmethod
    def of(cls, span: str | None, answers: Sequence[str]) -> Scale:
        if len(answers) == 1:
            raise TownwatchError("--answers has only one answer.", "list them all, from lowest to highest: a,b,c")
        ends = re.fullmatch(r"\s*(-?\d+)\s*(?:-|\.\.|,|to)\s*(-?\d+)\s*", span or f"1-{len(answers) or 5}")
        if not ends or int(ends[1]) >= int(ends[2]):
            raise TownwatchError(f"--scale cannot be {span!r}.", "write it as 1-5 or 0-10")
        return cls(int(ends[1]), int(ends[2]), answers)

    def read(self, numbers: Numbers, items: Sequence[str]) -> tuple[pl.DataFrame, Coding]:
        """A column for each item, null where there is no answer; and what its numbers mean."""
        readings = [numbers.read(item) for item in items]
        texts = {text for values, words in readings for text in words[values.name]}
        # An answer such as "None" looks like a missing figure, unless the user has listed it.
        listed = set(map(plain, self.answers))
        texts |= {text for item in items for text in numbers.rows[item].drop_nulls().unique() if plain(text) in listed}
        points = self._points(texts)
        columns = []
        for values, words in readings:
            item = values.name
            for text, line in zip(words[item], words[LINE]):
                if text not in points:
                    raise TownwatchError(
                        f"{text[:60]!r} (line {line}, item {item}) is not an answer that townwatch knows.",
                        "list the answers from lowest to highest with --answers a,b,c, or leave it out with --missing",
                    )
            if not self.answers:
                _require_distinct(item, {text: points[text] for text in sorted(words[item].unique())})
            columns.append(values.fill_null(pl.Series(map(points.get, numbers.rows[item]), dtype=pl.Float64)))
            if not columns[-1].count():
                raise TownwatchError(f"no report answers the item {item}.", "leave it out of --items")
            if (beyond := numbers.rows.filter(~columns[-1].is_between(self.low, self.high))).height:
                text, line = beyond[item][0], beyond[LINE][0]
                raise TownwatchError(
                    f"{text} (line {line}, item {item}) is outside the scale of {self.low} to {self.high}.",
                    f"give the range, such as --scale 0-10, or for no answer, --missing {shlex.quote(text)}",
                )
        coding = {repr(_words(text)): f"{point:.3g}" for text, point in points.items() if point is not None}
        coding.pop(repr(""), None)
        return pl.DataFrame(columns), {"the scale": f"{self.low} to {self.high}"} | dict(sorted(coding.items()))

    def _points(self, texts: set[str]) -> dict[str, float | None]:
        """The point of each answer that is understood, or None for one that declines to answer."""
        own = {plain(answer): rank / (len(self.answers) - 1) for rank, answer in enumerate(self.answers)}
        words = {text: _words(text) for text in texts}
        levels = {text: known for text in texts if not own and (known := _level(words[text]))}
        offered = {(family, abs(level)) for family, level in levels.values()}
        points: dict[str, float | None] = {}
        for text in texts:
            if plain(text) in own:
                points[text] = self._at(own[plain(text)])
            elif NO_ANSWER.fullmatch(words[text]):
                points[text] = None
            elif numbered := NUMBERED.fullmatch(text):
                points[text] = float(next(filter(None, numbered.groups())))
            elif text in levels:
                family, level = levels[text]
                # "Agree" and "somewhat agree" are the same step of five, unless the survey offers both.
                of_seven = {(family, MILD), (family, PLAIN)} <= offered
                step = level / STRONG if of_seven or abs(level) in (0, STRONG) else math.copysign(0.5, level)
                points[text] = self._at((1 + step) / 2)
        return points

    def _at(self, share: float) -> float:
        return round(self.low + share * (self.high - self.low), 9)


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", re.sub("['’]", "", text.casefold())))


def _require_distinct(item: str, points: dict[str, float | None]) -> None:
    """An item that offers both "very safe" and "extremely safe" has other steps than the usual ones."""
    seen: dict[float, str] = {}
    for text, point in points.items():
        if point is not None and not NUMBERED.fullmatch(text) and (_level(_words(text)) or ("", 0))[1]:
            other = seen.setdefault(point, text)
            if sorted(_words(other).split()) != sorted(_words(text).split()):
                raise TownwatchError(
                    f"{other!r} and {text!r} (item {item}) would take the same step of the scale.",
                    "list the answers from lowest to highest with --answers a,b,c",
                )


def _level(words: str) -> tuple[str, int] | None:
    """The family of a usual English answer, such as "agree", and its level from -3 to 3."""
    for family, opposite in POLES:
        for pole, sign in ((family, 1), (opposite, -1)):
            if pole in words.split() and (strength := words.replace(pole, "").strip()) in STRENGTHS:
                return family, sign * STRENGTHS[strength]
    level = 0 if words.startswith("neither") else LEVELS.get(words)
    return None if level is None else ("", level)
