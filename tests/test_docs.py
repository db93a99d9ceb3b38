"""Every example in the docs and in the docstrings runs, and prints what it says it prints."""

import doctest
import importlib
import inspect
import re
from pathlib import Path

import matplotlib
import pytest

import cutline

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.M | re.S)
# The recipes of integrations.md need an extra, and tests/integrations runs them one by one.
WITH_EXAMPLES = [page for page in PAGES if "```python" in page.read_text("utf-8") and page.stem != "integrations"]
DOCTESTED = [path for path in sorted((ROOT / "src").rglob("*.py")) if ">>> " in path.read_text(encoding="utf-8")]


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    """A `text` block straight after an example is its output."""
    matplotlib.use("Agg")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for code, output in EXAMPLE.findall(page.read_text(encoding="utf-8")):
        exec(compile(code, page.name, "exec"), names)
        printed = capsys.readouterr().out
        if output:
            assert printed.split() == output.split()
    importlib.import_module("matplotlib.pyplot").close("all")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize("path", DOCTESTED, ids=lambda path: path.stem)
def test_docstring_examples(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT / "src").with_suffix("").parts))
    outcome = doctest.testmod(module)
    assert outcome.attempted and not outcome.failed


@pytest.mark.parametrize("name", cutline.__all__)
def test_the_api_reference_is_current(name):
    page, public = (ROOT / "docs" / "api.md").read_text(encoding="utf-8"), getattr(cutline, name)
    if inspect.isfunction(public):
        bare = [each.replace(annotation=each.empty) for each in inspect.signature(public).parameters.values()]
        assert f"`{name}{inspect.Signature(bare)}`" in page
    else:
        assert f"`{name}`" in page
