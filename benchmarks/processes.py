"""Whole processes, from start to exit: a first AUC, `cutline report` on a CSV file, and `--help`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAKE_FILES = """
import numpy as np, polars as pl
for rows in (10**3, 10**6, 10**7):
    rng = np.random.default_rng(0)
    y = (rng.random(rows) < 0.3).astype(np.int64)
    p = 1 / (1 + np.exp(-rng.normal(size=rows) - y))
    np.save(f"y{rows}", y), np.save(f"p{rows}", p)
    if rows in (10**3, 10**7):
        pl.DataFrame({"y": y, "p": p}).write_csv(f"{rows}.csv")
"""
USUAL_SCRIPT = """
import pandas as pd
from sklearn import metrics
data = pd.read_csv("{rows}.csv")
fpr, tpr, thresholds = metrics.roc_curve(data.y, data.p)
print(metrics.roc_auc_score(data.y, data.p), metrics.average_precision_score(data.y, data.p))
print(metrics.classification_report(data.y, data.p >= thresholds[(tpr - fpr).argmax()]))
"""


def python(code):
    return [sys.executable, "-c", code]


def one_auc(module, call, rows):
    return python(f"import numpy as np, {module}; y, p = np.load('y{rows}.npy'), np.load('p{rows}.npy'); print({call})")


def run(command, folder):
    """Seconds, peak bytes and what was printed."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CUTLINE_")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, text=True) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), printed


def races():
    """Name, our command, the peer, its command, the goal and the repeats."""
    cutline, native = str(Path(sys.executable).with_name("cutline")), "cutline.evaluate(y, p).auc"
    by_scors = one_auc("scors", "scors.roc_auc(y, p)", 10**6)
    yield "Import, then one AUC of 1e6", one_auc("cutline", native, 10**6), "scors", by_scors, 1 / 1.3, 15
    adapter = one_auc("cutline.metrics", "cutline.metrics.roc_auc_score(y, p)", 10**6)
    yield "The same through `cutline.metrics`", adapter, "scors", by_scors, 1 / 1.3, 15
    theirs = one_auc("sklearn.metrics", "sklearn.metrics.roc_auc_score(y, p)", 10**7)
    yield "Import, then one AUC of 1e7", one_auc("cutline", native, 10**7), "scikit-learn", theirs, 1, 2
    for size, rows, goal, repeats in (("1,000", 10**3, 4, 7), ("1e7", 10**7, 10, 3)):
        report = [cutline, "report", f"{rows}.csv", "--label", "y", "--score", "p"]
        script = python(USUAL_SCRIPT.format(rows=rows))
        yield f"`cutline report`, CSV of {size} rows", report, "pandas and scikit-learn", script, goal, repeats
    yield "`cutline --help`", [cutline, "--help"], "an empty Python", python(""), None, 7


def main():
    print("| Process | cutline | Peer | Ratio | Goal |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(python(MAKE_FILES), cwd=folder, check=True)  # apart, or its memory would count as the children's
        for name, ours, peer, theirs, goal, repeats in races():
            turns = [[run(command, folder) for command in (ours, theirs)] for _ in range(repeats)]
            (seconds, peak, printed), (peer_seconds, peer_peak, expected) = map(min, zip(*turns))
            if expected and f"{float(expected.split()[0]):.3f}"[:4] not in printed:
                raise SystemExit(f"{name}: the AUC {expected.split()[0]} is not in {printed}")
            ratio = peer_seconds / seconds
            verdict = "" if goal is None else f"{goal:.2g}x" + ("" if ratio >= goal else ", **missed**")
            times = f"{seconds:.3f} s, {peak / 1e6:,.0f} MB | {peer} {peer_seconds:.3f} s, {peer_peak / 1e6:,.0f} MB"
            print(f"| {name} | {times} | {ratio:.2f}x | {verdict} |", flush=True)


if __name__ == "__main__":
    main()
