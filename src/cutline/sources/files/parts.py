"""A folder of parts, as Spark, Dask, Arrow and DuckDB write one table."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from cutline.errors import InputError, listing
from cutline.sources.files.names import natural_order
from cutline.sources.files.source import Piece, Source

_PART = re.compile(r"(part|chunk|shard)[-_.]?\d|data[-_.]\d|0\d{4}|[0-9a-f-]{32}|.*\d-of-\d")
_COUNTER = re.compile(r"[0-9a-f-]{16,}|\d+")
_NOT_WHOLE = {
    "_temporary": "is still being written, or its job failed",
    "_delta_log": "is a Delta table, whose files may hold deleted rows",
    ".hoodie": "is a Hudi table, whose files may hold deleted rows",
}


def find_parts(folder: str) -> list[Path]:
    """Any other folder may hold several tables, such as two models' predictions, which must not be pooled unasked."""
    for name, problem in _NOT_WHOLE.items():
        if Path(folder, name).exists():
            raise InputError(f"{folder} {problem}. Read it with its own library, and save the rows as Parquet.")
    found = []
    for parent, folders, files in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if "=" in name or not name.startswith(("_", "."))]
        found += [Path(parent, name) for name in files if not name.startswith(("_", "."))]
    found.sort(key=lambda path: natural_order(str(path)))
    keys = [partition_of(path, folder) for path in found]
    fitting = (
        len(key) == len(path.relative_to(folder).parent.parts) and (key or _PART.match(path.name))
        for path, key in zip(found, keys)
    )
    kinds = {(path.suffix if key else _COUNTER.sub("", path.name), *key) for path, key in zip(found, keys)}
    announced = {int(total) for path in found for total in re.findall(r"\d-of-(\d+)", path.name)}
    if not all(fitting) or len(kinds) != 1 or (announced and not keys[0] and announced != {len(found)}):
        names = listing([str(path.relative_to(folder)) for path in found], 3) or "no file"
        glob = os.path.join(folder, f"*{found[0].suffix if found else '.parquet'}")
        raise InputError(
            f"{folder} is a folder with {names}, which are not the parts of one table, or not all of them. "
            f"Name a file, or several as in '{glob}'."
        )
    return [path for path in found if path.stat().st_size] or found  # Spark writes an empty file for no rows


def partition_of(path: Path, folder: str) -> dict[str, str | None]:
    """The columns that are in the names of a part's folders, as in `site=north/`."""
    pairs = (map(unquote, name.split("=", 1)) for name in path.relative_to(folder).parent.parts if "=" in name)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


class Part(Source):
    """A file, with the columns of its partition after its own."""

    def __init__(self, file: Source, partition: dict[str, str | None]) -> None:
        added = {key: value for key, value in partition.items() if key not in file.columns}
        self._file, self._added = file, dict(enumerate(added.values(), len(file.columns)))
        self.name, self.columns, self.details = file.name, [*file.columns, *added], file.details
        self.estimated_rows, self.decimal = file.estimated_rows, file.decimal
        self.guessed_encoding, self.value_labels = file.guessed_encoding, file.value_labels

    @property
    def sample(self) -> list[list[str]]:  # type: ignore[override]
        return [[*row, *(value or "" for value in self._added.values())] for row in self._file.sample]

    def list_width(self, column: int) -> int:
        return 0 if column in self._added else self._file.list_width(column)

    def pieces(self, columns: Sequence[int], numbers: Collection[int]) -> Iterator[Piece]:
        own = [at for at in columns if at not in self._added] or [0]
        for read, lines in self._file.pieces(own, set(own) & set(numbers)):
            for at in self._added.keys() & columns:
                read[at] = pl.repeat(self._added[at], len(lines), dtype=pl.String, eager=True)
            yield Piece(read, lines)
        self.empty_rows = self._file.empty_rows

    def place(self, line: int, column: int) -> str:
        return self._file.place(line, column)
