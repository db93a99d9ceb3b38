"""How the package behaves in a process: its imports, threads, forks and memory."""

import contextlib
import gc
import os
import subprocess
import sys
import time
import tracemalloc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import cutline
from cutline import threads
from cutline.threads import map_threads

SAMPLE = """
import sys, numpy as np, cutline
rng = np.random.default_rng(0)
y, scores = rng.random(300_000) < 0.5, rng.random(300_000)
"""


def run(code, **environment):
    plain = {name: value for name, value in os.environ.items() if not name.startswith("CUTLINE_")}
    done = subprocess.run(
        [sys.executable, "-c", code], env=plain | environment, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_small_work_loads_only_numpy():
    code = "import sys; before = set(sys.modules)" + SAMPLE
    code += "ev = cutline.evaluate(y, scores); ev.estimate(); ev.best_threshold(); cutline.confusion(y, y).mcc\n"
    code += "print(*{name.partition('.')[0] for name in set(sys.modules) - before} - set(sys.stdlib_module_names))"
    assert {name for name in run(code) if "cython" not in name and "sysconfig" not in name} == {"numpy", "cutline"}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system has no fork")
def test_after_a_fork():
    code = """
import multiprocessing
def area(_): return cutline.evaluate(y, scores).auc
first = area(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map(area, range(4)) == [first] * 4)
"""
    assert run(SAMPLE + code, CUTLINE_THREADS="2") == ["True"]


def test_from_several_threads_at_once():
    rng = np.random.default_rng(0)
    y, scores = rng.random(200_000) < 0.5, rng.random((4, 200_000))
    one_for_all = cutline.evaluate(y, scores[0])

    def work(index):
        return cutline.evaluate(y, scores[index % 4]).auc, one_for_all.best_threshold("f1").threshold

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(12))) == [work(index) for index in range(4)] * 3


@pytest.mark.parametrize("shape", ["probabilities", "logits", "rounded", "half zeros", "mostly zeros", "weighted"])
@pytest.mark.parametrize("interface", ["evaluate", "metrics"])
def test_the_memory_of_an_auc(monkeypatch, shape, interface):
    monkeypatch.setenv("CUTLINE_THREADS", "2")
    rng, rows = np.random.default_rng(0), 10_000_000
    y, scores = rng.integers(0, 2, rows), rng.random(rows)
    shift = {"logits": 0.5, "half zeros": 0.5, "mostly zeros": 0.95}.get(shape, 0)
    scores = scores.round(3) if shape == "rounded" else (scores - shift).clip(0 if "zeros" in shape else None)
    weights = rng.random(rows) if shape == "weighted" else None
    area = {
        "evaluate": lambda: cutline.evaluate(y, scores, sample_weight=weights).auc,
        "metrics": lambda: cutline.metrics.roc_auc_score(y, scores, sample_weight=weights),
    }[interface]
    tracemalloc.start()
    assert area() == pytest.approx(0.5, abs=0.01)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= (28 if shape == "weighted" else {"evaluate": 18, "metrics": 10}[interface]) * rows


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


def test_an_error_on_a_thread_keeps_no_input_alive(monkeypatch):
    def fail(column):
        raise ValueError(len(column))

    monkeypatch.setenv("CUTLINE_THREADS", "2")
    watched = weakref.ref(column := np.zeros(9))
    gc.disable()
    try:
        with contextlib.suppress(ValueError):
            map_threads(fail, [column] * 4)
        del column
        map_threads(abs, range(4))  # after which the pool has let go of the last task
        time.sleep(0.05)
        assert watched() is None
    finally:
        gc.enable()
