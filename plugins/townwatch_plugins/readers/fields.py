"""Small conversions that several formats share."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any


def dig(value: Any, *keys: str) -> Any:
    """What lies under these keys, or None if any is missing or null."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def as_id(value: object) -> str | None:
    return None if value is None else str(value).removesuffix(".0")


def unescaped(text: str) -> str:
    """Undo the only three escapes that Twitter and Reddit make. html.unescape would also change "&copy=1" in a link."""
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&") if "&" in text else text


def iso_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def lat_lon(position: Sequence[Any] | None) -> tuple[float | None, float | None]:
    """From GeoJSON's order, which is longitude first."""
    return (float(position[1]), float(position[0])) if position else (None, None)
