import json
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of outside reference data, which is not part of the repository."""
    if not (SHARED / "reference").is_dir():
        pytest.skip("the reference data in ../shared is absent")
    return SHARED


@pytest.fixture(scope="session")
def reference(shared):
    """The answers of pROC, cutpointr and scikit-learn on the reference data."""
    return json.loads((shared / "reference" / "reference.json").read_text())


@pytest.fixture(params=["portable", "compiled"])
def builder(request, monkeypatch):
    monkeypatch.setenv("CUTLINE_COMPILED", str(int(request.param == "compiled")))
    return request.param
