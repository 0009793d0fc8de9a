"""Opens files, folders, archives and standard input, as streams of bytes."""

import bz2
import codecs
import io
import lzma
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import IO, Any

import xxhash
from isal import igzip, isal_zlib

from townwatch.errors import TownwatchError

RECORD_LIMIT = 16 << 20
DEPTH_LIMIT = 200  # of nested JSON
CHUNK = 4 << 20
HEAD = 1 << 17
DEEPEST_PACKING = 4
ZIP = b"PK\x03\x04"
DAMAGE: Any = (
    OSError,
    RuntimeError,
    EOFError,
    zlib.error,
    isal_zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
)


class File:
    """An unpacked file, to be read once. `head` is its first bytes, by which to tell its format."""

    def __init__(self, name: str, stream: IO[bytes], encoding: str = "utf-8") -> None:
        self.name, self.stream, self.encoding = name, stream, encoding
        self._hash = xxhash.xxh3_128()
        self.head = self._next(HEAD)

    @property
    def start(self) -> str:
        """`head` as text."""
        return self.head.decode(self.encoding, "replace").removeprefix("\ufeff")

    @property
    def digest(self) -> str:
        """Of the bytes read so far."""
        return self._hash.hexdigest()

    def raw(self) -> Iterator[bytes]:
        """The bytes as they are, a few megabytes at a time."""
        yield self.head
        while chunk := self._next(CHUNK):
            yield chunk

    def chunks(self) -> Iterator[bytes]:
        """The text as UTF-8 with no byte-order mark, cut anywhere."""
        chunks = self.raw()
        if self.encoding != "utf-8":
            chunks = map(str.encode, codecs.iterdecode(chunks, self.encoding))
        try:
            yield next(chunks, b"").removeprefix(codecs.BOM_UTF8)
            yield from chunks
        except UnicodeError:
            raise self.wrong_encoding() from None

    def blocks(self) -> Iterator[bytes]:
        """As `chunks`, in whole lines. Only the last block may lack a line ending."""
        rest = b""
        for chunk in self.chunks():
            end = chunk.rfind(b"\n") + 1 or chunk.rfind(b"\r", 0, -1) + 1
            if len(rest) + (chunk.find(chunk[end - 1 : end]) if end else len(chunk)) > RECORD_LIMIT:
                raise self.too_long()
            if end:
                yield b"".join((rest, memoryview(chunk)[:end]))
                rest = b""
            rest += chunk[end:]
        if rest:
            yield rest

    @contextmanager
    def on_disk(self, suffix: str = "") -> Iterator[Path]:
        """A temporary copy, for libraries that cannot read a stream."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"unpacked{suffix}")
            with path.open("wb") as copy:
                copy.writelines(self.raw())
            yield path

    def too_long(self) -> TownwatchError:
        return TownwatchError(
            f"{self.name} has a record longer than the limit of 16 MB.",
            "check that this is the right file, that its lines end, and that its quotes close",
        )

    def wrong_encoding(self, line: int | None = None) -> TownwatchError:
        return TownwatchError(
            f"{f'line {line} of ' if line else ''}{self.name} is not {self.encoding.upper()} text.",
            "name its encoding, such as --encoding cp1252 (Excel's CSV on Windows) or --encoding utf-16",
        )

    def _next(self, size: int) -> bytes:
        with _unpacking(self.name):
            chunk = self.stream.read(size)
        self._hash.update(chunk)
        return chunk


def open_files(paths: Iterable[str | Path], encoding: str = "utf-8") -> Iterator[File]:
    """Each file in turn, also those within folders and zip archives. "-" is standard input."""
    try:
        b"\0\0\0\0".decode(encoding)
    except LookupError:
        raise TownwatchError(f"there is no encoding named {encoding!r}.", "try --encoding cp1252 or utf-16") from None
    encoding = codecs.lookup(encoding).name
    for path in map(Path, paths):
        if str(path) == "-":
            yield from _unpacked(File("standard input", sys.stdin.buffer, encoding))
        elif not path.exists():
            raise TownwatchError(f"there is no file {path}.", "check the name, and the folder that you are in")
        else:
            for each in files_in(path) if path.is_dir() else [path]:
                with each.open("rb") as stream:
                    yield from _unpacked(File(str(each), stream, encoding))


@contextmanager
def open_file(path: str | Path, encoding: str = "utf-8") -> Iterator[File]:
    """The one file at `path`, which may be packed."""
    files = open_files([path], encoding)
    file = next(files, None)
    if file is None:
        raise TownwatchError(f"{path} holds no files.", "name the file to read")
    yield file
    if next(files, None):
        raise TownwatchError(f"{path} holds more than one file.", "unpack it, and name the file to read")


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file() and not _hidden(path.relative_to(folder)))


def _hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def _unpacked(file: File, depth: int = 0) -> Iterator[File]:
    if depth > DEEPEST_PACKING:
        raise TownwatchError(f"{file.name} is packed too many times over.", "unpack it first")
    if file.head.startswith(ZIP):
        yield from _members(file, depth)
    elif stream := _decompressed(file):
        with stream:
            yield from _unpacked(File(file.name, stream, file.encoding), depth + 1)
    else:
        yield file


def _decompressed(file: File) -> Any:
    stream = io.BufferedReader(Chunks(file.raw()), CHUNK)
    if file.head.startswith(b"\x1f\x8b"):
        return igzip.open(stream)
    if file.head.startswith(b"BZh") and file.head[4:10] == b"1AY&SY":
        return bz2.open(stream)
    if file.head.startswith(b"\xfd7zXZ"):
        return lzma.open(stream)
    if file.head.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        # Reddit's dumps declare a window of 2 GiB.
        return zstd.open(stream, options={zstd.DecompressionParameter.window_log_max: 31})
    return None


def _members(file: File, depth: int) -> Iterator[File]:
    with file.on_disk() as path, _unpacking(file.name), zipfile.ZipFile(path) as archive:
        names = sorted(name for name in archive.namelist() if not name.endswith("/") and not _hidden(PurePath(name)))
        if "xl/workbook.xml" in names:
            with path.open("rb") as stream:
                yield File(file.name, stream, file.encoding)
            return
        for name in names:
            with archive.open(name) as member:
                yield from _unpacked(File(f"{file.name}/{name}", member, file.encoding), depth + 1)


@contextmanager
def _unpacking(name: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise TownwatchError(
            f"{name} cannot be unpacked, and may be damaged or cut short ({error}).", "download or copy it again"
        ) from error


class Chunks(io.RawIOBase):
    """Chunks of bytes as a stream, for libraries that call `read`."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size
