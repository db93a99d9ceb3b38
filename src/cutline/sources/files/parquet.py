"""Parquet, whose columns have types of their own."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property

import polars as pl

from cutline.errors import InputError
from cutline.sources.files.labels import as_text
from cutline.sources.files.limits import HEAD_ROWS
from cutline.sources.files.names import column_names
from cutline.sources.files.source import Piece, Source
from cutline.sources.files.stored import Stored

_PIECE_CELLS = 2**22


class Parquet(Source):
    def __init__(self, file: Stored) -> None:
        self.name, self._file = file.name, file
        with self._explained():
            self._frame = pl.scan_parquet(file.path.absolute(), glob=False)
            schema = self._frame.collect_schema()
            self.columns = column_names(schema.names(), self.name)
            self.estimated_rows = self._frame.select(pl.len()).collect().item()
        self._dtypes = schema.dtypes()
        self.details = ["Parquet"]

    @cached_property
    def sample(self) -> list[list[str]]:  # type: ignore[override]
        with self._explained():
            head = self._frame.head(HEAD_ROWS).collect()
        columns = [as_text(column).fill_null("") if _is_plain(column.dtype) else [""] * len(head) for column in head]
        return [list(row) for row in zip(*columns)]

    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        for column in columns:
            if not _is_plain(dtype := self._dtypes[column]):
                raise InputError(
                    f"Column {self.columns[column]!r} of {self.name} holds {dtype}, not one number or text a row. "
                    "Save each value in a column of its own."
                )
        chosen = self._frame.select(pl.nth(columns))
        rows = max(_PIECE_CELLS // len(columns), 2**14)
        for start in range(0, self.estimated_rows, rows):
            with self._explained():
                frame = chosen.slice(start, rows).collect()
            yield Piece(dict(zip(columns, frame.get_columns())), range(start + 1, start + 1 + len(frame)))

    def place(self, line: int, column: int) -> str:
        return f"row {line} of {self.name}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise InputError(f"{self.name} is a damaged or unfinished Parquet file. Fetch or save it again.") from error


def _is_plain(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or dtype in (pl.Binary, pl.Duration))
