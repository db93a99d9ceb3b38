"""The workflow's shell steps, run as GitHub runs them, with a script in place of `gh`."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

CONTEXT = {"${{ github.token }}": "a-stand-in", "${{ github.event.number }}": "7"}
GH = '#!/bin/sh\necho "$GH_TOKEN $*" > called.txt && cp "$5" posted.md\n'
RNG = np.random.default_rng(0)
Y, NOISE = RNG.integers(0, 2, 2000), RNG.normal(size=2000)


def predictions(gap):
    return pl.DataFrame({"id": range(2000), "y": Y, "score": gap * Y + NOISE})


@pytest.fixture
def job(needs, block, tmp_path):
    """A function from the new model's predictions to the job's exit status."""
    steps = needs("yaml").safe_load(block("A release gate", "yaml"))["jobs"]["gate"]["steps"]
    (gh := tmp_path / "bin" / "gh").parent.mkdir()
    gh.write_text(GH)
    gh.chmod(0o755)
    path = os.pathsep.join([str(gh.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    Path("requirements.txt").write_text("cutline\n")
    predictions(2).write_csv("released.csv")

    def run(new):
        Path("predict.py").write_text(f"print({new.write_csv()!r}, end='')")
        status = 0
        for step in steps:
            if "run" in step and (not status or step.get("if") == "${{ !cancelled() }}"):
                given = {name: CONTEXT[value] for name, value in step.get("env", {}).items()}
                env = os.environ | {"PATH": path, "PIP_NO_INDEX": "1"} | given
                ended = subprocess.run(["bash", "-e", "-c", step["run"]], env=env).returncode
                status = status or ended
        return status

    return run


@pytest.mark.parametrize(("gap", "status", "verdict"), [(2.2, 0, "pass"), (1.7, 1, "worse than")])
def test_the_verdict_is_posted_and_decides_the_job(job, gap, status, verdict):
    assert job(predictions(gap)) == status
    assert Path("called.txt").read_text().split() == ["a-stand-in", "pr", "comment", "7", "--body-file", "check.md"]
    posted = Path("posted.md").read_text(encoding="utf-8")
    assert verdict in posted.lower() and "|" in posted


def test_bad_input_fails_the_job_and_posts_nothing(job):
    assert job(predictions(2.2).drop("score")) == 2
    assert not Path("called.txt").exists()
