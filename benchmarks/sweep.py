"""Every feature through every interface, on many shapes, containers and sizes. Ends with the worst ratios."""

import warnings
from functools import partial

import jobs
import numpy as np
from headline import words
from inputs import CONTAINERS, SHAPES, WORDS, binary, class_scores, hard_labels, weights
from race import HEADER, row, run_all

import cutline

SIZES = {"1e3": 10**3, "1e4": 10**4, "1e6": 10**6, "1e7": 10**7}
RANKING = {
    "AUC": jobs.auc,
    "Average precision": jobs.average_precision,
    "ROC curve": jobs.roc_curve,
    "Best threshold": jobs.best_threshold,
}
LARGE_GOALS = {"rounded": 3, "forest votes": 3, "ascending": 1, "descending": 1, "all equal": 1}


def on_shape(job, shape, rows):
    return job(*binary(shape, rows))


def in_container(job, container, columns, *more):
    return job(*map(CONTAINERS[container], columns()), *more)


def with_words(container, rows):
    y, scores = binary("probabilities", rows)
    return jobs.auc_of_words(WORDS[container](np.array(["ham", "spam"])[y]), scores)


def of_words(container, rows):
    return jobs.confusion_of_words(*words(container, rows))


def functions(rows):
    """The rest of `cutline.metrics`, each with its native call where that differs."""
    y, p = binary("probabilities", rows)
    true, predicted = hard_labels(rows, 5)
    classes, scores = class_scores(rows, 5)
    truth, flagged = np.eye(5, dtype=np.int64)[classes], scores > 0.3
    race = jobs.beside_scikit_learn
    return {
        "accuracy_score": partial(race, "accuracy_score", true, predicted),
        "balanced_accuracy_score": partial(race, "balanced_accuracy_score", true, predicted),
        "f1_score": partial(race, "f1_score", y, p > 0.5, native=lambda: cutline.confusion(y, p > 0.5)[1].f1),
        "f1_score, macro": partial(race, "f1_score", true, predicted, average="macro"),
        "f1_score, multilabel": partial(race, "f1_score", truth, flagged, average="macro"),
        "matthews_corrcoef": partial(race, "matthews_corrcoef", true, predicted),
        "cohen_kappa_score": partial(race, "cohen_kappa_score", true, predicted),
        "classification_report": partial(race, "classification_report", true, predicted),
        "confusion_matrix": partial(race, "confusion_matrix", true, predicted),
        "roc_auc_score": partial(race, "roc_auc_score", y, p),
        "roc_auc_score, partial": partial(race, "roc_auc_score", y, p, max_fpr=0.1),
        "roc_auc_score, one-against-one": partial(race, "roc_auc_score", classes, scores, multi_class="ovo"),
        "roc_auc_score, multilabel": partial(race, "roc_auc_score", truth, scores),
        "average_precision_score": partial(race, "average_precision_score", y, p),
        "roc_curve": partial(race, "roc_curve", y, p),
        "precision_recall_curve": partial(race, "precision_recall_curve", y, p),
        "det_curve": partial(race, "det_curve", y, p),
        "brier_score_loss": partial(race, "brier_score_loss", y, p, native=lambda: cutline.evaluate(y, p).brier),
        "log_loss": partial(race, "log_loss", y, p, native=lambda: cutline.evaluate(y, p).log_loss),
        "log_loss, 5 classes": partial(race, "log_loss", classes, scores),
        "top_k_accuracy_score": partial(race, "top_k_accuracy_score", classes, scores),
    }


def all_jobs():
    for size, rows in SIZES.items():
        large = rows >= 10**6
        for shape in SHAPES:
            for name, job in RANKING.items():
                goal = LARGE_GOALS.get(shape, 4) if large else 1
                yield f"{name}, {shape}, {size}", goal, partial(on_shape, job, shape, rows)
        usual = partial(binary, "probabilities", rows)
        yield f"AUC, weights, {size}", 4 if large else 1, lambda usual=usual, n=rows: jobs.auc(*usual(), weights(n))
        for container in CONTAINERS if rows < 10**7 else ["NumPy"]:
            if container != "NumPy":
                yield f"AUC, {container}, {size}", 1, partial(in_container, jobs.auc, container, usual)
            labels = partial(hard_labels, rows, 2)
            yield f"Confusion, {container}, {size}", 1, partial(in_container, jobs.confusion, container, labels, 2)
        for container in WORDS if rows < 10**7 else []:
            yield f"AUC, {container}, {size}", 1, partial(with_words, container, rows)
            yield f"Confusion, {container}, {size}", 1, partial(of_words, container, rows)
    for size, rows in {"100": 100, "1e4": 10**4, "1e6": 10**6}.items():
        for name in functions(100):
            yield f"{name}, {size}", 20 if rows < 1000 else 1, lambda name=name, rows=rows: functions(rows)[name]()
    by = np.random.default_rng(0).permutation(10**6) % 10_000
    yield "AUC, 10,000 groups, 1e6", 4, lambda: jobs.groups(*binary("probabilities", 10**6), by)
    yield "AUC, 10 groups, 1e6", 4, lambda: jobs.groups(*binary("probabilities", 10**6), by % 10)
    yield "AUC, 1,000 classes, 1e4", 1, lambda: jobs.one_against_rest(*class_scores(10**4, 1000))
    yield "Confusion, 1,000 classes, 1e6", 1, lambda: jobs.confusion(*hard_labels(10**6, 1000), 1000)


def main():
    warnings.simplefilter("ignore")  # the peers' advice about these inputs
    outcomes, goals = run_all(all_jobs(), __doc__), {name: goal for name, goal, _ in all_jobs()}
    missed = [name for name in outcomes if outcomes[name].ratio < goals[name]]
    print(f"\n{len(outcomes) - len(missed)} of {len(outcomes)} jobs reach their goal. The worst:\n\n{HEADER}")
    for name in sorted(outcomes, key=lambda name: outcomes[name].ratio / goals[name])[: max(len(missed), 5)]:
        print(row(name, outcomes[name], goals[name]))
    pairs = {name: (outcomes.get(name[:-3] + "1e6"), big) for name, big in outcomes.items() if name.endswith("1e7")}
    growth = {
        name: (max(big.seconds.values()) / max(small.seconds.values()), big.peak_bytes / small.peak_bytes)
        for name, (small, big) in pairs.items()
        if small
    }
    for index, (what, goal) in enumerate([("time", 13), ("memory", 11)] if growth else []):
        factors = {name: round(pair[index], 1) for name, pair in growth.items()}
        over = {name: factor for name, factor in factors.items() if factor > goal}
        print(f"\nFrom 1e6 to 1e7 rows, {what} grows {np.median([*factors.values()]):.1f}x (median), at most", end=" ")
        print(f"{max(factors.values())}x. Over {goal}x: {over or 'none'}")


if __name__ == "__main__":
    main()
