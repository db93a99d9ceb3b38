"""What the workbook library does not tell, read from the XML inside an .xlsx file: its size, totals and error cells."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from cutline.errors import InputError
from cutline.sources.files.limits import LARGEST_WORKBOOK, MOST_SHEET_CELLS, MOST_SPARSE_CELLS
from cutline.sources.files.stored import Stored

_BOOK, _LINKS = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
_ERROR_CELL = re.compile(rb'<c r="([A-Z]+)([0-9]+)"[^>]* t="e"[^>/]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>([^<]+)</v>')


def check_size(file: Stored) -> None:
    with zipfile.ZipFile(file.path) as archive:
        if (size := sum(part.file_size for part in archive.infolist())) > LARGEST_WORKBOOK:
            raise InputError(
                f"{file.name} unpacks to {size / 2**20:,.0f} MiB, and the limit for a workbook is "
                f"{LARGEST_WORKBOOK // 2**20:,} MiB. Save the sheet as CSV."
            )
        for name in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            # The whole rectangle is loaded, so one far cell costs gigabytes. A filled cell takes some 30 bytes of XML.
            most = min(max(archive.getinfo(name).file_size, MOST_SPARSE_CELLS), MOST_SHEET_CELLS)
            with archive.open(name) as sheet:
                stated = re.findall(rb'<dimension ref="\w+:([A-Z]+)([0-9]+)"', sheet.read(4096))
            if stated and _area(stated) <= most:
                continue
            filled = re.findall(rb'<c r="([A-Z]+)([0-9]+)"[^>/]*>', archive.read(name))  # not merely formatted
            if _area(filled) > most:
                right = max(filled, key=lambda cell: (len(cell[0]), cell[0], int(cell[1])))
                ends = " and ".join(b"".join(cell).decode() for cell in dict.fromkeys([filled[-1], right]))
                raise InputError(
                    f"A sheet of {file.name} reaches to {ends}, which makes {_area(filled):,} cells to load. "
                    "Clear any stray cell far from the table, or save the table as CSV."
                )


def tables_with_totals(path: Path) -> set[tuple[int, int]]:
    """The first and last row, from 1, of each formatted table whose last row holds totals."""
    with zipfile.ZipFile(path) as archive:
        tables = [archive.read(name) for name in archive.namelist() if name.startswith("xl/tables/")]
    spans = (re.search(rb' ref="[A-Z]+([0-9]+):[A-Z]+([0-9]+)"', xml) for xml in tables if b'totalsRowCount="1"' in xml)
    return {(int(span[1]), int(span[2])) for span in spans if span}


def error_cells(path: Path, sheet: str) -> dict[int, dict[int, str]]:
    """Cells such as #DIV/0!, which the library reads as blank, by column and then row, both from 0."""
    found: dict[int, dict[int, str]] = {}
    with zipfile.ZipFile(path) as archive:
        if {_BOOK, _LINKS} <= set(archive.namelist()) and b' t="e"' in (xml := _sheet_xml(archive, sheet)):
            for letters, row, text in _ERROR_CELL.findall(xml):
                found.setdefault(_column_number(letters) - 1, {})[int(row) - 1] = text.decode(errors="replace")
    return found


def _sheet_xml(archive: zipfile.ZipFile, sheet: str) -> bytes:
    book, links = (ElementTree.fromstring(archive.read(name)) for name in (_BOOK, _LINKS))
    targets = {link.get("Id"): link.attrib["Target"] for link in links}
    entry = next(entry for entry in book.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    return archive.read(str(PurePosixPath("/xl", targets[link]))[1:])


def _area(cells: Sequence[tuple[bytes, bytes]]) -> int:
    """The size of the rectangle from A1 that holds these cells, each given as its letters and its row."""
    widths = map(_column_number, {letters for letters, _ in cells})
    return max(widths, default=0) * max((int(row) for _, row in cells), default=0)


def _column_number(letters: bytes) -> int:
    """1, 2, ..., 27 for A, B, ..., AA."""
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))
