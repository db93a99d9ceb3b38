"""Formats whose columns have names and types of their own: Parquet, Arrow, Stata and SPSS."""

import glob
import os
from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import polars as pl

from cutline.errors import InputError, option
from cutline.sources.files.labels import as_text
from cutline.sources.files.limits import HEAD_ROWS
from cutline.sources.files.lists import as_lists, holds_lists, list_width
from cutline.sources.files.names import column_names, hint
from cutline.sources.files.source import Form, Piece, Source
from cutline.sources.files.stored import Stored

_PIECE_CELLS = 2**22
_FEWEST_ROWS = 2**14  # of a piece
_WIDEST_DECIMAL = 38  # digits that Polars can hold
# Or Polars panics at a time zone such as +05:30, even in a column that is not read.
os.environ.setdefault("POLARS_IGNORE_TIMEZONE_PARSE_ERROR", "1")


class Typed(Source):
    """A file from which any run of rows can be read."""

    _errors: tuple[type[BaseException], ...] = (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError)
    _remedy = "Fetch or save it again."

    def __init__(self, file: Stored, kind: str, form: Form) -> None:
        self.name, self.details, self._file, self._form, self._kind = file.name, [kind], file, form, kind
        with self._explained():
            schema, self.estimated_rows = self._open()
        self.columns, self._dtypes = column_names(schema.names(), self.name), schema.dtypes()

    @abstractmethod
    def _open(self) -> tuple[pl.Schema, int]:
        """The columns, and the number of rows."""

    @abstractmethod
    def _read(self, columns: Sequence[int], start: int, rows: int) -> dict[int, pl.Series]: ...

    @cached_property
    def sample(self) -> list[list[str]]:  # type: ignore[override]
        """Lists are left out unless their name speaks of scores, since an embedding or an image is long."""
        shown = [
            at
            for at, dtype in enumerate(self._dtypes)
            if _is_plain(dtype) or (holds_lists(dtype) and hint(self.columns[at]) in ("score", "predicted"))
        ]
        with self._explained():
            head = {
                at: _as_cells(self.labelled(at, cells.alias("")))
                for at, cells in self._read(shown, 0, HEAD_ROWS).items()
            }
        rows = range(min(HEAD_ROWS, self.estimated_rows))
        return [[head[at][row] if at in head else "" for at in range(len(self.columns))] for row in rows]

    def list_width(self, column: int) -> int:
        if not (holds_lists(self._dtypes[column]) or self._dtypes[column] == pl.String):
            return 0
        with self._explained():
            return list_width(_as_cells(self._read([column], 0, HEAD_ROWS)[column]))

    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        for column in columns:
            if not (_is_plain(dtype := self._dtypes[column]) or holds_lists(dtype)):
                raise not_plain(f"Column {self.columns[column]!r} of {self.name}", dtype)
        cells = sum(max(self.list_width(at), 1) if holds_lists(self._dtypes[at]) else 1 for at in columns)
        rows = max(_PIECE_CELLS // cells, _FEWEST_ROWS)
        for start in range(0, self.estimated_rows, rows):
            with self._explained():
                read = self._read(columns, start, rows)
            yield Piece(read, range(start + 1, min(start + rows, self.estimated_rows) + 1))

    def place(self, line: int, column: int) -> str:
        return f"row {line} of {self.name}"

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except self._errors as error:
            raise InputError(f"{self.name} is a damaged or unfinished {self._kind} file. {self._remedy}") from error


class Columnar(Typed):
    def _scan(self) -> pl.LazyFrame:
        path = self._file.path.absolute()
        if self._kind == "Arrow stream":  # which has no index of its rows
            return pl.read_ipc_stream(path).lazy()
        return (pl.scan_parquet if self._kind == "Parquet" else pl.scan_ipc)(path, glob=False)

    def _open(self) -> tuple[pl.Schema, int]:
        self._frame = self._scan()
        return self._frame.collect_schema(), self._frame.select(pl.len()).collect().item()

    def _read(self, columns: Sequence[int], start: int, rows: int) -> dict[int, pl.Series]:
        wide = [at for at in columns if getattr(self._dtypes[at], "precision", 0) > _WIDEST_DECIMAL]
        usual = [at for at in columns if at not in wide]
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


class Statistical(Typed):
    """Stata and SPSS. What the file declares as missing, such as 99 or `.a`, is missing."""

    def _open(self) -> tuple[pl.Schema, int]:
        try:
            import pyreadstat
        except ImportError:
            raise InputError(
                f"{self.name} is a {self._kind} file, which needs pyreadstat: pip install 'cutline[stata-spss]'."
            ) from None
        self._errors = (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError)
        self._remedy = f"Save it again, or if its text is in an old encoding, pass {option('encoding')}."
        self._reader = pyreadstat.read_dta if self._kind == "Stata" else pyreadstat.read_sav
        first, about = self._call(row_limit=HEAD_ROWS)[0], self._call(metadataonly=True)[1]
        self._names, labels = first.columns, about.variable_value_labels
        self.value_labels = {at: labels[name] for at, name in enumerate(self._names) if labels.get(name)}
        self._narrow = {at for at, name in enumerate(self._names) if about.readstat_variable_types[name] == "float"}
        return first.schema, about.number_rows or len(self._call(usecols=self._names[:1])[0])

    def _call(self, **options: Any) -> Any:
        return self._reader(str(self._file.path), output_format="polars", encoding=self._form.encoding, **options)

    def _read(self, columns: Sequence[int], start: int, rows: int) -> dict[int, pl.Series]:
        frame = self._call(usecols=[self._names[at] for at in columns], row_offset=start, row_limit=rows)[0]
        read = {at: frame[self._names[at]] for at in columns}
        # Stata's usual type comes widened, and a score of 0.35 would then fall short of a threshold of 0.35.
        return read | {
            at: read[at].cast(pl.Float32) for at in columns if at in self._narrow and read[at].dtype.is_float()
        }


def not_plain(name: str, dtype: pl.DataType) -> InputError:
    return InputError(
        f"{name} holds {dtype}, not one number or text a row. "
        "Save it as text, or each of its values in a column of its own."
    )


def _is_plain(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or isinstance(dtype, pl.BaseExtension) or dtype in (pl.Binary, pl.Duration))


def _as_cells(cells: pl.Series) -> list[str]:
    if cells.dtype.is_nested():
        entries = as_lists(cells.alias("")).list.eval(pl.element().cast(pl.String).fill_null("nan"))
        cells = "[" + entries.list.join(", ") + "]"
    return as_text(cells.alias("")).fill_null("").to_list()
