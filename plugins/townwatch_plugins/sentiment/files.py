"""Reads the text files that lexicons come in."""

from fnmatch import fnmatch
from pathlib import Path, PurePath

from townwatch.ingest.files import File, open_file, open_files
from townwatch.lexicons import WrongLayout

Rows = list[list[str]]
COLUMNS = 3


class Folder:
    """The text files in a folder or zip archive, at any depth."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path = path
        self._files = {
            file.name: _rows(file) for file in open_files([path], encoding) if fnmatch(file.name.lower(), "*.txt")
        }

    def rows(self, *patterns: str, required: bool = False) -> Rows:
        """The rows of the file whose name fits a pattern, in any letter case."""
        found = [name for name in self._files if any(fnmatch(PurePath(name).name.lower(), p.lower()) for p in patterns)]
        if len(found) > 1:
            raise WrongLayout(f"{self.path} holds more than one lexicon: {found[0]} and {found[1]}.")
        if required and not found:
            raise WrongLayout(f"{self.path} holds no file named {patterns[0]}.")
        return self._files[found[0]] if found else []

    def terms(self, *patterns: str, required: bool = False) -> list[str]:
        return [row[0] for row in self.rows(*patterns, required=required)]


def read_terms(path: Path) -> list[str]:
    with open_file(path) as file:
        return [row[0] for row in _rows(file)]


def _rows(file: File) -> Rows:
    """The first few tab-separated cells of each line that has a term. Absent cells are empty."""
    try:
        lines = b"".join(file.blocks()).decode().splitlines()
    except UnicodeError:
        raise WrongLayout(f"{file.name} is not UTF-8 text.") from None
    rows = ([cell.strip() for cell in (line + "\t" * COLUMNS).split("\t")[:COLUMNS]] for line in lines)
    return [row for row in rows if row[0]]
