"""Temporary folders that go with their owner, and the message for a full disk."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import polars as pl

from cutline.errors import InputError, option


class Scratch:
    """A folder that is removed by `remove`, when this object is dropped, or at exit."""

    def __init__(self) -> None:
        with explained():
            self.path = Path(tempfile.mkdtemp(prefix="cutline-"))
        self.remove = weakref.finalize(self, _remove, self.path, os.getpid())


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child leaves its parent's files alone
        shutil.rmtree(path, ignore_errors=True)


@contextmanager
def explained() -> Iterator[None]:
    """Around work on temporary files. DuckDB's errors reach here as Polars', so only their text tells them apart."""
    try:
        yield
    except (OSError, duckdb.Error, pl.exceptions.PolarsError) as error:
        reason = str(error).strip().partition("\n")[0]
        if "Out of Memory" in reason and "offload" not in reason:
            raise InputError(f"sorting ran out of memory. Raise {option('memory_limit')}.") from error
        raise InputError(
            f"the temporary files in {tempfile.gettempdir()} could not be written ({reason}). If the disk is full, "
            "free some 60 bytes a row, or set TMPDIR to a folder on a larger disk."
        ) from error
