"""Compressed files, which are read as a stream and never unpacked whole."""

import bz2
import gzip
import lzma
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from pathlib import PurePosixPath
from typing import IO, Any

from cutline.errors import InputError, listing

_MAGIC = {
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK\x03\x04",
}
_OF_WORKBOOKS = {"[Content_Types].xml", "mimetype"}


def packing_of(file: IO[bytes]) -> str | None:
    """A workbook is a zip archive too, but is left to its own reader."""
    start = file.read(10)
    found = next((name for name, magic in _MAGIC.items() if re.match(magic, start)), None)
    if found == "zip":
        found = None
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
            found = None if _OF_WORKBOOKS.intersection(archive.namelist()) else "zip"
    file.seek(0)
    return found


@contextmanager
def unpacked(file: IO[bytes], packing: str | None, name: str) -> Iterator[IO[bytes]]:
    openers: dict[str | None, Callable[[IO[bytes]], Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
    openers |= {"zip": lambda file: _only_member(zipfile.ZipFile(file), name), None: nullcontext}
    damage: list[type[Exception]] = [EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile]
    if packing == "Zstandard":
        zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
        openers[packing] = zstd.open
        damage.append(zstd.ZstdError)
    try:
        with openers[packing](file) as content:
            yield content
    except tuple(damage if packing else ()) as error:
        raise InputError(f"{name} is a damaged or unfinished {packing} file. Fetch or save it again.") from error


def _only_member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    """Besides the hidden files that macOS adds."""
    members = [one for one in archive.namelist() if not (one.endswith("/") or PurePosixPath(one).name[:1] == ".")]
    if len(members) != 1:
        raise InputError(f"{name} holds {listing(members) or 'no file'}. Unpack it, and name the file to read.")
    try:
        return archive.open(members[0])
    except RuntimeError:
        raise InputError(f"{name} has a password, or an unusual compression. Unpack it first.") from None
