"""Text as a terminal shows it: how wide it is, and where it is cut."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

WIDTH = 80


def visible(text: str) -> str:
    """Text with its control codes spelled out, so that a terminal shows them and does not obey them."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def width(text: str) -> int:
    """The columns that a terminal gives to text: two to a Korean letter, and none to an accent."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _fitting(text: str, room: int) -> str:
    """The longest start of `text` that fits."""
    start = text[:room]
    while width(start) > room:
        start = start[:-1]
    return start


def _shorten(text: str, room: int) -> str:
    """Without its middle, since similar names mostly differ at an end."""
    if width(text) <= room:
        return text
    end = _fitting(text[::-1], (room - 2) // 2)[::-1]
    return f"{_fitting(text, room - 2 - width(end))}..{end}"


def shorten_apart(names: Sequence[str], room: int) -> list[str]:
    """Names that would come out alike are shown from where they start to differ."""
    short = {name: _shorten(name, room) for name in names}
    for name, shown in list(short.items()):
        if twins := [other for other in names if other != name and _shorten(other, room) == shown]:
            alike = min(sum(1 for _ in takewhile(bool, map(eq, name, twin))) for twin in twins)
            rest = name[max(alike - 2, 0) :]
            short[name] = f"..{rest}" if width(rest) <= room - 2 else f"..{_fitting(rest, room - 4)}.."
    return [short[name] for name in names]


def wrap(text: str, room: int = WIDTH) -> list[str]:
    """Lines broken at spaces, but not inside an interval or after a comparison sign."""
    lines: list[str] = []
    for word in re.findall(r"\[[^ \]]+ [^ \]]+\]\S*|[<>]= \S+|\S+", visible(text)):
        if lines and width(lines[-1]) + 1 + width(word) <= room:
            lines[-1] += " " + word
            continue
        while word:
            lines.append(_fitting(word, room))
            word = word[len(lines[-1]) :]
    return lines
