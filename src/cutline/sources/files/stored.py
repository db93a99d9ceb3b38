"""A file's bytes and text, whether it is plain, gzipped or piped in."""

import gzip
import io
import math
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from cutline.errors import InputError, option
from cutline.sources.files.limits import LONGEST_LINE

HEAD_BYTES = 2**20
BLOCK = 2**22  # characters of text that are parsed at a time

# Tables hold too little prose to choose among more than these. Any other encoding has to be named.
_ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_32": "UTF-32",
    "cp1252": "Windows-1252",
    "cp949": "Windows-949",
}


class Stored:
    """A file that can be read from its start any number of times."""

    def __init__(self, path: Path | None) -> None:
        """None is standard input. That, like any pipe, is copied to a temporary file that goes with this object."""
        self.name = "standard input" if path is None else str(path)
        with self._explained():
            self.path = path if path and path.is_file() else self._spool(path)
            with self.path.open("rb") as file:
                self.gzipped = file.read(2) == b"\x1f\x8b"
                file.seek(0)
                self.head = (gzip.open(file) if self.gzipped else file).read(HEAD_BYTES)  # noqa: SIM115
                self.size = self.path.stat().st_size * len(self.head) // max(file.tell(), 1)  # unpacked, roughly

    def _spool(self, pipe: Path | None) -> Path:
        if pipe is None and (sys.stdin is None or sys.stdin.isatty()):
            raise InputError("Nothing is piped to standard input. Name a file instead of '-'.")
        self._folder = tempfile.TemporaryDirectory(prefix="cutline-")
        copy = Path(self._folder.name, "input")
        with ExitStack() as files:
            stream = sys.stdin.buffer if pipe is None else files.enter_context(pipe.open("rb"))
            try:
                with copy.open("wb") as file:
                    shutil.copyfileobj(stream, file)
            except OSError as error:
                raise InputError(
                    f"{self.name} cannot be copied to {tempfile.gettempdir()}: {error.strerror or error}. "
                    "Set TMPDIR to a folder with more room, or name a file."
                ) from error
        return copy

    def encoding(self) -> str:
        from charset_normalizer import from_bytes

        head = self.head
        if len(head) == HEAD_BYTES and (end := max(head.rfind(b"\n"), head.rfind(b"\r"))) > 0:
            head = head[: end + end % 2]  # ends on a whole character, of whatever width
        # The library rates chunks by how much they look like prose. Tables do not, and valid UTF-8 then loses to
        # garbled readings. With one character rated and no pass mark, what counts is whether all the bytes decode.
        match = from_bytes(
            head, steps=1, chunk_size=1, threshold=math.inf, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False
        ).best()
        if match is None or str(match)[:64].count("\0") > 3:
            raise InputError(
                f"{self.name} is not CSV, JSON Lines, Parquet or Excel, or its encoding is unusual. "
                f"If it is text, name the encoding, such as {option('encoding', 'utf-16-le')} or "
                f"{option('encoding', 'cp932')}."
            )
        return match.encoding

    @contextmanager
    def text(self, encoding: str) -> Iterator["Text"]:
        with self._explained(), (gzip.open if self.gzipped else open)(self.path, "rb") as file:
            stream = io.TextIOWrapper(cast(IO[bytes], file), encoding, errors="surrogateescape")
            yield Text(stream, self.name)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{self.name} is a damaged or unfinished gzip file. Fetch or save it again.") from error
        except UnicodeError as error:
            raise InputError(f"{self.name} cannot be decoded ({error}). Pass {option('encoding')}.") from error
        except OSError as error:
            raise InputError(f"{self.name} cannot be read: {error.strerror or error}.") from error


class Text:
    """Whole lines, each ending in \\n whatever it ended in before."""

    def __init__(self, stream: io.TextIOWrapper, name: str) -> None:
        self._stream = stream
        self._name = name

    def lines(self) -> Iterator[str]:
        while line := self._stream.readline(LONGEST_LINE + 1):
            if len(line) > LONGEST_LINE:
                raise InputError(f"{self._name} has a line of over {LONGEST_LINE:,} characters, which is the limit.")
            yield line if line.endswith("\n") else line + "\n"

    def block(self, size: int) -> str:
        """About `size` characters, or nothing at the end."""
        block = self._stream.read(size)
        return block + next(self.lines(), "\n") if block and not block.endswith("\n") else block

    def as_utf8(self, block: str, first_line: int) -> bytes:
        """Also the check that every byte of the block had a meaning in the file's encoding."""
        try:
            return block.encode()
        except UnicodeEncodeError as error:
            line = first_line + block.count("\n", 0, error.start)
            raise InputError(
                f"Line {line} of {self._name} is not valid {encoding_name(self._stream.encoding)}. "
                f"Name the file's encoding, such as {option('encoding', 'cp1252')}."
            ) from None


def block_size(columns: int) -> int:
    """Each column costs a few calls a block, so many columns take larger blocks."""
    return BLOCK * min(1 + columns // 16, 16)


def encoding_name(encoding: str) -> str:
    return _ENCODINGS.get(encoding, encoding)


def split_lines(block: str) -> list[str]:
    """Unlike `str.splitlines`, breaks at nothing but \\n."""
    return io.StringIO(block, newline="\n").readlines()
