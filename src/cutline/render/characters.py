"""Text as a terminal shows it: how wide it is, and where it is cut."""

import re
from collections.abc import Sequence
from itertools import takewhile
from operator import eq

WIDTH = 80
MINUS = " - "
SHORTEST_PAIR = 21  # with less room, each side would be mostly dots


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


def _around(name: str, place: int, room: int) -> str:
    """The start of a name, and what it has from just before `place`."""
    start, rest = _fitting(name[: max(place - 2, 0)], (room - 4) // 3), name[max(place - 2, 0) :]
    room -= width(start) + 2
    return f"{start}..{rest}" if width(rest) <= room else f"{start}..{_fitting(rest, room - 2)}.."


def _apart(names: Sequence[str], room: int) -> dict[str, str]:
    """Names that would come out alike show where they start to differ, and are numbered if that is not enough."""
    short = {name: _shorten(name, room) for name in names}
    for twins in _twins(short):
        alike = sum(takewhile(bool, map(eq, min(twins), max(twins))))
        short |= {name: _around(name, alike, room) for name in twins}
    for twins in _twins(short):
        for name in twins:
            number = f" #{[*short].index(name) + 1}"
            short[name] = _shorten(name, room - len(number)) + number
    return short


def _twins(short: dict[str, str]) -> list[list[str]]:
    alike: dict[str, list[str]] = {}
    for name, shown in short.items():
        alike.setdefault(shown, []).append(name)
    return [names for names in alike.values() if len(names) > 1]


def shorten_apart(labels: Sequence[str], room: int) -> list[str]:
    """Different names stay different: also after their ranks, as in `1. a`, and on each side of `a - b`."""
    ranks = [rank[0] if (rank := re.match(r"\d+\. ", label)) else "" for label in labels]
    names = [label.removeprefix(rank) for label, rank in zip(labels, ranks)]
    left = room - max(map(len, ranks), default=0)
    pairs = {name: name.split(MINUS) for name in names if name.count(MINUS) == 1 and left >= SHORTEST_PAIR}
    sides = _apart([side for pair in pairs.values() for side in pair], (left - len(MINUS)) // 2)
    short = _apart([name for name in names if name not in pairs], left)
    short |= {name: MINUS.join(sides[side] for side in pair) for name, pair in pairs.items()}
    return [label if width(label) <= room else rank + short[name] for label, rank, name in zip(labels, ranks, names)]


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
