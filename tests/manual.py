"""Reads the code out of the manual."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"^```({languages})\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def write_plugin(code):
    """A block that starts with a comment naming a file in plugins/ is saved there."""
    if named := re.match(r"# (plugins/\w+\.py)", code):
        Path("plugins").mkdir(exist_ok=True)
        Path(named[1]).write_text(code, "utf-8")
    return named
