"""Parquet, whose columns have types of their own."""

import glob
import os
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
_WIDEST_DECIMAL = 38  # digits that Polars can hold
# Or Polars panics at a time zone such as +05:30, even in a column that is not read.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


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
        plain = [at for at, dtype in enumerate(self._dtypes) if _is_plain(dtype)]
        head = {
            at: as_text(cells.alias("")).fill_null("").to_list()
            for at, cells in self._read(plain, 0, HEAD_ROWS).items()
        }
        rows = range(min(HEAD_ROWS, self.estimated_rows))
        return [[head[at][row] if at in head else "" for at in range(len(self.columns))] for row in rows]

    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        for column in columns:
            if not _is_plain(dtype := self._dtypes[column]):
                raise InputError(
                    f"Column {self.columns[column]!r} of {self.name} holds {dtype}, not one number or text a row. "
                    "Save it as text, or each of its values in a column of its own."
                )
        rows = max(_PIECE_CELLS // len(columns), 2**14)
        for start in range(0, self.estimated_rows, rows):
            yield Piece(self._read(columns, start, rows), range(start + 1, min(start + rows, self.estimated_rows) + 1))

    def _read(self, columns: Sequence[int], start: int, rows: int) -> dict[int, pl.Series]:
        wide = [at for at in columns if getattr(self._dtypes[at], "precision", 0) > _WIDEST_DECIMAL]
        usual = [at for at in columns if at not in wide]
        with self._explained():
            read = dict(zip(usual, self._frame.select(pl.nth(usual)).slice(start, rows).collect()))
        for at, cells in read.items():
            if isinstance(dtype := cells.dtype, pl.Datetime) and (dtype.time_zone or "").startswith(("+", "-")):
                read[at] = cells.alias("").to_physical().cast(pl.Datetime(dtype.time_unit, "UTC"))
        if wide:
            import duckdb

            chosen = ", ".join(f"#{at + 1}::DOUBLE AS c{at}" for at in wide)
            with duckdb.connect() as connection:
                file = connection.read_parquet(glob.escape(str(self._file.path.absolute())))
                read |= zip(wide, pl.DataFrame(file.select(chosen).limit(rows, start)))
        return read

    def place(self, line: int, column: int) -> str:
        return f"row {line} of {self.name}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
            raise InputError(f"{self.name} is a damaged or unfinished Parquet file. Fetch or save it again.") from error


def _is_plain(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or isinstance(dtype, pl.BaseExtension) or dtype in (pl.Binary, pl.Duration))
