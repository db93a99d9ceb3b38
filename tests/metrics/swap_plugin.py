"""A pytest plugin that runs scikit-learn's own tests against `cutline.metrics`.

It swaps the functions before collection, and writes what became of each test to the file named by `--swap-report`.
Our messages are our own, so `pytest.raises` and `pytest.warns` still demand the same class but only note a `match`
that fails. The test then goes on to its other assertions.
"""

import functools
import json
import re
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import sklearn.metrics

import cutline.metrics

SWAPPED = [
    name for name in sklearn.metrics.__all__ if getattr(cutline.metrics, name) is not getattr(sklearn.metrics, name)
]
results = {}
current = {}


def counted(function):
    @functools.wraps(function)
    def call(*args, **kwargs):
        current["reached"] = True
        return function(*args, **kwargs)

    return call


def note_wording(match, messages):
    if match is not None and not any(re.search(match, str(message)) for message in messages):
        assert current["reached"], f"scikit-learn's own message does not match {match!r}"
        current["reworded"] = True


@contextmanager
def raises(expected, *, match=None, strict=pytest.raises):
    with strict(expected) as caught:
        yield caught
    note_wording(match, [caught.value])


@contextmanager
def warns(expected=Warning, *, match=None, strict=pytest.warns):
    with strict(expected) as caught:
        yield caught
    note_wording(match, [warning.message for warning in caught if issubclass(warning.category, expected)])


def pytest_addoption(parser):
    parser.addoption("--swap-report", required=True)


def pytest_configure():
    for name in SWAPPED:
        setattr(sklearn.metrics, name, counted(getattr(cutline.metrics, name)))
        # So that a scorer sent to another process finds the swapped function by its name.
        setattr(sys.modules[getattr(cutline.metrics, name).__module__], name, getattr(sklearn.metrics, name))
    pytest.raises, pytest.warns = raises, warns


def pytest_runtest_logstart():
    current.update(reached=False, reworded=False)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.when == "call" or not report.passed:
        problem = f"{call.excinfo.typename}: {call.excinfo.value}"[:2000] if report.failed else None
        results[f"{item.path.stem}::{item.name}"] = {"outcome": report.outcome, "problem": problem, **current}
    return report


def pytest_sessionfinish(session):
    Path(session.config.getoption("--swap-report")).write_text(json.dumps(results))
