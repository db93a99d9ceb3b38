"""A table in one file or several, and the reading of its columns."""

import os
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl

from cutline.errors import InputError, listing, option, plural
from cutline.inputs.columns import Sourced
from cutline.inputs.slips import MOST_GROUPS
from cutline.progress import track
from cutline.sources.files.guessing import Profile, candidates, profile
from cutline.sources.files.labels import LabelReader, read_text
from cutline.sources.files.names import fold, pattern
from cutline.sources.files.numbers import Numbers, join_numbers
from cutline.sources.files.opening import find_paths, open_source
from cutline.sources.files.source import Form, Piece, Role, Source


class Run(NamedTuple):
    """Consecutive rows of one file, converted, and keyed as they were asked for."""

    values: dict[str, pl.Series]
    lines: Sequence[int]
    places: dict[str, Callable[[int], str]]  # from a line to its place

    def cut(self, start: int, stop: int) -> "Run":
        return Run({key: each[start:stop] for key, each in self.values.items()}, self.lines[start:stop], self.places)


def open_table(path: str | os.PathLike[str], wanted: Sequence[str] = (), form: Form | None = None) -> "Table":
    """Open a file, a glob, or `-` for standard input. The names and `*` patterns in `wanted` help find the header."""
    typed = os.fspath(path)
    return Table(typed, [] if typed == "-" else find_paths(typed), wanted, form or Form())


class Table:
    """Opening reads only the start of the first file. `read` and `batches` go through all of them."""

    def __init__(self, typed: str, paths: list[Path], wanted: Sequence[str], form: Form) -> None:
        self.paths = paths
        self._wanted, self._form = wanted, form
        self._first = open_source(paths[0] if paths else None, wanted, form)
        self._decimal_commas = False
        self._empty_rows = 0
        self.name = typed if len(paths) > 1 else self._first.name
        self.columns = self._first.columns
        self.guessed_encoding = self._first.guessed_encoding

    @property
    def description(self) -> str:
        """How the table is read. Reading adds what only the rows show: decimal commas and empty rows."""
        details = list(self._first.details)
        if len(self.paths) > 1:
            details.insert(0, plural(len(self.paths), "file"))
        if self._decimal_commas or self._first.decimal == ",":
            details.insert(len(details) - details[-1].startswith("header"), "decimal commas")
        if self._empty_rows:
            details.append(f"{plural(self._empty_rows, 'empty row')} skipped")
        return f"{self.name} ({', '.join(details)})"

    @cached_property
    def estimated_rows(self) -> int:
        """From the first file's start and the sizes of all. Exact for one Parquet file or workbook."""
        if len(self.paths) < 2:
            return self._first.estimated_rows
        sizes = [path.stat().st_size for path in self.paths]
        largest = max(sizes)
        model = open_source(self.paths[sizes.index(largest)], self._wanted, self._form)
        return model.estimated_rows * sum(sizes) // largest

    def find(self, name: str) -> str:
        """The real name of a column, whatever the letter case and spaces in `name`."""
        return self.columns[self._first.position(name)]

    def has(self, name: str) -> bool:
        return fold(name) in self._first.by_folded_name

    def matching(self, wanted: str) -> dict[str, str]:
        """The columns that a pattern such as `p_*` matches, in the file's order, keyed by what the `*` stands for."""
        matches = [match for match in map(pattern(wanted).fullmatch, self.columns) if match and match[1]]
        if not matches:
            raise InputError(f"No column of {self.name} matches {wanted!r}. It has {listing(self.columns, 12)}.")
        found = {match[1]: match.string for match in matches}
        if len(found) < len(matches):
            twin = next(match.string for match in matches if found[match[1]] is not match.string)
            raise InputError(f"{self.name} has more than one column called {twin!r}. Rename one of them.")
        return found

    def profiles(self, taken: Iterable[str] = ()) -> list[Profile]:
        """What the name and the first values show of each column, apart from those `taken`."""
        used = {fold(name) for name in taken}
        free = [(at, name) for at, name in enumerate(self.columns) if fold(name) not in used]
        sample = self._first.sample
        whole = len(sample) >= self.estimated_rows
        return [profile(name, [row[at] for row in sample], whole) for at, name in free]

    def guess(self, role: Literal["label", "score"], taken: Iterable[str] = ()) -> str:
        """The only column, apart from those `taken`, that can hold the labels or the scores."""
        found = candidates(role, self.profiles(taken))
        if len(found) == 1:
            return found[0]
        if found:
            # Of `p_0` and `p_1`, an example alone would steer the user to the wrong one.
            examples = " or ".join(option(role, name) for name in found[:2])
            raise InputError(
                f"The {role}s in {self.name} could be {listing(found, 12).replace(' and ', ' or ')}. "
                f"Choose one, such as {examples}."
            )
        self._require_rows(len(self._first.sample))
        elsewhere = f", or the file that has them with {option('truth')}" if role == "label" else ""
        raise InputError(
            f"No column of {self.name} looks like {role}s. It has {listing(self.columns, 12)}. "
            f"Name one with {option(role)}{elsewhere}."
        )

    def refuse_ids(self, groups: str) -> None:
        """The first rows show an id in a moment. Reading and coding ten million takes a quarter of a minute."""
        if self.estimated_rows > MOST_GROUPS:
            start = next(self.batches({groups: "text"}, 3 * MOST_GROUPS))[groups]
            if start.values.drop_nulls().n_unique() > MOST_GROUPS:
                raise InputError(f"{start.name} has more groups than the limit of {MOST_GROUPS:,}. Is it an id?")

    def read(self, roles: Mapping[str, Role]) -> dict[str, Sourced]:
        """The columns named in `roles`, as Polars Series with null for missing."""
        return read_together([(self, roles)])[0]

    def batches(self, roles: Mapping[str, Role], rows: int = 1_000_000) -> Iterator[dict[str, Sourced]]:
        """What `read` gives, `rows` at a time. A batch's Enum lists the classes seen so far."""
        if rows < 1:
            raise InputError(f"A batch needs at least one row, not {rows}.")
        labels = LabelReader()
        waiting: list[Run] = []
        room = rows
        for run in self._runs(roles, labels):
            start = 0
            while start < len(run.lines):
                waiting.append(run.cut(start, start + room))
                start += room
                room -= len(waiting[-1].lines)
                if not room:
                    yield self._assemble(waiting, roles, labels)
                    waiting, room = [], rows
        if waiting:
            yield self._assemble(waiting, roles, labels)

    def _runs(self, roles: Mapping[str, Role], labels: LabelReader) -> Iterator[Run]:
        self._empty_rows = total = 0
        for number in range(len(self.paths) or 1):
            source = open_source(self.paths[number], self._wanted, self._form) if number else self._first
            for run in self._runs_of(source, roles, labels):
                total += len(run.lines)
                yield run
            self._empty_rows += source.empty_rows
        self._require_rows(total)

    def _runs_of(self, source: Source, roles: Mapping[str, Role], labels: LabelReader) -> Iterator[Run]:
        at = {key: source.position(key) for key in roles}
        names = {key: f"column {source.columns[at[key]]!r}" for key in roles}
        places: dict[str, Callable[[int], str]] = {key: partial(source.place, column=at[key]) for key in roles}
        numbers = {key: Numbers(names[key], self._form.decimal, source.decimal) for key in _keys(roles, "number")}
        only_numbers = {at[key] for key in numbers} - {at[key] for key in roles if key not in numbers}
        for piece in _ahead(source.pieces(sorted(set(at.values())), only_numbers)):
            if not numbers:
                _refuse_second_header(source, piece)
            values = {}
            for key, role in roles.items():
                raw = piece.columns[at[key]].alias("")  # a Series' methods would read a name like '^y.*$' as a pattern
                if role == "number":
                    values[key] = numbers[key].read(raw, _locator([piece.lines], [places[key]]))
                    self._decimal_commas |= numbers[key].mark == ","
                else:
                    values[key] = labels.encode(raw, names[key]) if role == "label" else read_text(raw)
            yield Run(values, piece.lines, places)

    def _assemble(self, runs: Sequence[Run], roles: Mapping[str, Role], labels: LabelReader) -> dict[str, Sourced]:
        parts = {key: [run.values[key] for run in runs] for key in roles}
        whole = dict(zip(_keys(roles, "label"), labels.decode(parts[key] for key in _keys(roles, "label"))))
        whole |= {key: join_numbers(parts[key]) for key in _keys(roles, "number")}
        whole |= {key: pl.concat(parts[key]) for key in _keys(roles, "text")}
        names = {key: self.find(key) for key in roles}
        lines = [run.lines for run in runs]
        places = {key: _locator(lines, [run.places[key] for run in runs]) for key in roles}
        return {
            key: Sourced(whole[key].alias(name), f"column {name!r}", places[key], from_file=True)
            for key, name in names.items()
        }

    def _require_rows(self, count: int) -> None:
        if not count:
            raise InputError(f"{self.name} has no rows under its header ({listing(self.columns)}).")


def read_together(requests: Sequence[tuple[Table, Mapping[str, Role]]]) -> list[dict[str, Sourced]]:
    """Read several tables, with one set of classes for all their label columns."""
    labels = LabelReader()
    runs = [_read_runs(table, roles, labels) for table, roles in requests]
    return [table._assemble(each, roles, labels) for (table, roles), each in zip(requests, runs)]


def _read_runs(table: Table, roles: Mapping[str, Role], labels: LabelReader) -> list[Run]:
    runs = table._runs(roles, labels)
    first = next(runs)
    return [first, *track(runs, "Reading", table.estimated_rows // max(len(first.lines), 1))]


def _ahead(pieces: Iterator[Piece]) -> Iterator[Piece]:
    """Read the next piece while the caller converts this one: a quarter off the time of a large CSV file."""
    context = copy_context()  # so that messages spell options the caller's way

    def advance() -> Piece | None:
        return next(pieces, None)

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(context.run, advance)
        while (piece := coming.result()) is not None:
            coming = pool.submit(context.run, advance)
            yield piece


def _keys(roles: Mapping[str, Role], role: Role) -> list[str]:
    return [key for key in roles if roles[key] == role]


def _locator(lines: Sequence[Sequence[int]], places: Sequence[Callable[[int], str]]) -> Callable[[int], str]:
    """From a row number to its place, given each run's lines and its way to spell them."""

    def place(row: int) -> str:
        starts = [0, *accumulate(map(len, lines))]
        run = bisect_right(starts, row) - 1
        return places[run](lines[run][row - starts[run]])

    return place


def _refuse_second_header(source: Source, piece: Piece) -> None:
    """Files pasted end to end repeat their header. Among numbers it would be refused; among labels it would count."""
    if len(piece.columns) > 1 and all(cells.dtype == pl.String for cells in piece.columns.values()):
        same = pl.DataFrame({str(at): cells == source.columns[at] for at, cells in piece.columns.items()})
        if len(rows := same.select(pl.all_horizontal(pl.all())).to_series().arg_true()):
            place = source.place(piece.lines[rows[0]], min(piece.columns))
            raise InputError(f"The header comes again at {place}. Remove it, or name the separate files with a glob.")
