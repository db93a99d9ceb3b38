"""Processor time of choosing and judging a cut, once the scores are counted. Prints a Markdown table."""

import os
import time

import numpy as np

import cutline

SIZES = (1000, 10_000_000)


def best_time(run, prepare=lambda: None, repeats=2):
    """`run` takes what `prepare` gives, afresh each time, since a cut keeps its resamples."""
    times = []
    for _ in range(repeats):
        given, start = prepare(), time.process_time()
        run(given)
        times.append(time.process_time() - start)
    return min(times)


def measure(rows):
    random = np.random.default_rng(0)
    y = random.random(rows) < 0.2
    scores = random.normal(size=rows) + 2 * y
    ev, clustered = cutline.evaluate(y, scores), cutline.evaluate(y, scores, cluster=np.arange(rows) // 5)
    by_row = cutline.cost(fp=1, fn=9 * random.random(rows))
    jobs = {
        "`best_threshold()`": [lambda _: ev.best_threshold()],
        "with a guaranteed recall": [lambda _: ev.best_threshold("specificity", {"recall": 0.9}, confidence=0.95)],
        "with a guaranteed precision": [lambda _: ev.best_threshold("recall", {"precision": 0.8}, confidence=0.95)],
        "with a cost by row": [lambda _: ev.best_threshold(by_row)],
        "`explain()`": [cutline.Cut.explain, ev.best_threshold],
        "`expected()`": [cutline.Cut.expected, ev.best_threshold],
        "`expected()`, clusters of 5": [cutline.Cut.expected, clustered.best_threshold],
        "`expected()`, a cost by row": [cutline.Cut.expected, lambda: ev.best_threshold(by_row)],
    }
    return {name: best_time(*job) for name, job in jobs.items()}


if __name__ == "__main__":
    os.environ["CUTLINE_THREADS"] = "1"
    columns = [measure(rows) for rows in SIZES]
    for name in columns[0]:
        print(f"| {name} | " + " | ".join(f"{float(f'{column[name] * 1e3:.2g}'):,g} ms" for column in columns) + " |")
