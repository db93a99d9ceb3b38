"""A report as Markdown, as GitHub reads it."""

import re
from collections.abc import Sequence

from cutline.render.characters import visible
from cutline.render.model import Block, Facts, Grid, Notes, Paragraph, Report

_MARKUP = re.compile(
    r"""[\\`*|~$]                            # always
    | <(?=[A-Za-z/!?]) | &(?=[\w\#]+;)       # a tag, an address or an entity
    | (?<=\])[(\[:] | (?<![^\W_])_ | _(?![^\W_])  # a link, or emphasis
    | ^[\#>+-](?![\d.=]) | :(?=//) | (?<=www)\.   # the start of a block, or an address that would become a link""",
    re.VERBOSE,
)


def escape(text: str) -> str:
    """Text that is shown as it is. A joiner of no width keeps `@name` from calling anybody."""
    escaped = _MARKUP.sub(r"\\\g<0>", visible(text.strip()))
    return re.sub(r"(?<!\w)@(?=\w)", "@&#8288;", escaped)


def as_markdown(report: Report) -> str:
    return "\n\n".join(filter(None, map(_block, report.blocks)))


def _block(block: Block) -> str:
    if isinstance(block, Facts):
        return "\n".join(f"- **{escape(label)}:** {escape(text)}" for label, text in block.rows)
    if isinstance(block, Notes):
        return "\n>\n".join(f"> **Note:** {escape(note)}" for note in block.notes)
    if isinstance(block, Grid):
        return _grid(block)
    return escape(block.text) if isinstance(block, Paragraph) else ""


def _grid(grid: Grid) -> str:
    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(cells)} |"

    header, *rows = ([*map(escape, cells)] for cells in (grid.header, *grid.texts))
    rule = [":--" if column < grid.names else "--:" for column in range(len(header))]
    table = "\n".join(map(line, [header, rule, *rows]))
    return f"{table}\n\n{escape(grid.footnote)}" if grid.footnote else table
