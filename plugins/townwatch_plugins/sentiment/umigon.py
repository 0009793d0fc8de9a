"""Umigon's lexicons: Levallois, Umigon: Sentiment Analysis for Tweets Based on Terms Lists and Heuristics."""

import ast
import logging
import re
from pathlib import Path

from townwatch.errors import listed
from townwatch.lexicons import Content, Lexicon
from townwatch_plugins.sentiment.engine import NEARBY, Condition, LexiconTool, Rule, lexicon_content, phrase
from townwatch_plugins.sentiment.files import Folder

log = logging.getLogger(__name__)

POSITIVE, NEGATIVE, HASHTAGS, DELIGHT = 1, 2, 13, 17
VALUES = {11: 1, 17: 1, 12: -1}
"""By outcome code. The other codes are not about sentiment."""
LISTS = {
    "ANegation": [10],
    "AnOpinion": [POSITIVE, NEGATIVE, DELIGHT],
    "APositiveOpinion": [POSITIVE, DELIGHT],
    "Positive": [POSITIVE, DELIGHT],
    "ANegativeOpinion": [NEGATIVE],
    "StrongWord": [3],
    "SubjectiveTerm": [6],
    "TimeIndication": [12],
    "PositivePriorAssociation": [18],
    "NegativePriorAssociation": [19],
    "although": [16],
    "but": [20],
}
"""The numbers of the files that conditions consult."""
FORMS = {
    "isAllCaps": "capitals",
    "isFirstLetterCapitalized": "capitalised",
    "isHashtag": "hashtag",
    "isHashtagStart": "hashtag",
    "isFirstTermOfText": "first",
    "isStartOfSegment": "first",
    "isQuestionMarkAtEndOfText": "question",
}
LETTERS = "ABCDEFGH"
BRANCH = re.compile(r"(?:if\s*(\(.*?\))\s*)?\{\s*(\d+)\s*\}")


def read(path: Path) -> Content:
    folder, entries, unread = Folder(path, "utf-8"), {}, []
    lists = {name: [term for n in numbers for term in folder.terms(f"{n}_*")] for name, numbers in LISTS.items()}
    for number in (HASHTAGS, DELIGHT, POSITIVE, NEGATIVE):
        for term, conditions, outcome in folder.rows(f"{number}_*.txt", required=number in (POSITIVE, NEGATIVE)):
            try:
                entries[phrase(term) + "*" * (conditions == "isHashtagStart")] = _rule(conditions, outcome, lists)
            except ValueError, LookupError, SyntaxError:
                unread.append(term)
    if unread:
        log.warning("Left out the terms whose rules townwatch cannot follow: %s.", listed(unread))
    return lexicon_content(entries, lists, unless=[("although", -NEARBY), ("but", NEARBY)])


def _rule(written: str, outcome: str, lists: dict[str, list[str]]) -> Rule:
    texts = [text.strip() for text in written.split("+++") if text.strip() not in ("", "null")]
    branches, letters = _branches(outcome), [LETTERS[bit] for bit in range(len(texts))]
    outcomes: list[float] = []
    for case in range(2 ** len(texts)):
        truth = {letter: bool(case >> bit & 1) != texts[bit].startswith("!") for bit, letter in enumerate(letters)}
        code = next((code for test, code in branches if _holds(test, truth)), 0)
        outcomes.append(VALUES.get(code, 0))
    return Rule([_condition(text.removeprefix("!"), lists) for text in texts], outcomes)


def _condition(text: str, lists: dict[str, list[str]]) -> Condition:
    """A condition that spells out its own words adds them to `lists`."""
    name, _, words = (part.strip() for part in text.partition("///"))
    if not (found := re.fullmatch(r"is(Immediately)?(Preceded|Followed)By(\w+)", name)):
        return FORMS[name], 0
    adjacent, side, what = found.groups()
    if what == "SpecificTerm":
        what, lists[words] = words, words.split("|")
    if what not in lists:
        raise LookupError(what)
    return what, (1 if adjacent else NEARBY) * (1 if side == "Followed" else -1)


def _branches(outcome: str) -> list[tuple[ast.expr, int]]:
    """The tests and codes of `12`, `11:12` or `if (A && B) {11} else {10}`. A bare code needs every condition."""
    if plain := re.fullmatch(r"(\d+)(?::(\d+))?", outcome):
        outcome = f"if (A) {{{plain[1]}}} else {{{plain[2]}}}" if plain[2] else f"if (ALL) {{{plain[1]}}}"
    if not (branches := BRANCH.findall(outcome)):
        raise ValueError(outcome)
    tests = (re.sub(r"(\w)\s*==\s*'false'", r"(not \1)", test or "ELSE") for test, _ in branches)
    trees = (ast.parse(test.replace("&&", " and ").replace("||", " or "), mode="eval").body for test in tests)
    return [(tree, int(code)) for tree, (_, code) in zip(trees, branches)]


def _holds(test: ast.expr, truth: dict[str, bool]) -> bool:
    match test:
        case ast.Name(name):
            return (truth | {"ALL": all(truth.values()), "ELSE": True})[name]
        case ast.UnaryOp(ast.Not(), operand):
            return not _holds(operand, truth)
        case ast.BoolOp(operator, parts):
            return (all if isinstance(operator, ast.And) else any)(_holds(part, truth) for part in parts)
    raise ValueError(test)


LEXICON = Lexicon(
    read,
    layout="the folder of numbered English lists, which holds '1_positive tone.txt'",
    source="https://github.com/seinecle/umigon-static-files (the folder umigon/lexicons/en)",
    terms="CC BY 4.0, by Clément Levallois",
)
TOOL = LexiconTool("umigon")
