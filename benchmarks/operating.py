"""Operating points with their intervals beside torchmetrics' values alone, and the time that a band adds to a plot."""

import numpy as np
from inputs import logits
from jobs import tensors, torchmetrics
from race import Race, milliseconds, run_all, timed
from scipy.special import expit

import cutline

ROWS, GOAL = 3_000_000, 8
PEERS = {
    "recall@precision=0.8": lambda *rows: torchmetrics.binary_recall_at_fixed_precision(*rows, 0.8)[0],
    "eer": lambda *rows: torchmetrics.binary_eer(*rows),
}


def probabilities(rows):
    y, scores = logits(rows)
    return y, expit(scores).astype(np.float32)


def race(key):
    y, scores = probabilities(ROWS)
    rows = tensors(scores, y)()
    ours = {"native": lambda: cutline.evaluate(y, scores).estimate(key).value}
    return Race(ours, {"torchmetrics": lambda: PEERS[key](*rows)}, 1e-5)  # torchmetrics does not interpolate


def added_by_a_band(ev, kind):
    from matplotlib.figure import Figure

    def seconds(band):
        ax = Figure().add_subplot()
        return timed(lambda: ev.plot(kind, ax=ax, cut=None, band=band))

    return np.subtract(*np.min([[seconds(True), seconds(False)] for _ in range(9)], axis=0))


if __name__ == "__main__":
    run_all(((f"`{key}`, {ROWS:,} rows", GOAL, lambda key=key: race(key)) for key in PEERS), __doc__)
    print("\n| A band adds, ms (goal 50) | roc | pr | decision |\n|---|---|---|---|")
    for rows in (1_000, 100_000, 10_000_000):
        ev = cutline.evaluate(*probabilities(rows))
        added = (milliseconds(added_by_a_band(ev, kind)) for kind in ("roc", "pr", "decision"))
        print(f"| {rows:,} rows | {' | '.join(added)} |")
