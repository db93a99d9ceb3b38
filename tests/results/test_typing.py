"""What mypy, and so an editor, sees in a user's script."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import cutline

START = """\
from typing import assert_type
import cutline
ev = cutline.evaluate([0, 1], [0.2, 0.7])
cut = ev.best_threshold()
matrix = cutline.confusion([0, 1], [0, 1])
classes = cutline.evaluate_multiclass([0, 1], [[0.8, 0.2], [0.3, 0.7]])
groups = cutline.evaluate_groups([0, 1], [0.2, 0.7], ["a", "a"])
"""
FLOATS = [
    *("ev.auc", "ev.auroc", "ev.brier", "ev.estimate().low", "ev.scalars()['auc']", "ev.at(0.5).ppv"),
    *("cut.recall", "cut.sensitivity", "cut.tp", "cut.fn", "cut.positives", "cut.total", "cut.expected().value"),
    *("cut.at_prevalence(0.1).npv", "cutline.Counts(tp=1, fp=2, fn=3, tn=4).f1"),
    *("matrix.kappa", "matrix.qwk", "matrix[0].recall", "classes.log_loss", "classes[0].auc"),
    *("groups['a'].auc", "groups.at(0.5)['a'].recall", "groups.compare().pairs[0].p_value"),
]
RIGHT = [
    *(f"assert_type({figure}, float)" for figure in FLOATS),
    "assert_type(cut.threshold, float | None)",
    "assert_type(ev.table(), cutline.ResultTable)",
    "ev.curve().recall.max()",
    "ev.best_threshold(lambda counts: counts.tp - counts.fp, at_least={'recall': 0.9})",
    "ev.plot('roc').set_title('Mine')",
    "cutline.metrics.roc_auc_score([0, 1], [0.2, 0.7])",
]
WRONG = ["ev.breir", "cut.sve()", "ev.recall", "matrix.recall", "groups.auc", "cutline.evalute", "ev.estimate(sead=1)"]


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """What mypy says of each line that it refuses."""
    pytest.importorskip("mypy")
    folder, lines = tmp_path_factory.mktemp("typing"), [*START.splitlines(), *RIGHT, *WRONG]
    (folder / "script.py").write_text("\n".join(lines))
    ran = subprocess.run(
        [sys.executable, "-m", "mypy", "--follow-imports=silent", "--config-file=", "script.py"],
        cwd=folder,
        env=os.environ | {"MYPYPATH": str(Path(cutline.__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 1, ran.stdout + ran.stderr
    return {lines[int(line) - 1]: said for line, said in re.findall(r"script\.py:(\d+): error: (.*)", ran.stdout)}


@pytest.mark.parametrize("line", RIGHT)
def test_right_code_passes(line, errors):
    assert errors.get(line) is None


@pytest.mark.parametrize("line", WRONG)
def test_a_misspelt_name_fails(line, errors):
    assert re.search("has no attribute|Unexpected keyword", errors[line])
