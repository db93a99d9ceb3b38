"""One JSON document: a list of rows, an object of columns, or any other form that pandas writes. It is read whole."""

import json
import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

import polars as pl

from cutline.errors import InputError, option, plural
from cutline.sources.files.header import NoHeaderError, advice_on_names
from cutline.sources.files.json_lines import DECODER, as_cell
from cutline.sources.files.limits import HEAD_ROWS, LARGEST_JSON
from cutline.sources.files.names import fold, hint
from cutline.sources.files.source import Form
from cutline.sources.files.stored import Stored
from cutline.sources.files.typed import Typed

_NOTE = re.compile(r"\n(?:#|//|```).*")  # lines that JSON Lines passes over too
Columns = dict[str, Sequence[Any]]


class JsonDocument(Typed):
    def __init__(self, file: Stored, encoding: str, wanted: Sequence[str], form: Form) -> None:
        self._encoding, self._wanted = encoding, set(map(fold, wanted))
        super().__init__(file, "JSON", form)
        self.details = file.details("JSON", encoding)

    def _open(self) -> tuple[pl.Schema, int]:
        with self._file.text(self._encoding) as text:
            whole = text.start(LARGEST_JSON + 1)
            if len(whole) > LARGEST_JSON:
                raise InputError(
                    f"{self.name} is one JSON document of over {LARGEST_JSON // 2**20} MiB, which is the limit. "
                    "Save it as JSON Lines or Parquet, which are read a part at a time."
                )
            text.as_utf8(whole, 1)
        try:
            columns = self._columns(DECODER.decode(_NOTE.sub("\n", "\n" + whole.lstrip("\ufeff"))[1:]))
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{self.name} is not valid JSON: {error}.") from None
        if len(lengths := set(map(len, columns.values()))) != 1:
            raise InputError(
                f"{self.name} is JSON, but not a table. Save a list of rows, such as "
                '[{"label": 1, "score": 0.9}], or lists of one length, such as {"label": [1], "score": [0.9]}.'
            )
        self._cells = list(columns.values())
        return pl.Schema(dict.fromkeys(columns, pl.String)), lengths.pop()

    def _read(self, columns: Sequence[int], start: int, rows: int) -> dict[int, pl.Series]:
        return {
            at: pl.Series([*map(as_cell, self._cells[at][start : start + rows])], dtype=pl.String) for at in columns
        }

    def _columns(self, document: Any) -> Columns:
        if _all(document, list):
            return self._named(document, self._form.names)
        if self._form.names:
            raise InputError(f"{self.name} names its own columns. Leave out {option('names')}.")
        if not isinstance(document, dict):
            return _of_records(document) if _all(document, dict) else {}
        if isinstance(document.get("columns"), list) and _all(document.get("data"), list):
            return self._named(document["data"], document["columns"])
        lists = {key: value for key, value in document.items() if isinstance(value, list)}
        if any(hint(key) == "label" and not isinstance(value, list | dict) for key, value in document.items()):
            return _of_records([document])  # JSON Lines of one row
        if len(tables := [value for value in lists.values() if _all(value, dict)]) == 1:
            return _of_records(tables[0])
        if lists:
            return dict(lists)
        if not _all([*document.values()], dict):
            return _of_records([document])
        # Columns of rows, or rows of columns. Row keys are numbers, or else the more numerous.
        inner = {key: None for each in document.values() for key in each}
        if self._merit(inner) > self._merit(document):
            return {"index": [*document]} | _of_records([*document.values()])
        return {"index": [*inner]} | {key: [*map(column.get, inner)] for key, column in document.items()}

    def _merit(self, names: dict[str, Any]) -> tuple[int, bool, int]:
        first = [*islice(names, HEAD_ROWS)]
        return len(self._wanted.intersection(map(fold, first))), not all(map(str.isdigit, first)), -len(names)

    def _named(self, rows: list[list[Any]], names: Sequence[Any] | None) -> Columns:
        if not names:
            raise NoHeaderError(f"{self.name} has no column names. Give them with {advice_on_names(len(rows[0]))}.")
        for number, row in enumerate(rows, 1):
            if len(row) != len(set(map(str, names))):
                found = f"{plural(len(row), 'value')} for {plural(len(set(map(str, names))), 'different name')}"
                raise InputError(f"Row {number} of {self.name} has {found}. Give each column a name of its own.")
        return dict(zip(map(str, names), zip(*rows)))


def _all(values: Any, kind: type) -> bool:
    return isinstance(values, list) and set(map(type, values)) == {kind}


def _of_records(rows: list[dict[str, Any]]) -> Columns:
    return {key: [row.get(key) for row in rows] for key in {key: None for row in rows for key in row}}
