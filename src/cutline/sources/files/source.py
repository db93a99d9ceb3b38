"""What every file format delivers: column names, a few sample rows, and then pieces of raw columns."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import polars as pl

from cutline.errors import InputError, listing, option, suggestion
from cutline.sources.entries import split_name
from cutline.sources.files.labels import as_text
from cutline.sources.files.lists import list_width
from cutline.sources.files.names import fold

Role = Literal["label", "text", "number", "score"]  # a score is a number that may be censored, as `<5` is
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas", " ": "spaces"}
DECIMALS = {".": "points", ",": "commas"}


@dataclass(frozen=True)
class Form:
    """What the user says about a file's form. Whatever is None is worked out from the file."""

    sheet: str | int | None = None  # a name, or a number from 1
    encoding: str | None = None
    separator: str | None = None  # a character or its name: ";", "semicolon", "tab"
    decimal: str | None = None  # ".", ",", "point" or "comma"
    names: str | Sequence[str] | None = None  # the columns of a file with no header: "id,label,score"

    def __post_init__(self) -> None:
        if self.names is not None:
            names = self.names.split(",") if isinstance(self.names, str) else self.names
            object.__setattr__(self, "names", tuple(map(str, names)))
        if self.separator is not None:
            separator = _character(self.separator.replace("\\t", "\t"), SEPARATORS)
            if len(separator) != 1 or not separator.isascii() or separator in '"\r\n':
                raise InputError(f"{option('separator', self.separator)} is not one ASCII character, or 'tab'.")
            object.__setattr__(self, "separator", separator)
        if self.decimal is not None:
            decimal = _character(self.decimal, DECIMALS)
            if decimal not in DECIMALS:
                raise InputError(f"{option('decimal', self.decimal)} is neither '.' nor ','.")
            object.__setattr__(self, "decimal", decimal)
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except LookupError:
                raise InputError(f"{option('encoding', self.encoding)} is unknown. Try utf-8 or cp1252.") from None


def _character(typed: str, names: dict[str, str]) -> str:
    return next((mark for mark, name in names.items() if typed.lower() in (name, name[:-1])), typed)


class Piece(NamedTuple):
    """Some rows of a file: the columns asked for, by their position in it."""

    columns: dict[int, pl.Series]
    lines: Sequence[int]  # the line or row that each starts on, from 1


class Source(ABC):
    """One open file."""

    name: str  # as messages spell it
    columns: list[str]
    sample: list[list[str]]  # the first rows, as text
    estimated_rows: int
    details: list[str]  # how it is read: ["CSV", "semicolons"]
    decimal: str | None = "."  # the mark that its numbers seem to have, if anything shows it
    empty_rows = 0  # skipped in the latest reading
    guessed_encoding: str | None = None  # its name, where the bytes would also fit others
    value_labels: Mapping[int, Mapping[float | str, str]] = {}  # of Stata and SPSS, by column and then code

    @abstractmethod
    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        """Read `columns`. Those in `numbers` will be wanted as numbers, and may come parsed already."""

    def place(self, line: int, column: int) -> str:
        return f"line {line} of {self.name}"

    def list_width(self, column: int) -> int:
        """How many scores each of its cells lists, or 0."""
        return list_width(row[column] for row in self.sample)

    def labelled(self, column: int, codes: pl.Series) -> pl.Series:
        """A code without a value label stays as it is."""
        if not (labels := self.value_labels.get(column)):
            return codes
        return as_text(codes).replace([str(code).removesuffix(".0") for code in labels], [*labels.values()])

    def locate(self, name: str) -> tuple[int, int | None]:
        """The column's position, and for a name such as `scores[1]` the entry of its lists."""
        split = None if fold(name) in self.by_folded_name else split_name(name)
        column, entry = split if split and fold(split[0]) in self.by_folded_name else (name, None)
        return self.position(column), entry

    @cached_property
    def by_folded_name(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for at, column in enumerate(self.columns):
            positions.setdefault(fold(column), []).append(at)
        return positions

    def position(self, name: str) -> int:
        """Of the column with this name, or else with this name in another letter case or spacing."""
        close = self.by_folded_name.get(fold(name), [])
        found = [at for at in close if self.columns[at] == name] or close
        if not found:
            advice = suggestion(name, self.columns)
            if len(self.columns) == 1:
                advice += f" If it has more columns than this one, pass {option('separator')}."
            if self.guessed_encoding:
                advice += f" If the names look garbled, pass {option('encoding')}."
            raise InputError(f"{self.name} has no column {name!r}. {advice}")
        if len(found) > 1:
            numbers = listing([at + 1 for at in found])
            raise InputError(f"{self.name} has more than one column called {name!r} ({numbers}). Rename one of them.")
        return found[0]
