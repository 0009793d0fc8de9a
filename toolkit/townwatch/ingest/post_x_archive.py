"""An X account archive names its owner not in the tweets, but in two small files beside them."""

from contextlib import suppress
from pathlib import Path

import xxhash

from townwatch.ingest.files import File, open_files
from townwatch.ingest.post_format import Record
from townwatch.ingest.post_json import parse

COMPANIONS = ("account.js", "profile.js")


class Owners:
    """A zip file's members come sorted by name, so these files pass by before the tweets do."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, Record] = {}

    def context(self, file: File) -> Record:
        """What to add to each record of the file: "archive", holding "account" and "profile" where they are known."""
        folder = Path(file.name).parent
        owner = self._by_folder.setdefault(folder, {})
        if Path(file.name).name in COMPANIONS:
            owner |= _content(file)
        for beside in open_files([folder / name for name in COMPANIONS if (folder / name).is_file()], file.encoding):
            owner |= _content(beside)
        # With no account.js, its start at least tells one archive from another.
        return {"archive": {"mark": xxhash.xxh3_64_hexdigest("".join(file.start.split()).encode()[:4096]), **owner}}


def _content(file: File) -> Record:
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        return dict(parse(file.start.partition("=")[2].encode())[0])
    return {}
