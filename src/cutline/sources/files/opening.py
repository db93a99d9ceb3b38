"""From what the user typed to files, and from a file's first bytes to its format. Extensions are not trusted."""

import glob
import os
import re
from collections.abc import Sequence
from pathlib import Path

from cutline.errors import InputError, listing, option, suggestion
from cutline.sources.files.delimited import Delimited
from cutline.sources.files.encodings import encoding_name
from cutline.sources.files.json_document import JsonDocument
from cutline.sources.files.json_lines import JsonLines, json_kind
from cutline.sources.files.names import natural_order
from cutline.sources.files.parts import find_parts
from cutline.sources.files.source import Form, Source
from cutline.sources.files.stored import Stored
from cutline.sources.files.typed import Columnar, Statistical

_MAGIC = {
    "Excel": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "Parquet": rb"PAR1(\x15|.*PAR1\Z)",
    "Feather": rb"ARROW1\0",
    "Arrow stream": rb"\xff{4}..\0\0",
    "Stata": rb"<stata_dta>|[n-s][\x01\x02]\x01\0",
    "SPSS": rb"\$FL[23]@",
}
_UNREAD = {
    "a NumPy file": rb"\x93NUMPY",
    "a PDF file": rb"%PDF-",
    "in the first version of Feather": rb"FEA1\0",
    "a tar archive": rb".{257}ustar(\0|  \0)",
}


def find_paths(typed: str) -> list[Path]:
    """The file of that name, the parts in that folder, or else those that the glob matches, in natural order."""
    name = os.path.expanduser(typed)
    if os.path.isdir(name):
        return find_parts(name)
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


def _kind(file: Stored, magic: dict[str, bytes]) -> str | None:
    return next((kind for kind, start in magic.items() if re.match(start, file.head, re.DOTALL)), None)


def open_source(path: Path | None, wanted: Sequence[str], form: Form) -> Source:
    file = Stored(path)
    if kind := _kind(file, _UNREAD):
        raise InputError(f"{file.name} is {kind}. Save the table as CSV, Parquet, Excel or JSON Lines.")
    if not (kind := _kind(file, _MAGIC)):
        return _open_text(file, wanted, form)
    if file.packing:
        raise InputError(f"{file.name} is {kind} in {file.packing}, and only text is read that way. Unpack it first.")
    if kind == "Excel":
        from cutline.sources.files.workbook import Workbook

        return Workbook(file, wanted, form)
    return _named_already((Statistical if kind in ("Stata", "SPSS") else Columnar)(file, kind, form), form)


def _open_text(file: Stored, wanted: Sequence[str], form: Form) -> Source:
    encoding = form.encoding or file.encoding()
    with file.text(encoding) as text:
        json = None if form.separator else json_kind(text.first_lines())
    source: Source
    if json == "document":
        source = JsonDocument(file, encoding, wanted, form)
    else:
        source = _named_already(JsonLines(file, encoding), form) if json else Delimited(file, encoding, wanted, form)
    if form.encoding is None and not encoding.startswith("utf"):
        source.guessed_encoding = encoding_name(encoding)
    return source
