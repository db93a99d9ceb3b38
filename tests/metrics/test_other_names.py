"""Changing the import is enough: the names that cutline lacks are scikit-learn's."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cutline
from cutline import InputError, metrics

theirs = pytest.importorskip("sklearn.metrics")
Y, P = [0, 0, 1, 0, 1, 0, 1, 1], [0.1, 0.2, 0.35, 0.3, 0.45, 0.6, 0.7, 0.9]


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_a_star_and_dir_give_the_names_of_both():
    names = {}
    exec("from cutline.metrics import *", names)
    assert {*theirs.__all__, "specificity_score"} <= names.keys() & set(dir(metrics))
    assert names["ConfusionMatrixDisplay"] is theirs.ConfusionMatrixDisplay
    assert names["make_scorer"] is theirs.make_scorer
    assert names["roc_auc_score"].__module__ == "cutline.metrics.areas"


@pytest.mark.parametrize(
    "line",
    [
        "from cutline.metrics.pairwise import cosine_similarity as found",
        "from cutline.metrics.cluster import contingency_matrix as found",
        "from cutline.metrics import pairwise; found = pairwise.rbf_kernel",
        "import cutline.metrics.cluster; found = cutline.metrics.cluster.rand_score",
    ],
)
def test_submodules(line):
    names = {}
    exec(line, names)
    assert names["found"].__module__.startswith("sklearn.metrics.")


def test_every_public_submodule_has_its_file():
    folder, ours = Path(theirs.__file__).parent, Path(metrics.__file__).parent
    public = {path.stem for path in folder.glob("[a-z]*") if path.is_dir() or path.suffix == ".py"} - {"tests"}
    assert public <= {path.stem for path in ours.glob("*.py")}


def test_a_name_of_neither_is_absent():
    assert not hasattr(metrics, "roc_auc_scor")
    with pytest.raises(ImportError, match="roc_auc_scor"):
        exec("from cutline.metrics import roc_auc_scor")


def test_cutlines_own_names_and_probes_do_not_load_scikit_learn():
    done = run("""
import sys
from cutline import metrics
metrics.roc_auc_score([0, 1, 2], [[1, 0, 0], [0, 1, 0], [0, 0, 1]], multi_class="ovr")
assert not hasattr(metrics, "_repr_html_") and "sklearn" not in sys.modules
""")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("line", ["from cutline.metrics import make_scorer", "metrics.make_scorer"])
def test_without_scikit_learn_the_error_says_so(line):
    start = "import sys; sys.modules['sklearn'] = None; from cutline import metrics; print(hasattr(metrics, 'x'))"
    done = run(f"{start}; {line}")
    assert done.stdout.split() == ["False"]
    assert "pip install scikit-learn" in done.stderr.splitlines()[-1]


def test_a_type_checker_takes_them_and_keeps_cutlines_types(tmp_path):
    pytest.importorskip("mypy")
    script = """
from typing import assert_type
from cutline.metrics import ConfusionMatrixDisplay, log_loss, make_scorer
from cutline.metrics.pairwise import cosine_similarity
assert_type(log_loss([0, 1], [0.2, 0.7]), float)
"""
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--follow-imports=silent", "--config-file=", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": str(Path(cutline.__file__).parents[1])},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("hold", [list, np.array, lambda text: np.array(text, object), pd.Series, pl.Series])
@pytest.mark.parametrize("name", ["roc_auc_score", "average_precision_score", "brier_score_loss", "log_loss"])
def test_numbers_as_text_are_scores(name, hold):
    assert getattr(metrics, name)(Y, hold([str(p) for p in P])) == pytest.approx(getattr(theirs, name)(Y, P))


def test_text_is_ranked_as_numbers_in_a_curve_and_in_a_table():
    assert metrics.roc_curve([0, 1], pd.Series(["9", "10"]))[2].tolist() == [np.inf, 10, 9]
    table = pd.DataFrame([[0.5, 0.3, 0.2], [0.4, 0.35, 0.25], [0.3, 0.4, 0.3]])
    expected = theirs.roc_auc_score([0, 1, 2], table, multi_class="ovr")
    assert metrics.roc_auc_score([0, 1, 2], table.astype(str), multi_class="ovr") == pytest.approx(expected)


def test_other_text_is_named():
    with pytest.raises(InputError, match="'high'"):
        metrics.roc_auc_score([0, 1], ["0.1", "high"])
    with pytest.raises(InputError, match="missing"):
        metrics.roc_auc_score([0, 1], pd.Series(["0.1", None]))
