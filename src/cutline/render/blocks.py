"""What a summary is made of. A terminal, a notebook and a web page each lay these out in their own way.

Every string is plain text and may hold anything that a user typed: whoever lays it out escapes it.
"""

from typing import NamedTuple


class Facts(NamedTuple):
    """Short statements, each after a label."""

    rows: list[tuple[str, str]]


class Table(NamedTuple):
    """The first `names` columns hold names, and the others numbers. `footnote` goes right below."""

    header: list[str]
    rows: list[list[str]]
    footnote: str = ""
    names: int = 1


class Paragraph(NamedTuple):
    text: str


class Notes(NamedTuple):
    """What a reader should know before trusting the numbers. There may be none."""

    notes: list[str]


Block = Facts | Table | Paragraph | Notes
