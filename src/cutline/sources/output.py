"""Writing files: whole or not at all, and never over an input."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from cutline.errors import InputError

if TYPE_CHECKING:
    import polars as pl

PathLike = str | os.PathLike[str]
TABLE_SUFFIXES = (".csv", ".parquet")

_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_NUMBER = r"^[+-]?([0-9]+\.?[0-9]*([eE][+-]?[0-9]+)?|inf)$"


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a path that cannot be written, or that is an input. Call it before long work."""
    target = _resolved(path)
    if os.path.isdir(target):
        raise InputError(f"{path} is a folder. Name a file to write.")
    if not os.path.isdir(target.parent):
        raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}. Create it first.")
    exists = os.path.exists(target)
    for source in inputs:
        if exists and os.path.exists(source) and os.path.samefile(source, target):
            raise InputError(f"Writing {path} would replace the input {source}. Choose another name.")
    if exists and not os.path.isfile(target):
        raise InputError(f"{path} is not an ordinary file. Name a file to write.")
    if not os.access(target.parent, os.W_OK) or (exists and not os.access(target, os.W_OK)):
        raise InputError(f"Cannot write {path}: permission denied. Choose another place.")


def write_whole(path: PathLike, write: Callable[[Path], object], inputs: Iterable[PathLike] = ()) -> None:
    """Have `write` fill a draft with the same extension, which then takes the place of `path` in one step."""
    check_output(path, inputs)
    target = _resolved(path)
    draft = target.with_name(f".cutline-{secrets.token_hex(6)}{Path(path).suffix}")
    try:
        try:
            write(draft)
            with draft.open("rb+") as written:
                os.fsync(written.fileno())  # some file systems report a full disk only now
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except Exception as raised:
        error: BaseException | None = raised
        while error and not isinstance(error, OSError):  # Matplotlib fails again while it closes an unfinished PDF
            error = error.__context__
        if not isinstance(error, OSError):
            raise
        # Polars passes on the system's words but not its number.
        full = any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))
        cause = "the disk is full. Free some space or choose another place" if full else error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}.") from error


def write_text(path: PathLike, text: str) -> None:
    write_whole(path, lambda draft: draft.write_text(text, encoding="utf-8"))


def write_table(frame: "pl.DataFrame", path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write CSV or Parquet, by the extension. In CSV, text that a spreadsheet would run gets a leading apostrophe."""
    suffix = Path(path).suffix.lower()
    if suffix not in TABLE_SUFFIXES:
        raise InputError(f"Cannot tell what to write to {path}. End its name in {' or '.join(TABLE_SUFFIXES)}.")
    write_whole(path, lambda draft: (_write_csv if suffix == ".csv" else _write_parquet)(frame, draft), inputs)


def _write_csv(frame: "pl.DataFrame", path: Path) -> None:
    import polars as pl

    def harmless(text: pl.Series) -> pl.Series:
        runs = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
        return ("'" + text).zip_with(runs.fill_null(False), text)

    texts = (pl.String, pl.Categorical, pl.Enum)
    columns = [harmless(column.cast(pl.String)) if column.dtype in texts else column for column in frame]
    # Where semicolons or tabs separate cells, a spreadsheet would start a new one inside unquoted text.
    names = harmless(pl.Series(frame.columns, dtype=pl.String))
    splits = any(text.str.contains("[;\t]").any() for text in (names, *columns) if text.dtype == pl.String)
    pl.DataFrame(dict(zip(names, columns))).write_csv(path, quote_style="non_numeric" if splits else "necessary")


def _write_parquet(frame: "pl.DataFrame", path: Path) -> None:
    import polars as pl

    try:
        frame.write_parquet(path)
    except pl.exceptions.ComputeError as error:  # how it reports a failed write
        raise OSError(str(error)) from error


def _resolved(path: PathLike) -> Path:
    """Through links, so that writing to a link changes the file that it points to."""
    return Path(os.path.realpath(os.path.expanduser(path)))
