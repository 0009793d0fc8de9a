"""Cuts a JSON file into records without parsing it: one to a line, in arrays of any size, or one after another."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from townwatch.errors import TownwatchError
from townwatch.ingest.files import DEPTH_LIMIT, RECORD_LIMIT, File

ENOUGH_RECORDS = 5000
Texts = tuple[Sequence[int], list[bytes]]
"""The lines on which some records begin, and the records."""

SCRIPT = re.compile(r"\s*(?:window\.YTD\.[\w.]+|Grailbird\.data\.\w+)\s*=")
OPENING = re.compile(r'\s*(?:(?:#|//|```).*+\s+){0,5}(\[\s*[][{]|\{\s*["}])')
NEXT_VALUE = re.compile(r"[^\s,\ufeff]")
LENIENT = json.JSONDecoder(parse_constant=lambda _: None, strict=False)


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
    opening = OPENING.match(file.start)
    in_array = SCRIPT.match(file.start) or (opening and opening[1].startswith("["))
    # One page from an API can be longer than the start that we see.
    in_lines = _has_a_record_to_a_line(file) or "\n" not in file.start.lstrip()
    parts = _by_lines(file) if in_lines and not in_array else _by_braces(file)
    # Tweets are kilobytes each, and a piece of only a few would cost more to handle than to parse.
    for first in parts:
        piece = [first, *islice(parts, 0 if len(first[1]) > ENOUGH_RECORDS else 3)]
        yield [line for lines, _ in piece for line in lines], [text for _, texts in piece for text in texts]


def _by_lines(file: File) -> Iterator[Texts]:
    line = 1
    for block in file.blocks():
        texts = io.BytesIO(block).readlines() if b"\n" in block else block.splitlines()
        yield range(line, line + len(texts)), texts
        line += len(texts)


def _by_braces(file: File) -> Iterator[Texts]:
    """Every outermost object, whatever arrays it stands in."""
    rest, line = b"", 1
    for chunk in file.chunks():
        text, lines, texts, counted, done = rest + chunk, [], [], 0, 0
        places, depths = _nesting(text, b"{", b"}")
        outermost = places[np.diff(depths > 0, prepend=False)].tolist()
        for start, end in zip(outermost[::2], outermost[1::2]):
            line += text.count(b"\n", counted, start)
            lines.append(line)
            texts.append(text[start : end + 1])
            counted, done = start, end + 1
        rest, line = text[done:], line + text.count(b"\n", counted, done)
        if max(map(len, [rest, *texts])) > RECORD_LIMIT:
            raise file.too_long()
        yield lines, texts
    before, brace, cut_off = rest.partition(b"{")
    if brace or is_too_deep(before):
        yield [line + before.count(b"\n")], [brace + cut_off or before]


def _nesting(text: bytes, opening: bytes, closing: bytes) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """The place of each of these brackets outside strings, and the depth after it."""
    text = text.replace(b"\\\\", b"..").replace(b'\\"', b"..")
    places = np.flatnonzero(np.frombuffer(text.translate(_marking(opening + closing + b'"\n')), bool))
    marks = np.frombuffer(text, np.uint8)[places].tobytes()
    opens, closes, quotes, breaks = (
        np.frombuffer(marks.translate(_marking(kind)), bool) for kind in (opening, closing, b'"', b"\n")
    )
    # A line's end also ends a string, so that a lost quotation mark spoils one record and not the rest.
    passed = np.cumsum(quotes, dtype=np.int32)
    brackets = (opens | closes) & ((passed - np.maximum.accumulate(passed * breaks)) % 2 == 0)
    depths = np.cumsum(np.where(opens[brackets], np.int8(1), np.int8(-1)), dtype=np.int32)
    return places[brackets], depths - np.minimum.accumulate(depths.clip(max=0))


@cache
def _marking(wanted: bytes) -> bytes:
    return bytes(byte in wanted for byte in range(256))


def is_too_deep(text: bytes) -> bool:
    # Few records have that many brackets at all, and `replace` counts them several times as fast as `count`.
    if len(text) - len(text.replace(b"{", b"").replace(b"[", b"")) <= DEPTH_LIMIT:
        return False
    return bool(_nesting(text, b"{[", b"]}")[1].max(initial=0) > DEPTH_LIMIT)


def too_deep(file: str, line: int) -> TownwatchError:
    return TownwatchError(
        f"line {line} of {file} has JSON nested deeper than the limit of {DEPTH_LIMIT}.", "remove that record"
    )


def parse(text: bytes) -> Any:
    """The value, or a list of the values in a text that is not strict JSON, or a ValueError."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return _parse_leniently(text.decode())


def _parse_leniently(line: str) -> list[Any]:
    """Real files hold NaN, raw tabs, and emoji cut in half, all of which strict JSON forbids."""
    values, end = [], 0
    while start := NEXT_VALUE.search(line, end):
        value, end = LENIENT.raw_decode(line, start.start())
        values.append(value)
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(values, ensure_ascii=False)))
