"""The main jobs, beside the fastest peer for each, in a process that has loaded its kernels."""

import jobs
import numpy as np
from inputs import WORDS, binary, class_scores, hard_labels, weights
from race import run_all

ANIMALS = np.array(["ant", "badger", "cat", "dog", "elephant", "fox", "giraffe", "horse", "ibis", "jaguar"])


def words(container, rows):
    return jobs.confusion_of_words(*(WORDS[container](ANIMALS[labels]) for labels in hard_labels(rows, 10)))


JOBS = [
    ("AUC, 1e7", 10, lambda: jobs.auc(*binary("probabilities", 10**7))),
    ("AUC, 1e6", 5, lambda: jobs.auc(*binary("probabilities", 10**6))),
    ("AUC, 1e5", 3, lambda: jobs.auc(*binary("probabilities", 10**5))),
    ("AUC, 1e3", 1, lambda: jobs.auc(*binary("probabilities", 10**3))),
    ("AUC, 3e6 float32", 5, lambda: jobs.auc(*binary("float32", 3 * 10**6))),
    ("AUC, 3e6 logits", 5, lambda: jobs.auc(*binary("logits", 3 * 10**6))),
    ("AUC, 3e6 rounded to 0.001", 3, lambda: jobs.auc(*binary("rounded", 3 * 10**6))),
    ("AUC, 3e6 weighted", 4, lambda: jobs.auc(*binary("probabilities", 3 * 10**6), weights(3 * 10**6))),
    ("Average precision, 3e6", 5, lambda: jobs.average_precision(*binary("probabilities", 3 * 10**6))),
    ("ROC curve, 3e6", 5, lambda: jobs.roc_curve(*binary("probabilities", 3 * 10**6))),
    ("Confusion matrix, 1e7, 2 classes", 5, lambda: jobs.confusion(*hard_labels(10**7, 2), 2)),
    ("Confusion matrix, 1e7, 100 classes", 30, lambda: jobs.confusion(*hard_labels(10**7, 100), 100)),
    ("Confusion matrix, 1e6 pandas text", 2, lambda: words("pandas text", 10**6)),
    ("Curve, cut, report and AUC, 3e6", 20, lambda: jobs.recipe(*binary("probabilities", 3 * 10**6))),
    ("Curve, cut, report and AUC, 1e3", 20, lambda: jobs.recipe(*binary("probabilities", 10**3))),
    ("One-against-rest AUC, 5e5 x 10", 4, lambda: jobs.one_against_rest(*class_scores(500_000, 10))),
    ("One-against-rest AUC, 2e4 x 500", 4, lambda: jobs.one_against_rest(*class_scores(20_000, 500))),
    ("1,000 bootstrap AUCs, 1e5", 20, lambda: jobs.bootstrap(*binary("probabilities", 10**5))),
    ("Paired DeLong, 1e6", 20, lambda: jobs.paired_delong(*binary("probabilities", 10**6))),
    ("Training loop, 10,000 batches of 256", 2, lambda: jobs.training_loop(*binary("float32", 2_560_000), 256)),
]

if __name__ == "__main__":
    run_all(JOBS, __doc__)
