"""A report as plain text, 80 columns wide."""

import re
from collections.abc import Callable, Sequence

from cutline.formatting import as_number
from cutline.render.characters import WIDTH, shorten_apart, visible, width, wrap
from cutline.render.model import Block, Cell, Facts, Grid, Notes, Paragraph, Report

GAP = "  "
LONGEST_NAME = 40
SHORTEST_NAME = 12
Emphasis = Callable[[str], str]


def as_text(report: Report, emphasis: Emphasis = str) -> str:
    """Blocks with an empty line between them, but facts and notes run on. `emphasis` marks labels and headers."""
    shown = _facts_joined(report.blocks)
    lines: list[str] = []
    for before, block in zip([None, *shown], shown):
        if before and not (isinstance(block, Notes) and isinstance(before, Facts | Notes)):
            lines.append("")
        lines += _lines(block, emphasis)
    return "\n".join(lines)


def _facts_joined(blocks: list[Block]) -> list[Block]:
    joined: list[Block] = []
    for block in blocks:
        if isinstance(block, Facts) and joined and isinstance(last := joined[-1], Facts):
            joined[-1] = Facts([*last.rows, *block.rows])
        else:
            joined.append(block)
    return joined


def _lines(block: Block, emphasis: Emphasis) -> list[str]:
    if isinstance(block, Grid):
        return _table(block, emphasis) + wrap(block.footnote)
    if isinstance(block, Facts):
        indent = max(width(label) for label, _ in block.rows) + len(GAP)
        return [line for label, text in block.rows for line in _hanging(label, text, indent, emphasis)]
    if isinstance(block, Notes):
        return [line for note in block.notes for line in _hanging("Note:", note, len("Note: "), emphasis)]
    return wrap(block.text) if isinstance(block, Paragraph) else []


def _hanging(label: str, text: str, indent: int, emphasis: Emphasis) -> list[str]:
    first, *rest = wrap(text, WIDTH - indent) or [""]
    return [emphasis(label) + " " * (indent - width(label)) + first, *(" " * indent + line for line in rest)]


def _table(table: Grid, emphasis: Emphasis) -> list[str]:
    """A table that is too wide gives up its intervals' leading zeros, then long names, and at last is folded."""
    columns = [[visible(cell) for cell in column] for column in zip(table.header, *table.texts)]
    named = list(zip(columns, zip(table.header, *table.rows, *table.totals)))[: table.names]
    names = [_shortened(*column, LONGEST_NAME) for column in named]
    headers = [column[0] for column in columns[table.names :]]
    numbers = [
        [header, *column[1:]]
        for header, column in zip(_shortened(headers, headers, LONGEST_NAME), columns[table.names :])
    ]
    if _span(names + numbers) > WIDTH:
        numbers = [[header, *map(_without_zeros, cells)] for header, *cells in numbers]
    room = (WIDTH - _span(numbers) - len(GAP) * len(names)) // max(len(names), 1)
    if names and _span(names + numbers) > WIDTH:
        room = room if room >= SHORTEST_NAME else LONGEST_NAME // len(names) - len(GAP)
        names = [_shortened(*column, room) for column in named]
    names, numbers = [_padded(column, left=True) for column in names], [_aligned(column) for column in numbers]
    lines: list[str] = []
    for part in _folded(numbers, WIDTH - _span(names) - len(GAP)):
        header, *rows = (GAP.join(cells).rstrip() for cells in zip(*names, *part))
        lines += [""] * bool(lines) + [emphasis(header)] * bool(header) + rows
    return lines


def _shortened(texts: Sequence[str], cells: Sequence[Cell], room: int) -> list[str]:
    """Only names are shortened, and never a number, even one that serves as a name."""
    return [
        short if short == text or (isinstance(cell, str) and as_number(cell) is None) else text
        for text, cell, short in zip(texts, cells, shorten_apart(texts, room))
    ]


def _without_zeros(cell: str) -> str:
    value, bracket, interval = cell.partition("[")
    return value + bracket + re.sub(r"(?<![\d,])0\.", ".", interval)


def _span(columns: Sequence[Sequence[str]]) -> int:
    return sum(max(map(width, column)) + len(GAP) for column in columns) - len(GAP)


def _padded(column: Sequence[str], left: bool) -> list[str]:
    room = max(map(width, column))
    return [cell + " " * (room - width(cell)) if left else " " * (room - width(cell)) + cell for cell in column]


def _aligned(column: Sequence[str]) -> list[str]:
    """Numbers end together, but those with intervals start together."""
    return _padded(column, left=any("[" in cell for cell in column[1:]))


def _folded(columns: list[list[str]], room: int) -> list[list[list[str]]]:
    parts: list[list[list[str]]] = [[]]
    for column in columns:
        if parts[-1] and _span([*parts[-1], column]) > room:
            parts.append([])
        parts[-1].append(column)
    return parts
