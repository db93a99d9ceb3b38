"""scikit-learn's own tests of these functions, run against ours. See `swap_plugin.py`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("sklearn")

MODULES = [f"sklearn.metrics.tests.test_{name}" for name in ("classification", "ranking", "common")]
WORDING = "Wording: the test compares a warning's text with scikit-learn's."
# Each test that fails, its reason, and what its failure must say.
KNOWN_FAILURES = {
    "test_classification::test_classification_report_zero_division_warning[warn]": (WORDING, "Precision is undefined"),
    "test_classification::test_fscore_warnings[warn]": (WORDING, "F1 is undefined"),
    "test_classification::test_precision_warnings[warn]": (WORDING, "Precision is undefined"),
    "test_classification::test_prf_warnings": (WORDING, "F1 is undefined"),
    "test_classification::test_recall_warnings[warn]": (WORDING, "Recall is undefined"),
    "test_classification::test_confusion_matrix_dtype": (
        "Counts are exact: the test expects two weights of 2**63 - 1 to wrap round to -2, and we refuse them.",
        "add up past 2**53",
    ),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("swapped")
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join([str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]),
    }
    environment.pop("PYTEST_ADDOPTS", None)
    command = [sys.executable, "-m", "pytest", "-p", "swap_plugin", "-p", "no:cacheprovider", "-vv", "--tb=line"]
    # The tests left out need scikit-learn's opt-in Array API mode, and skip themselves without it.
    command += ["--swap-report=results.json", "-k", "not array_api", "--pyargs", *MODULES]
    run = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    assert run.returncode in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED), run.stdout + run.stderr
    return json.loads((folder / "results.json").read_text())


def test_only_the_listed_tests_fail_and_each_for_its_reason(results):
    failed = {name: result["problem"] for name, result in results.items() if result["outcome"] == "failed"}
    assert {name: problem for name, problem in failed.items() if name not in KNOWN_FAILURES} == {}
    assert [name for name in KNOWN_FAILURES if name not in failed] == [], "these no longer fail"
    assert [name for name, (_, sign) in KNOWN_FAILURES.items() if sign not in failed[name]] == []


def test_the_swap_reaches_the_tests(results):
    reached = [result for result in results.values() if result["reached"] and result["outcome"] != "skipped"]
    reworded = sum(result["reworded"] and result["outcome"] == "passed" for result in reached)
    print(f"{len(reached)} reach cutline: {len(KNOWN_FAILURES)} fail, and {reworded} pass but for a message's words")
    assert len(reached) > 1700
