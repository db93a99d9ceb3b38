import json
import os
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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.get_closest_marker("gpu") else fail_skips_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_skips_in_ci((yield))


def fail_skips_in_ci(report):
    """CI installs everything that the tests need, so a skip there would hide a missing part."""
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("CUTLINE_TEST_EVERYTHING"):
        report.outcome, report.longrepr = "failed", f"only GPU tests may skip: {report.longrepr[2]}"
    return report
