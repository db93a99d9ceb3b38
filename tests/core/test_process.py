"""How the package behaves in a process: its imports, threads, forks, memory and an install it cannot write to."""

import ast
import os
import shutil
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import cutline
from cutline import threads

PACKAGE = Path(cutline.__file__).parent
LAYERS = ["inputs", "counting", "stats", "sources", "results", "render", "metrics", "cli"]
SAMPLE = """
import sys, numpy as np, cutline
rng = np.random.default_rng(0)
y, scores = rng.random(300_000) < 0.5, rng.random(300_000)
"""


def run(code, **environment):
    plain = {name: value for name, value in os.environ.items() if not name.startswith(("CUTLINE_", "NUMBA_"))}
    done = subprocess.run(
        [sys.executable, "-c", code], env=plain | environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_imports_point_down_the_layers():
    upward = []
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0]
        if layer in ("__init__.py", "__main__.py"):
            continue
        tree = ast.parse(path.read_text(encoding="utf-8"))
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("cutline."):
                target = node.module.split(".")[1]
                late_drawing = target == "render" and node not in tree.body
                if target in LAYERS[LAYERS.index(layer) + 1 if layer in LAYERS else 0 :] and not late_drawing:
                    upward.append(f"{path.name} imports {node.module}")
    assert upward == []


def test_small_work_loads_only_numpy():
    code = "import sys; before = set(sys.modules)" + SAMPLE
    code += "ev = cutline.evaluate(y, scores); ev.estimate(); ev.best_threshold(); cutline.confusion(y, y).mcc\n"
    code += "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - set(sys.stdlib_module_names))"
    assert {name for name in run(code) if "cython" not in name and "sysconfig" not in name} == {"numpy", "cutline"}


def test_kernels_load_once_enough_has_been_counted():
    code = (
        SAMPLE + "for calls in range(1, 200):\n    cutline.evaluate(y, scores)\n    if 'numba' in sys.modules: break\n"
    )
    assert 10 < int(run(code + "print(calls)")[0]) < 199


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_after_a_fork():
    code = """
import multiprocessing
def area(_): return cutline.evaluate(y, scores).auc
first = area(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(area, range(4)) == [first] * 4)
"""
    assert run(SAMPLE + code, CUTLINE_COMPILED="1", CUTLINE_THREADS="2") == ["True"]


def test_where_no_folder_can_be_written(tmp_path):
    """A file in the place of each cache folder stops even root, whom permissions would not."""
    shutil.copytree(PACKAGE, tmp_path / "cutline", ignore=shutil.ignore_patterns("__pycache__"))
    for folder in (tmp_path / "cutline").glob("**/"):
        (folder / "__pycache__").touch()
    blocked = str(tmp_path / "cutline" / "__pycache__")
    code = SAMPLE + "print(cutline.evaluate([0, 1, 0], [1, 2, 3]).auc, 'numba' in sys.modules, cutline.__file__)"
    printed = run(code, CUTLINE_COMPILED="1", PYTHONPATH=str(tmp_path), HOME=blocked, XDG_CACHE_HOME=blocked)
    assert printed == ["0.5", "True", str(tmp_path / "cutline" / "__init__.py")]
    assert not list(tmp_path.rglob("*.nbi"))


def test_from_several_threads_at_once(builder):
    rng = np.random.default_rng(0)
    y, scores = rng.random(200_000) < 0.5, rng.random((4, 200_000))
    one_for_all = cutline.evaluate(y, scores[0])

    def work(index):
        return cutline.evaluate(y, scores[index % 4]).auc, one_for_all.best_threshold("f1").threshold

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(12))) == [work(index) for index in range(4)] * 3


@pytest.mark.parametrize("shape", ["probabilities", "logits", "rounded", "half zeros", "mostly zeros", "weighted"])
def test_auc_takes_at_most_sixteen_bytes_a_row(monkeypatch, shape):
    monkeypatch.setenv("CUTLINE_COMPILED", "1")
    monkeypatch.setenv("CUTLINE_THREADS", "2")
    rng, rows = np.random.default_rng(0), 2_000_000
    y, scores = rng.integers(0, 2, rows), rng.random(rows)
    changed = {"logits": scores - 0.5, "rounded": scores.round(3), "half zeros": (scores - 0.5).clip(0)}
    scores = (changed | {"mostly zeros": (scores - 0.95).clip(0)}).get(shape, scores)
    weights = rng.random(rows) if shape == "weighted" else None
    warm = cutline.evaluate(y, scores, sample_weight=weights).auc
    tracemalloc.start()
    area = cutline.evaluate(y, scores, sample_weight=weights).auc
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert area == warm and peak <= (16 if weights is None else 24) * rows


def test_thread_count_follows_the_environment(monkeypatch):
    monkeypatch.delenv("CUTLINE_THREADS", raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert threads.thread_count() == 1
    monkeypatch.setenv("CUTLINE_THREADS", "5")
    assert threads.thread_count() == 5
    monkeypatch.setenv("CUTLINE_THREADS", "many")
    with pytest.raises(cutline.InputError, match="CUTLINE_THREADS"):
        threads.thread_count()


def test_an_error_on_any_thread_reaches_the_caller(monkeypatch):
    monkeypatch.setenv("CUTLINE_THREADS", "3")
    for bad in range(6):
        with pytest.raises(ZeroDivisionError):
            threads.map_threads(lambda item, bad=bad: 1 / (item - bad), range(6))
