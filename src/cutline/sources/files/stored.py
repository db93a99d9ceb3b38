"""A file's bytes and text, whether it is plain, compressed or piped in."""

import io
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cutline.errors import InputError, option
from cutline.sources.files.encodings import encoding_name, guess_encoding
from cutline.sources.files.limits import LONGEST_LINE
from cutline.sources.files.packing import packing_of, unpacked

HEAD_BYTES = 2**20
BLOCK = 2**22  # characters of text that are parsed at a time


class Stored:
    """A file that can be read from its start any number of times."""

    def __init__(self, path: Path | None) -> None:
        """None is standard input. That, like any pipe, is copied to a temporary file that goes with this object."""
        self.name = "standard input" if path is None else str(path)
        with self._explained():
            self.path = path if path and path.is_file() else self._spool(path)
            with self.path.open("rb") as file:
                self.packing = packing_of(file)
                with unpacked(file, self.packing, self.name) as content:
                    self.head = content.read(HEAD_BYTES)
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
        if (found := guess_encoding(self.head)) is None:
            raise InputError(
                f"{self.name} is not CSV or any other kind of table that is read, or its encoding is unusual. "
                f"If it is text, name the encoding, such as {option('encoding', 'utf-16-le')}."
            )
        return found

    @contextmanager
    def text(self, encoding: str) -> Iterator["Text"]:
        with self._explained(), self.path.open("rb") as file, unpacked(file, self.packing, self.name) as content:
            yield Text(io.TextIOWrapper(content, encoding, errors="surrogateescape"), self.name)

    def details(self, kind: str, encoding: str) -> list[str]:
        if self.packing:
            kind = f"gzipped {kind}" if self.packing == "gzip" else f"{kind} in {self.packing}"
        return [kind] if encoding == "utf-8" else [kind, encoding_name(encoding)]

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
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

    def start(self, size: int) -> str:
        return self._stream.read(size)

    def first_lines(self) -> str:
        """Some 4,000 characters, the rest of their last line, and the start of the next. No line is too long."""
        return self.start(4096) + self._stream.readline(LONGEST_LINE) + self.start(99)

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
            other = "cp1254" if self._stream.encoding == "cp1252" else "cp1252"
            raise InputError(
                f"Line {line} of {self._name} is not valid {encoding_name(self._stream.encoding)}. "
                f"Name the file's encoding, such as {option('encoding', other)}."
            ) from None


def block_size(columns: int) -> int:
    """Each column costs a few calls a block, so many columns take larger blocks."""
    return BLOCK * min(1 + columns // 16, 16)


def split_lines(block: str) -> list[str]:
    """Unlike `str.splitlines`, breaks at nothing but \\n."""
    return io.StringIO(block, newline="\n").readlines()
