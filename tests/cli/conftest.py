import json
import shlex
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
import pytest

from cutline.cli import run


class Ran(NamedTuple):
    status: int
    out: str
    err: str


class Terminal:
    """Runs commands in this process, in an empty folder."""

    def __init__(self, capsys):
        self._capsys = capsys

    def __call__(self, command):
        with pytest.raises(SystemExit) as ending:
            run(shlex.split(command))
        return Ran(ending.value.code, *self._capsys.readouterr())

    def text(self, command, status=0):
        ran = self(command)
        assert (ran.status, ran.err) == (status, "")
        return ran.out

    def json(self, command, status=0):
        return json.loads(self.text(command + " --json", status), parse_constant=pytest.fail)

    def refusal(self, command):
        """The one line that bad input gets."""
        ran = self(command)
        assert (ran.status, ran.out) == (2, "")
        assert ran.err.startswith("Error: ") and ran.err.count("\n") == 1
        return ran.err

    def write(self, name, **columns):
        pl.DataFrame(columns).write_csv(name)

    def type(self, name, rows):
        Path(name).write_text(rows.replace(" ", "\n") + "\n", encoding="utf-8")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Terminal(capsys)


@pytest.fixture
def preds(cli):
    """preds.csv, and its columns: a strong and a weak model of 400 rows."""
    rng = np.random.default_rng(0)
    y = (rng.random(400) < 0.3).astype(int)
    columns = {
        "id": [f"r{row}" for row in range(400)],
        "y": y,
        "strong": (1 / (1 + np.exp(1.5 - 2.5 * y - rng.normal(size=400)))).round(4),
        "weak": (1 / (1 + np.exp(1.0 - 0.7 * y - rng.normal(size=400)))).round(4),
        "country": rng.choice(["KR", "NA", "US"], 400),
        "amount": rng.integers(1, 200, 400),
        "card": rng.integers(0, 90, 400),
    }
    cli.write("preds.csv", **columns)
    return columns


@pytest.fixture
def digits(cli):
    """digits.csv: three classes, whose columns of probabilities are not in sorted order."""
    rng = np.random.default_rng(1)
    names, codes = ["low", "mid", "high"], rng.integers(0, 3, 150)
    logits = rng.normal(size=(150, 3)) + 2 * np.eye(3)[codes]
    shares = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    columns = {"level": np.take(names, codes), "guess": np.take(names, logits.argmax(axis=1))}
    for prefix, table in {"p": shares, "z": logits, "y": np.eye(3, dtype=int)[codes]}.items():
        columns |= {f"{prefix}_{name}": table[:, index] for index, name in enumerate(names)}
    cli.write("digits.csv", **columns)
    return columns
