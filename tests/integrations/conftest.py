"""The recipes of docs/integrations.md, to be run as they are written."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from scale.conftest import spark  # noqa: F401 (a local session)

PAGE = (Path(__file__).parents[2] / "docs" / "integrations.md").read_text(encoding="utf-8")
START, *SECTIONS = PAGE.split("\n## ")
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
}


def fenced(text, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```$", text, re.M | re.S))


@pytest.fixture(autouse=True)
def offline_in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in NO_TELEMETRY.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def needs():
    """Import a library, or skip. That waits for the test, so that its telemetry is off by then."""
    return lambda name: pytest.importorskip(name, reason=f"{name} is in the integrations extra, which is not installed")


@pytest.fixture
def block():
    """The code in one language under a heading. Python comes after the rows that the recipes share."""

    def under(heading, language="python"):
        (section,) = (text for text in SECTIONS if text.startswith(heading))
        return fenced(START + section, language)

    return under


@pytest.fixture
def recipe(block):
    """Run the Python under a heading, and return its names."""

    def run(heading):
        exec(compile(block(heading), heading, "exec"), names := {"__name__": "recipe"})
        return SimpleNamespace(**names)

    return run
