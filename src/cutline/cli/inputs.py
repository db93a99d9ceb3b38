"""The files of one command: opened, their columns chosen, and read so that their rows line up."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cutline.cli.columns import SeveralReadings, can_run, guess_id, is_pattern, named, typed_direction, without_verdict
from cutline.cli.options import Data
from cutline.errors import InputError, listing, option, plural
from cutline.inputs.columns import Sourced
from cutline.progress import showing
from cutline.sources.files import Form, Role, Table, find_class, join_by_id, open_table
from cutline.sources.files.guessing import Guesser, Reading
from cutline.sources.files.header import NoHeaderError
from cutline.sources.files.table import read_together


class FileColumn(NamedTuple):
    table: Table
    column: str


class Model(NamedTuple):
    """One file of predictions, and the columns that were typed for it."""

    file: str
    score: Sequence[str] = ()
    predicted: Sequence[str] = ()


Extras = Mapping[str, tuple[str | None, Role]]


@contextmanager
def open_inputs(models: Sequence[Model], data: Data, extras: Extras, rivals: bool = False) -> Iterator["Inputs"]:
    """The inputs for a command's work. Inside, progress is shown, and a refusal gains any advice on the reading."""
    with showing():
        inputs = Inputs(models, data, extras, rivals)
        try:
            inputs.choose_columns()
            yield inputs
        except InputError as error:
            raise InputError(f"{error}{inputs.advice(str(error))}") from error


class Inputs:
    """Opening reads only the start of each file. `read` goes through their rows, once.

    `labels` and each model's `predictions` map a class, a label or a model's name to the column that holds it.
    `extras` are other columns, by flag, such as weights or groups. With `rivals`, several columns of scores are
    several models, and not several classes.
    """

    def __init__(self, models: Sequence[Model], data: Data, extras: Extras, rivals: bool) -> None:
        self._models, self.data, self.rivals = models, data, rivals
        shared: dict[str, tuple[str | None, Role]] = {
            "weight": (data.weight, "number"),
            "counts": (data.counts, "number"),
            "cluster": (data.cluster, "text"),
        }
        self._extras = {flag: (name, role) for flag, (name, role) in {**extras, **shared}.items() if name is not None}
        self._typed = [name for model in models for name in (*model.score, *model.predicted)]
        self._typed += [name for name, _ in self._extras.values()] + ([data.id] if data.id else [])
        self._open([model.file for model in models], [*self._typed, *([data.label] if data.label else [])])
        self._roles: dict[Table, dict[str, tuple[Role, str]]] = {table: {} for table in self.tables}
        self._guessed = next(filter(None, (table.guessed_encoding for table in self.tables)), None)
        self.notes: list[str] = []  # on the reading, beside the result's own
        for table in self.tables:
            table.notes = self.notes

    def choose_columns(self) -> None:
        models = self._models
        self.id = self._choose_id()
        if len(self.tables) > 1 and self.id is None:
            self.notes.append(f"The files' rows were paired by their order; {option('id')} would check that.")
        self.extras = {
            flag: self._claim(self._home(name), name, role, flag) for flag, (name, role) in self._extras.items()
        }
        self.labels: dict[str, FileColumn] = {}
        self.predictions: list[dict[str, FileColumn]] = []
        for model in models:
            earlier = self.predictions[models.index(model) :]
            self.predictions.append(earlier[0] if earlier else self._choose(model))
        kinds = {
            self._roles[place.table][place.column][0] == "label" for each in self.predictions for place in each.values()
        }
        if len(kinds) > 1:
            raise InputError(f"some columns hold scores and others classes. Name them with {option('score')}.")
        self.hard = kinds == {True}

    def _open(self, files: list[str], wanted: list[str]) -> None:
        data = self.data
        form = Form(data.sheet, data.encoding, data.separator, data.decimal, data.names)
        self._opened: dict[str, Table] = {}
        if data.truth is not None:
            if data.names and data.truth not in files:
                with suppress(NoHeaderError):  # the names are for the predictions, unless the truth needs them too
                    self._opened[data.truth] = open_table(data.truth, wanted, replace(form, names=None))
            files = [data.truth, *files]
        self._opened |= {
            file: open_table(file, wanted, form) for file in dict.fromkeys(files) if file not in self._opened
        }
        self.tables = list(self._opened.values())  # the first holds the labels
        self.paths = [path for table in self.tables for path in table.paths or [Path("/dev/stdin")]]

    def _choose_id(self) -> str | None:
        first = self.tables[0]
        name = self.data.id or (guess_id(self.tables) if len(self.tables) > 1 else None)
        if name is None and self.data.truth is not None and len(self.tables) > 1:
            raise InputError(
                f"say which column matches the rows of {first.name} ({listing(first.columns)}) "
                f"with the predictions, as in {option('id', first.columns[0])}."
            )
        return None if name is None else first.find(name)

    def _home(self, name: str) -> Table:
        return next((table for table in self.tables if table.has(name)), self.tables[0])

    def _taken(self, table: Table) -> list[str]:
        return [*self._roles[table], *([table.find(self.id)] if self.id else [])]

    def _claim(self, table: Table, name: str, role: Role, flag: str) -> FileColumn:
        column = table.find(name)
        held, holder = self._roles[table].setdefault(column, (role, flag))
        clash = held != role and {held, role} != {"number", "score"}
        if clash or (holder, flag) == ("label", "predicted"):
            raise InputError(
                f"column {column!r} of {table.name} cannot be both --{_as_typed(holder)} and --{_as_typed(flag)}."
            )
        return FileColumn(table, column)

    def _choose(self, model: Model) -> dict[str, FileColumn]:
        """The model's columns, and with the first model the labels."""
        first, table = self.tables[0], self._opened[model.file]
        if self.data.label is not None and not self.labels:
            self._claim_labels(self.data.label)
        if self.data.truth is None and table is not first:
            for place in self.labels.values():  # a second copy of the labels, which must agree with the first
                if table.has(place.column) and place.column not in (*model.score, *model.predicted):
                    self._claim(table, place.column, "label", "label")
        reading = self._only_reading(model, table)
        if not self.labels:
            self._claim_labels(reading["label"][0])
        return self._claim_predictions(table, Model(model.file, reading.get("score", ()), reading.get("predicted", ())))

    def _claim_labels(self, label: str) -> None:
        table = self.tables[0]
        self.multilabel = is_pattern(label, table)
        found = named(table, [label], self._taken(table))
        self.labels = {key: self._claim(table, column, "label", "label") for key, column in found.items()}

    def _only_reading(self, model: Model, table: Table) -> Reading:
        """What was typed, completed by the only guess. With nothing left to guess, a doubt is only noted."""
        first = self.tables[0]
        typed = {flag: names for flag, names in (("score", model.score), ("predicted", model.predicted)) if names}
        if self.labels and self.multilabel:
            if not typed:
                raise InputError(f"several labels a row need their scores named too, as in {option('score', 'p_*')}.")
            return typed
        for name in (*model.score, *model.predicted):
            named(table, [name])  # a misspelt name comes before any doubt
        label = self.label.column if self.labels else None
        used = [name for name in self._typed if name not in (*model.score, *model.predicted)]
        used += filter(None, [self.id, label if self.data.truth is None else None])
        guesser = Guesser(first, table, used, self.data.pos_label, self.data.direction or typed_direction())
        every = guesser.readings(label, typed, several=self.rivals and len(self._models) == 1)
        reading: Reading = {"label": [label or ""], **typed}
        if not (typed and reading in every):
            reading = self._choose_among(every, typed, table)
        predictions: Reading = {flag: reading[flag] for flag in ("score", "predicted") if flag in reading}
        weighted = bool(self.data.counts or self.data.weight or self.predictions)
        alone = not self.rivals and len(self._models) == 1
        doubts = [*guesser.notes, *guesser.doubts(reading["label"][0], predictions, weighted, alone)]
        self.notes += [note for note in doubts if note not in self.notes]
        return reading

    def _choose_among(self, every: list[Reading], typed: Reading, table: Table) -> Reading:
        if len(every) == 1:
            return every[0]
        readings = [each for each in every if self._allows(each)]
        confident = next((each for each in every if each.keys() >= {"score", "predicted"}), None)
        otherwise = ""
        if confident and all("predicted" in each for each in every):
            score, predicted = confident["score"][0], confident["predicted"][0]
            otherwise = f"If {score!r} is the score of the positive class, add {option('direction', 'higher')}."
            if not any(typed.keys() <= each.keys() for each in readings):
                raise InputError(
                    f"{score!r} in {table.name} seems to be the probability of the class in {predicted!r}. "
                    f"This needs the probability of the positive class: save that instead. {otherwise}"
                )
        if len(readings) > 1 or readings == [confident]:
            if self.predictions and not self.rivals:
                readings = [{"baseline_score": each.get("score") or each["predicted"]} for each in readings]
            raise SeveralReadings(table, readings, otherwise)
        return (readings or every)[0]

    def _allows(self, reading: Reading) -> bool:
        """Whether this command could be run that way."""
        if reading.keys() & {"counts", "weight"} and (self.data.counts or self.data.weight or self.predictions):
            return False
        confidence = reading.keys() >= {"score", "predicted"}
        return can_run(reading) and not (confidence and (self.rivals or len(self._models) > 1))

    def _claim_predictions(self, table: Table, model: Model) -> dict[str, FileColumn]:
        if model.score and model.predicted:  # the score is then the probability of the predicted class
            first, *others = named(table, model.score, self._taken(table)).values()
            if others or len(self._models) > 1:
                raise InputError(f"{option('score')} beside {option('predicted')} takes one column of one model.")
            self.extras["confidence"] = self._claim(table, first, "number", "score")
        names, hard = model.predicted or model.score, bool(model.predicted)
        role: Role = "label" if hard else "score"
        found = named(table, names, self._taken(table))
        found = found if hard else self._with_entries(table, without_verdict(found))
        return {key: self._claim(table, name, role, "predicted" if hard else "score") for key, name in found.items()}

    def _with_entries(self, table: Table, scores: dict[str, str]) -> dict[str, str]:
        """A list of scores in a cell stands for the positive class's entry, or else for a column for each class."""
        if self.multilabel or not (lists := [name for name in scores.values() if table.entries(name)]):
            return scores
        data, entries = self.data, table.entries(lists[0])
        ignored = data.ignore_index and find_class(data.ignore_index, [])
        classes = [label for label in self.tables[0].first_classes(self.label.column) if label != ignored]
        try:
            if data.classes is None:
                chosen = {name: table.positive_entry(name, classes, data.pos_label) for name in lists}
                return {key: chosen.get(name, name) for key, name in scores.items()}
        except InputError:
            if (self.rivals and len(classes) <= 2) or data.pos_label is not None:
                raise
        keys = [name.strip() for name in data.classes.split(",")] if data.classes else [*map(str, range(len(entries)))]
        if len(scores) > 1 or len(set(keys)) != len(entries) or not (data.classes or set(classes) <= set(keys)):
            fix = f"Name it as the only {option('score')}, and list the class of each entry, in order, with --classes."
            raise InputError(
                f"column {lists[0]!r} holds {len(entries)} scores a row, for the labels {listing(sorted(classes))}. "
                + ("Correct the labels." if len(classes) > len(entries) else fix)
            )
        return dict(zip(keys, entries))

    @property
    def width(self) -> int:
        """How many columns are read."""
        return sum(map(len, self._roles.values()))

    @cached_property
    def _columns(self) -> dict[Table, dict[str, Sourced]]:
        requests = [(table, {name: role for name, (role, _) in self._roles[table].items()}) for table in self.tables]
        joined = self.id is not None and len(requests) > 1
        read = join_by_id(self.id or "", requests[0], requests[1:]) if joined else read_together(requests)
        columns = dict(zip(self.tables, read))
        for table in self.tables[1:]:
            self._require_same_rows(table, columns[self.tables[0]], columns[table])
        return columns

    def _require_same_rows(self, table: Table, first: dict[str, Sourced], other: dict[str, Sourced]) -> None:
        advice = "They must be the same rows." if self.id else f"Match their rows with {option('id')}."
        sizes = [len(next(iter(columns.values())).values) for columns in (first, other)]
        if sizes[0] != sizes[1]:
            raise InputError(
                f"{self.tables[0].name} has {plural(sizes[0], 'row')}, {table.name} {sizes[1]:,}. {advice}"
            )
        for name, (_, flag) in self._roles[table].items():
            if flag == "label":
                labels = first[self.tables[0].find(name)]
                if len(rows := labels.values.ne_missing(other[name].values).arg_true()):
                    places = f"{labels.place(rows[0])} and {other[name].place(rows[0])}"
                    raise InputError(f"the labels differ in {plural(len(rows), 'row')}, first at {places}. {advice}")

    def read(self, place: FileColumn) -> Sourced:
        return self._columns[place.table][place.column]

    def read_all(self, places: Mapping[str, FileColumn]) -> dict[str, Sourced]:
        return {key: self.read(place) for key, place in places.items()}

    @property
    def label(self) -> FileColumn:
        if self.multilabel:
            raise InputError(f"this needs one column of labels, but {option('label', self.data.label)} is a pattern.")
        return next(iter(self.labels.values()))

    @property
    def classes(self) -> list[str]:
        """Those of every column of labels or predicted classes."""
        return self.read(self.label).values.dtype.categories.to_list()

    @property
    def chosen(self) -> dict[str, list[str]]:
        """The columns in use, by flag."""
        scores = list(dict.fromkeys(place.column for each in self.predictions for place in each.values()))
        chosen = {"label": [place.column for place in self.labels.values()]}
        chosen["predicted" if self.hard else "score"] = scores
        for flag, place in self.extras.items():
            chosen.setdefault("score" if flag == "confidence" else _as_typed(flag), []).append(place.column)
        return chosen | ({"id": [self.id]} if self.id and len(self.tables) > 1 else {})

    @property
    def columns_said(self) -> str:
        return ", ".join(f"{flag} {_some(names)}" for flag, names in self.chosen.items())

    def advice(self, refusal: str) -> str:
        """What to add to a refusal that quotes letters which may be garbled."""
        if not self._guessed or refusal.isascii() or option("encoding") in refusal:
            return ""
        return f" If the letters look wrong, the encoding is not {self._guessed}: pass {option('encoding')}."

    @property
    def source(self) -> str:
        return "; ".join(table.description for table in self.tables)

    def pos_label(self, classes: Sequence[str]) -> str | None:
        return None if self.data.pos_label is None else find_class(self.data.pos_label, classes)


def _as_typed(flag: str) -> str:
    """The extras of a repeated flag are `by`, `by 1` and so on."""
    return "by" if flag.startswith("by ") else flag


def _some(names: list[str]) -> str:
    return listing(names) if len(names) <= 3 else f"{names[0]!r} to {names[-1]!r} ({len(names):,})"
