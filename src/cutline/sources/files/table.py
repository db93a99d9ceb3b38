"""A table in one file or several, and the reading of its columns."""

import os
import warnings
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import polars as pl

from cutline.errors import ON_COMMAND_LINE, InputError, listing, option, plural
from cutline.inputs.columns import Sourced
from cutline.inputs.slips import MOST_GROUPS
from cutline.progress import track
from cutline.sources.entries import entry_names, positive_entry
from cutline.sources.files.censored import Censored
from cutline.sources.files.labels import LabelReader, read_text
from cutline.sources.files.limits import HEAD_ROWS
from cutline.sources.files.lists import split_lists
from cutline.sources.files.names import fold, pattern
from cutline.sources.files.numbers import Numbers, join_numbers
from cutline.sources.files.opening import find_paths, open_source
from cutline.sources.files.parts import Part, partition_of
from cutline.sources.files.source import Form, Piece, Role, Source
from cutline.sources.files.typed import not_plain
from cutline.sources.forking import require_polars


class Run(NamedTuple):
    """Consecutive rows of one file, converted, and keyed as they were asked for."""

    values: dict[str, pl.Series]
    lines: Sequence[int]
    places: dict[str, Callable[[int], str]]  # from a line to its place

    def cut(self, start: int, stop: int) -> "Run":
        return Run({key: each[start:stop] for key, each in self.values.items()}, self.lines[start:stop], self.places)


def open_table(path: str | os.PathLike[str], wanted: Sequence[str] = (), form: Form | None = None) -> "Table":
    """Open a file, a folder of parts, a glob, or `-` for standard input. The names in `wanted` help find the header."""
    typed = os.fspath(path)
    return Table(typed, [] if typed == "-" else find_paths(typed), wanted, form or Form())


class Table:
    """Opening reads only the start of the first file. `read` and `batches` go through all of them."""

    def __init__(self, typed: str, paths: list[Path], wanted: Sequence[str], form: Form) -> None:
        require_polars()
        self.paths = paths
        self.notes: list[str] = []  # on values that were read in a special way
        self._wanted, self._form = wanted, form
        self._folder = folder if paths and os.path.isdir(folder := os.path.expanduser(typed)) else None
        for self._first_at in range(len(paths) or 1):
            self._first = self._open(self._first_at)
            if self._first.estimated_rows:
                break
        self._widths: dict[int, int] = {}
        self._decimal_commas = False
        self._empty_rows = 0
        self._score_types: dict[str, str | None] = {}  # known once the whole column is read
        self.name = typed if len(paths) > 1 or self._folder else self._first.name
        self.columns = self._first.columns
        self.guessed_encoding = self._first.guessed_encoding
        self._remarks: dict[str, None] = {}  # the notes that travel with the columns, to a result in Python

    def _open(self, number: int) -> Source:
        source = open_source(self.paths[number] if self.paths else None, self._wanted, self._form)
        return Part(source, partition_of(self.paths[number], self._folder)) if self._folder else source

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
        model = self._open(sizes.index(largest))
        return model.estimated_rows * sum(sizes) // largest

    def find(self, name: str) -> str:
        """The real name of a column, whatever the letter case and spaces in `name`."""
        at, entry = self._first.locate(name)
        if entry is None:
            return self.columns[at]
        if entry >= (width := self._list_width(at)):
            found = f"lists of {width}, counted from 0" if width else "no lists"
            raise InputError(f"{self.name} has no {name!r}: column {self.columns[at]!r} holds {found}.")
        return f"{self.columns[at]}[{entry}]"

    def position(self, name: str) -> int:
        return self._first.locate(name)[0]

    def has(self, name: str) -> bool:
        return fold(name) in self._first.by_folded_name

    def _list_width(self, column: int) -> int:
        if column not in self._widths:
            self._widths[column] = self._first.list_width(column)
        return self._widths[column]

    def entries(self, name: str) -> list[str]:
        """For a column with a list of scores in each cell, the names under which its entries are read."""
        at, entry = self._first.locate(name)
        return entry_names(self.columns[at], self._list_width(at)) if entry is None else []

    def first_classes(self, label: str) -> list[str]:
        return self._start({label: "label"})[label].drop_nulls().unique().to_list()

    def positive_entry(self, name: str, classes: Sequence[str], pos_label: object) -> str:
        lists = pl.DataFrame(self._start(dict.fromkeys(self.entries(name), "score"))).rows()
        return self.entries(name)[positive_entry(self.find(name), lists, classes, pos_label)]

    def _start(self, roles: Mapping[str, Role], rows: int = HEAD_ROWS) -> dict[str, pl.Series]:
        return {key: column.values for key, column in next(self.batches(roles, rows)).items()}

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

    @property
    def sample(self) -> list[list[str]]:
        """The first rows, as text."""
        if len(self.paths) < 2:
            self._require_rows(len(self._first.sample))
        return self._first.sample

    def refuse_ids(self, groups: str) -> None:
        """The first rows show an id in a moment. Reading and coding ten million takes a quarter of a minute."""
        if self.estimated_rows > MOST_GROUPS:
            start = self._start({groups: "text"}, 3 * MOST_GROUPS)[groups]
            if start.drop_nulls().n_unique() > MOST_GROUPS:
                raise InputError(
                    f"column {start.name!r} has more groups than the limit of {MOST_GROUPS:,}. Is it an id?",
                )

    def read(self, roles: Mapping[str, Role]) -> dict[str, Sourced]:
        """The columns named in `roles`, as Polars Series with null for missing. Lists of scores make a 2-D array."""
        lists = {key: names for key in _keys(roles, "score") if (names := self.entries(key))}
        flat = {name: role for key, role in roles.items() for name in lists.get(key, [key])}
        read = read_together([(self, flat)])[0]
        for key, names in lists.items():
            table = pl.DataFrame([read[name].values for name in names]).to_numpy()
            read[key] = read[names[0]]._replace(values=table, name=f"column {self.find(key)!r}")
        return {key: read[key] for key in roles}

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
        require_polars()
        self._empty_rows = total = 0
        scores = {key: Censored() for key in _keys(roles, "score")}
        for number in range(len(self.paths) or 1):
            source = self._first if number == self._first_at else self._open(number)
            if source.guessed_encoding:
                self._note(f"{source.guessed_encoding} is a guess. If letters look wrong, pass {option('encoding')}.")
            for run in self._runs_of(source, roles, labels, scores):
                total += len(run.lines)
                yield run
            self._empty_rows += source.empty_rows
        self._require_rows(total)
        self._score_types = {key: each.score_type for key, each in scores.items()}
        for note in (note for each in scores.values() for note in each.notes() if note not in self.notes):
            self.notes.append(note)
            if not ON_COMMAND_LINE.get():
                warnings.warn(note, stacklevel=2)

    def _note(self, note: str) -> None:
        if note not in self.notes:
            self.notes.append(note)
        if not ON_COMMAND_LINE.get():
            self._remarks[note] = None

    def _runs_of(
        self, source: Source, roles: Mapping[str, Role], labels: LabelReader, scores: Mapping[str, Censored]
    ) -> Iterator[Run]:
        at = {key: source.locate(key)[0] for key in roles}
        entries = {key: entry for key in roles if (entry := source.locate(key)[1]) is not None}
        widths = {at[key]: self._list_width(self._first.locate(self.find(key))[0]) for key in entries}
        names = {key: f"column {source.columns[at[key]]!r}" for key in roles}
        places: dict[str, Callable[[int], str]] = {key: partial(source.place, column=at[key]) for key in roles}
        numeric = _keys(roles, "number", "score")
        numbers = {key: Numbers(names[key], self._form.decimal, source.decimal) for key in numeric}
        numbers |= {key: Numbers(names[key], ".", ".") for key in entries if key in numbers}
        only_numbers = {at[key] for key in numbers} - {at[key] for key in roles if key not in numbers or key in entries}
        # Classes are matched between columns, so they get their value labels only if every column has some.
        all_labelled = all(at[key] in source.value_labels for key in _keys(roles, "label"))
        for piece in _ahead(source.pieces(sorted(set(at.values())), only_numbers)):
            if not numbers:
                _refuse_second_header(source, piece)
            values, lists = {}, {}
            for key, role in roles.items():
                raw = piece.columns[at[key]].alias("")  # a Series' methods would read a name like '^y.*$' as a pattern
                place = _locator([piece.lines], [places[key]])
                if key in entries:
                    if at[key] not in lists:
                        lists[at[key]] = split_lists(raw, widths[at[key]], names[key], place)
                    raw = lists[at[key]][entries[key]]
                if raw.dtype.is_nested():
                    raise not_plain(f"{names[key]} of {source.name}", raw.dtype)
                if key in numbers:
                    read = partial(scores[key].read, numbers[key]) if key in scores else numbers[key].read
                    values[key] = read(raw, place)
                    self._decimal_commas |= numbers[key].mark == ","
                elif role == "label":
                    values[key] = labels.encode(source.labelled(at[key], raw) if all_labelled else raw, names[key])
                else:
                    values[key] = read_text(source.labelled(at[key], raw))
            yield Run(values, piece.lines, places)

    def _assemble(self, runs: Sequence[Run], roles: Mapping[str, Role], labels: LabelReader) -> dict[str, Sourced]:
        parts = {key: [run.values[key] for run in runs] for key in roles}
        whole = dict(zip(_keys(roles, "label"), labels.decode(parts[key] for key in _keys(roles, "label"))))
        whole |= {key: join_numbers(parts[key]) for key in _keys(roles, "number", "score")}
        whole |= {key: pl.concat(parts[key]) for key in _keys(roles, "text")}
        names = {key: self.find(key) for key in roles}
        lines = [run.lines for run in runs]
        places = {key: _locator(lines, [run.places[key] for run in runs]) for key in roles}
        remarks, types = (*self._remarks,), self._score_types
        return {
            key: Sourced(whole[key].alias(name), f"column {name!r}", places[key], True, types.get(key), remarks, name)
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


def _keys(roles: Mapping[str, Role], *wanted: Role) -> list[str]:
    return [key for key in roles if roles[key] in wanted]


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
