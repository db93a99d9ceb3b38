"""Write docs/tutorial.ipynb and docs/tutorial.ko.ipynb from the pages of the same names. Needs the `test` extra."""

import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PAGES = [Path(__file__).resolve().parents[1] / "docs" / name for name in ("tutorial.md", "tutorial.ko.md")]
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
# What running a cell shows, and what is only for the page: printed text, pictures, comments, and saving a figure.
LEFT_OUT = r"^```text\n(?s:.*?)^```\n|^!\[.*\n|^<!--.*\n|\.savefig\(.*\)$"


def as_notebook(page: Path) -> nbformat.NotebookNode:
    text = re.sub(LEFT_OUT, "", page.read_text(encoding="utf-8"), flags=re.M)
    parts = re.split(r"^```python\n(.*?)^```$", text, flags=re.M | re.S)  # prose and code in turn
    makers = (new_markdown_cell, new_code_cell)
    cells = [makers[place % 2](part.strip(), id=f"cell-{place}") for place, part in enumerate(parts) if part.strip()]
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})


if __name__ == "__main__":
    for page in PAGES:
        nbformat.write(as_notebook(page), page.with_suffix(".ipynb"))
