"""From what the user typed to files, and from a file's first bytes to its format. Extensions are not trusted."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from cutline.errors import InputError, listing, option, suggestion
from cutline.sources.files.delimited import Delimited
from cutline.sources.files.json_lines import JsonLines, is_json
from cutline.sources.files.names import natural_order
from cutline.sources.files.parquet import Parquet
from cutline.sources.files.source import Form, Source
from cutline.sources.files.stored import Stored, encoding_name

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    b"BZh9": "a bzip2 file",
    b"\xfd7zXZ": "an xz file",
    b"\x28\xb5\x2f\xfd": "a Zstandard file",
    b"ARROW1": "an Arrow file",
    b"\x93NUMPY": "a NumPy file",
    b"%PDF-": "a PDF file",
}


def find_paths(typed: str) -> list[Path]:
    """The file of that name, or else those that the glob matches, in natural order."""
    name = os.path.expanduser(typed)
    if os.path.isdir(name):
        raise InputError(f"{typed} is a folder. Name a file, or several as in '{os.path.join(typed, '*.parquet')}'.")
    if os.path.exists(name):
        return [Path(name)]
    if matches := [match for match in glob.glob(name, recursive=True) if os.path.isfile(match)]:
        return [Path(match) for match in sorted(matches, key=natural_order)]
    if "*" in name:
        raise InputError(f"No file matches {typed}.")
    beside = glob.glob(os.path.join(glob.escape(os.path.dirname(name)), "*"))
    advice = suggestion(name, beside) if 0 < len(beside) < 10_000 else ""
    raise InputError(f"There is no file {typed}. {advice if advice.endswith('?') else 'Check its name and folder.'}")


def _named_already(source: Source, form: Form) -> Source:
    if form.names:
        raise InputError(
            f"{source.name} names its own columns, {listing(source.columns)}. Leave out {option('names')}."
        )
    return source


def open_source(path: Path | None, wanted: Sequence[str], form: Form) -> Source:
    file = Stored(path)
    if file.head.startswith((b"PAR1\x15", *_WORKBOOKS)) or file.head[:4] == file.head[-4:] == b"PAR1":
        if file.gzipped:
            raise InputError(f"{file.name} is gzipped, but it is not text. Unpack it first.")
        if file.head.startswith(b"PAR1"):
            return _named_already(Parquet(file), form)
        from cutline.sources.files.workbook import Workbook

        return Workbook(file, wanted, form)
    for magic, kind in _OTHER_FORMATS.items():
        if file.head.startswith(magic):
            raise InputError(f"{file.name} is {kind}. Save the table as CSV, Parquet, Excel or JSON Lines.")
    encoding = form.encoding or file.encoding()
    with file.text(encoding) as text:
        start = text.block(4096)
    json = not form.separator and is_json(start)
    source = _named_already(JsonLines(file, encoding), form) if json else Delimited(file, encoding, wanted, form)
    if form.encoding is None and not encoding.startswith("utf"):
        source.guessed_encoding = encoding_name(encoding)
    return source
