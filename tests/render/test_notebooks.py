"""What a real kernel shows, and that the tutorial's notebooks and its translation keep up with it."""

import hashlib
import re
import runpy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "make_notebooks.py"))
ENGLISH, KOREAN = PAGES = SCRIPT["PAGES"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a notebook in a new kernel of this Python, and gives its cells of code."""
    monkeypatch.delenv("MPLBACKEND", raising=False)
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):  # not the user's own profile and kernels
        monkeypatch.setenv(name, str(tmp_path))

    def cells(notebook):
        NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
        return [cell for cell in notebook.cells if cell.cell_type == "code"]

    return cells


def shown(cell, kind):
    return [output.data[kind] for output in cell.outputs if kind in output.get("data", ())]


def printed(cells, stream):
    return "".join(output.text for cell in cells for output in cell.outputs if output.get("name") == stream)


def fenced(page, language=r"\w+"):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text("utf-8"), re.M | re.S)


def test_each_plot_shows_once_and_results_show_as_tables(run):
    images = {
        "import cutline\nev = cutline.evaluate('diagnosis', 'forest', 'malignant', data=cutline.demo())": 0,
        "ev.plot()": 1,
        "ev.plot();": 1,
        "figure = ev.plot()": 1,
        "figure": 1,
        "display(ev.plot())": 1,
        "ev.plot('roc')": 1,
        "ev.plot('roc').figure": 1,
        "for kind in ('roc', 'pr'):\n    ev.plot(kind)\nev.plot()": 3,
        "import matplotlib.pyplot as plt\nev.plot()\nplt.show()": 1,
        "page = ev.to_html()": 0,
        "cutline.use_terms('clinical');": 0,
        "ev.at(0.5)": 0,
    }
    cells = run(new_notebook(cells=[*map(new_code_cell, images)]))
    assert {cell.source: len(shown(cell, "image/png")) for cell in cells} == images
    (table,) = shown(cells[-1], "text/html")
    assert "<table" in table and "Sensitivity" in table
    assert printed(cells, "stderr") == ""


def test_the_notebook_runs_and_shows_what_the_page_does(run):
    """The Korean one has the same code."""
    cells = run(nbformat.read(ENGLISH.with_suffix(".ipynb"), 4))
    assert printed(cells, "stdout").split() == "".join(fenced(ENGLISH, "text")).split()
    assert [len(shown(cell, "image/png")) for cell in cells] == [
        code.count("savefig") for code in fenced(ENGLISH, "python")
    ]


@each_page
def test_the_notebook_is_current(page):
    saved = nbformat.read(page.with_suffix(".ipynb"), 4)
    nbformat.validate(saved)
    assert saved.cells == SCRIPT["as_notebook"](page).cells, "run scripts/make_notebooks.py"


def test_the_translation_is_of_the_present_tutorial():
    assert fenced(KOREAN) == fenced(ENGLISH)
    digest = hashlib.sha256(ENGLISH.read_text("utf-8").encode()).hexdigest()[:12]
    assert digest in KOREAN.read_text("utf-8"), f"translate what changed, and put {digest} in the last line"
