"""The main jobs beside the fastest peer for each: as the first call of a new process, and repeated."""

import re

import jobs
import numpy as np
from first_call import first_calls
from inputs import WORDS, binary, class_scores, hard_labels, weights
from race import chosen, milliseconds, run_race, verdict

ANIMALS = np.array(["ant", "badger", "cat", "dog", "elephant", "fox", "giraffe", "horse", "ibis", "jaguar"])
M = 10**6


def words(container, rows):
    return [WORDS[container](ANIMALS[labels]) for labels in hard_labels(rows, 10)]


def usual(rows):
    return binary("probabilities", rows)


def segmented(as_logits):
    """Four batches of 8 x 21 x 256 x 256, to be gone through five times: patches of classes, with a border."""
    rng = np.random.default_rng(0)
    masks = rng.integers(0, 21, (4, 8, 8, 8)).repeat(32, axis=2).repeat(32, axis=3)
    logits = rng.standard_normal((4, 8, 21, 256, 256), np.float32)
    logits += 3 * (masks[:, :, None] == np.arange(21)[:, None, None])
    masks[:, :, :4] = 255
    return masks, logits if as_logits else logits.argmax(axis=2), 21, 5


# The name, the goals for a first and for a repeated call, the job, and a function that makes its arguments.
JOBS = [
    ("AUC, 1e7", 7, 11, jobs.auc, lambda: usual(10 * M)),
    ("AUC, 1e6", 3, 5, jobs.auc, lambda: usual(M)),
    ("AUC, 1e5", None, 3, jobs.auc, lambda: usual(10**5)),
    ("AUC, 1e3", None, 0.7, jobs.auc, lambda: usual(10**3)),
    ("AUC, 3e6 float32", 5, 6, jobs.auc, lambda: binary("float32", 3 * M)),
    ("AUC, 3e6 logits", 5, 6, jobs.auc, lambda: binary("logits", 3 * M)),
    ("AUC, 3e6 saturated", 5, 6, jobs.auc, lambda: binary("saturated", 3 * M)),
    ("AUC, 3e6 clumped", 5, 6, jobs.auc, lambda: binary("clumped", 3 * M)),
    ("AUC, 3e6 rounded to 0.001", None, 2.5, jobs.auc, lambda: binary("rounded", 3 * M)),
    ("AUC, 3e6 weighted", 3, 3.5, jobs.auc, lambda: (*usual(3 * M), weights(3 * M))),
    ("Average precision, 3e6", 5, 5, jobs.average_precision, lambda: usual(3 * M)),
    ("ROC curve, 3e6", 5, 5, jobs.roc_curve, lambda: usual(3 * M)),
    ("Confusion matrix, 1e7, 2 classes", None, 5, jobs.confusion, lambda: (*hard_labels(10 * M, 2), 2)),
    ("Confusion matrix, 1e7, 100 classes", None, 30, jobs.confusion, lambda: (*hard_labels(10 * M, 100), 100)),
    ("Confusion matrix, 1e6 pandas text", None, 2, jobs.confusion_of_words, lambda: words("pandas text", M)),
    ("Curve, cut, report and AUC, 3e6", 20, 20, jobs.recipe, lambda: usual(3 * M)),
    ("Curve, cut, report and AUC, 1e3", None, 20, jobs.recipe, lambda: usual(10**3)),
    ("One-against-rest AUC, 5e5 x 10", 4, 4, jobs.one_against_rest, lambda: class_scores(500_000, 10)),
    ("One-against-rest AUC, 2e4 x 500", 4, 4, jobs.one_against_rest, lambda: class_scores(20_000, 500)),
    ("1,000 bootstrap AUCs, 1e5", 20, 20, jobs.bootstrap, lambda: usual(10**5)),
    ("Paired DeLong, 1e6", 20, 20, jobs.paired_delong, lambda: usual(M)),
    ("Training loop, 10,000 batches of 256", 2, 2, jobs.training_loop, lambda: (*binary("float32", 2_560_000), 256)),
    ("Segmentation loop, 20 batches of 8 x 256 x 256 classes", 2, 2, jobs.segmentation_loop, lambda: segmented(False)),
    ("Segmentation loop, 20 batches of 8 x 21 x 256 x 256", 2, 2, jobs.segmentation_loop, lambda: segmented(True)),
]


def cells(ours, peer, peer_seconds, goal):
    ratio = peer_seconds / max(ours)
    return f"{' / '.join(map(milliseconds, ours))} | {peer} {milliseconds(peer_seconds)} | {verdict(ratio, goal)}"


def main():
    only = chosen(__doc__)
    print("| Job | First call, ms | Peer | Ratio (goal) | Repeated, ms | Peer | Ratio (goal) | Peak MB |")
    print("|---" * 8 + "|")
    for name, first_goal, goal, job, make in JOBS:
        if re.search(only, name):
            arguments = make()
            repeated = run_race(job(*arguments))
            first = first_calls(job, arguments, [*repeated.seconds, *repeated.rivals])
            peer = min(repeated.rivals, key=first.get)
            at_first = cells([first[ours] for ours in repeated.seconds], peer, first[peer], first_goal)
            later = cells(repeated.seconds.values(), repeated.peer, repeated.peer_seconds, goal)
            print(f"| {name} | {at_first} | {later} | {repeated.peak_bytes / 1e6:,.1f} |", flush=True)


if __name__ == "__main__":
    main()
