"""Cuts a JSON file into records without parsing it: one to a line, in arrays of any size, or one after another."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import orjson

from townwatch.errors import TownwatchError
from townwatch.ingest.files import RECORD_LIMIT, File

DEPTH_LIMIT = 200
Texts = tuple[Sequence[int], list[bytes]]
"""The lines on which some records begin, and the records."""

SCRIPT = re.compile(r"\s*(?:window\.YTD\.[\w.]+|Grailbird\.data\.\w+)\s*=")
OPENING = re.compile(r'\s*(?:\[\s*[][{]|\{\s*["}])')
# A line's end also ends a string, so that a lost quotation mark spoils one record and not the rest.
NEXT_BRACKET = re.compile(rb'(?:[^][{}"]++|"(?:[^"\\\n]++|\\.)*+["\n])*+([][{}])', re.DOTALL)


def is_json(file: File) -> bool:
    return bool(SCRIPT.match(file.start) or OPENING.match(file.start)) or _has_a_record_to_a_line(file)


def _has_a_record_to_a_line(file: File) -> bool:
    """The first line may be broken, as in a stream that was joined midway."""
    for line in file.start.lstrip().split("\n", 5)[:5]:
        with suppress(ValueError, RecursionError):
            if line.startswith('{"') and json.loads(line):
                return True
    return False


def record_texts(file: File) -> Iterator[Texts]:
    """A few megabytes of records at a time."""
    start = file.start.lstrip()
    first_line = start.partition("\n")[0].rstrip()
    in_array = SCRIPT.match(start) or start.startswith("[")
    # A page from an API can be longer than the start that we see, and so can a whole file with no line breaks.
    blocks = _by_lines if not in_array and (_has_a_record_to_a_line(file) or first_line == start) else _by_brackets
    return blocks(file)


def _by_lines(file: File) -> Iterator[Texts]:
    line = 1
    for block in file.blocks():
        texts = block.removesuffix(b"\n").split(b"\n") if b"\n" in block else block.splitlines()
        yield range(line, line + len(texts)), texts
        line += len(texts)


def _by_brackets(file: File) -> Iterator[Texts]:
    """Every outermost object, whatever arrays it stands in."""
    rest, line, arrays = b"", 1, 0
    for chunk in file.chunks():
        text, lines, texts = rest + chunk, [], []
        depth = counted = start = done = 0
        for bracket, end in _brackets(text):
            if not depth and bracket != b"{":
                arrays, done = max(0, arrays + (bracket == b"[") - (bracket == b"]")), end
            elif bracket in b"{[":
                depth, start = depth + 1, start if depth else end - 1
            elif not (depth := depth - 1):
                line += text.count(b"\n", counted, start)
                lines.append(line)
                texts.append(text[start:end])
                counted, done = start, end
            if depth + arrays > DEPTH_LIMIT:
                raise too_deep(file.name, line + text.count(b"\n", counted, end))
        rest, line = text[done:], line + text.count(b"\n", counted, done)
        if max(map(len, [rest, *texts])) > RECORD_LIMIT:
            raise file.too_long()
        yield lines, texts
    if cut_off := rest.lstrip(b", ;\t\r\n"):
        yield [line + rest.count(b"\n", 0, -len(cut_off))], [cut_off]


def _brackets(text: bytes) -> Iterator[tuple[bytes, int]]:
    """Those outside strings, each with the position after it."""
    end = 0
    while found := NEXT_BRACKET.match(text, end):
        yield found[1], (end := found.end())


def is_too_deep(text: bytes) -> bool:
    if len(text) <= DEPTH_LIMIT or text.count(b"{") + text.count(b"[") <= DEPTH_LIMIT:
        return False
    depth = 0
    return any((depth := depth + (1 if bracket in b"{[" else -1)) > DEPTH_LIMIT for bracket, _ in _brackets(text))


def too_deep(file: str, line: int) -> TownwatchError:
    return TownwatchError(
        f"line {line} of {file} has JSON nested deeper than the limit of {DEPTH_LIMIT}.", "remove that record"
    )


def parse(text: bytes) -> Any:
    """The value, or a ValueError."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        # Real files hold NaN, raw tabs, and emoji cut in half, all of which strict JSON forbids.
        value = json.loads(text.decode().strip("\ufeff,\r\t "), parse_constant=lambda _: None, strict=False)
        return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))
