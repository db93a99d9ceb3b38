"""The four figures of calibration with their intervals, beside scikit-learn's logistic fit of the slope alone."""

from functools import partial

import numpy as np
from race import Call, Race, run_all
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import cutline

KEYS = ("calibration_slope", "calibration_intercept", "observed_expected", "scaled_brier")
SOLVERS = ("lbfgs", "newton-cholesky")


def calibration(rows, weighted=False):
    random = np.random.default_rng(0)
    logits = random.normal(-2, 1.5, rows)
    y, p = random.random(rows) < expit(0.8 * logits - 0.2), expit(logits)
    weights = random.exponential(size=rows) if weighted else None

    def ours():
        ev = cutline.evaluate(y, p, sample_weight=weights)
        return [ev.estimate(key) for key in KEYS]

    def theirs(solver):
        return LogisticRegression(C=np.inf, solver=solver).fit(logit(p)[:, None], y, weights).coef_.item()

    peers = {f"scikit-learn ({solver})": partial(theirs, solver) for solver in SOLVERS}
    return Race({"cutline": Call(ours, lambda found: found[0].value)}, peers, 2e-3)  # their default stops early


JOBS = [
    ("Calibration, 3e6", 5, partial(calibration, 3_000_000)),
    ("Calibration, 3e6 weighted", None, partial(calibration, 3_000_000, weighted=True)),
    ("Calibration, 1e3", None, partial(calibration, 1000)),
]

if __name__ == "__main__":
    run_all(JOBS, __doc__)
