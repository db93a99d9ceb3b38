"""JSON Lines: one object a line. The columns are the keys of the first lines."""

import json
import re
from array import array
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal

import polars as pl

from cutline.errors import InputError
from cutline.sources.files.limits import HEAD_ROWS
from cutline.sources.files.names import PADDING, column_names
from cutline.sources.files.source import Piece, Source
from cutline.sources.files.stored import HEAD_BYTES, Stored, block_size, split_lines

# Numbers stay as they were written. Python's NaN is not JSON, but it is common, and it means missing.
DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda word: None if word == "NaN" else word)


def json_kind(start: str) -> Literal["lines", "document"] | None:
    """Which JSON a text starts like. One line of JSON above a CSV header is only a note."""
    lines = [line for line in (line.strip(PADDING) for line in split_lines(start)) if _holds_data(line)]
    if not re.match(r'\[?\s*\{\s*["}]|\[\s*\[', "".join(line[:99] for line in lines[:3])):
        return None
    if len(lines) > 1 and lines[1][0].isalnum():
        return None
    return "lines" if len(lines) > 1 and lines[0][0] + lines[0][-1] == "{}" else "document"


def _holds_data(line: str) -> bool:
    return bool(line) and not line.startswith(("#", "//", "```"))


class JsonLines(Source):
    def __init__(self, file: Stored, encoding: str) -> None:
        self.name, self._file, self._encoding = file.name, file, encoding
        with file.text(encoding) as text:
            head = text.block(HEAD_BYTES // 4)
            text.as_utf8(head, 1)
        lines = split_lines(head)
        objects = [found for _, found in self._objects(lines[:HEAD_ROWS], 1)]
        self._keys = list({key: None for found in objects for key in found})
        self.columns = column_names(self._keys, self.name)
        self.sample = [[as_cell(found.get(key)) or "" for key in self._keys] for found in objects]
        self.estimated_rows = round(file.size * len(lines) / len(head.encode(encoding)))
        self.details = file.details("JSON Lines", encoding)

    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        keys = {column: self._keys[column] for column in columns}
        line = 1
        with self._file.text(self._encoding) as text:
            while block := text.block(block_size(len(columns))):
                lines = range(line, line + block.count("\n"))
                yield _quickly(text.as_utf8(block, line), lines, keys) or self._carefully(block, line, keys)
                line = lines.stop

    def _carefully(self, block: str, first: int, keys: dict[int, str]) -> Piece:
        objects = dict(self._objects(split_lines(block), first))
        columns = {
            column: pl.Series([as_cell(found.get(key)) for found in objects.values()], dtype=pl.String)
            for column, key in keys.items()
        }
        return Piece(columns, array("q", objects))

    def _objects(self, lines: Sequence[str], first: int) -> Iterator[tuple[int, dict[str, Any]]]:
        for number, line in enumerate(lines, first):
            if not _holds_data(line := line.strip(PADDING)):
                continue
            found = None
            with suppress(ValueError, RecursionError):
                found = DECODER.decode(line)
            if not isinstance(found, dict):
                raise InputError(
                    f"Line {number} of {self.name} is not one JSON object: {line[:60]!r}. "
                    'JSON Lines has one whole row on each line, such as {"label": 1, "score": 0.9}.'
                )
            yield number, found


def _quickly(block: bytes, lines: range, keys: dict[int, str]) -> Piece | None:
    """None if Polars fails, which does not say where, or skips empty lines, which moves every place after them."""
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_ndjson(block, schema=dict.fromkeys(keys.values(), pl.String))
        if len(frame) == len(lines):
            return Piece(dict(zip(keys, frame.get_columns())), lines)
    return None


def as_cell(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else json.dumps(value)
