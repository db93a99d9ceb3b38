"""Which of several models, or groups, is best, and whether its lead is more than chance."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from cutline.arrays import to_host
from cutline.errors import InputError, listing, option
from cutline.inputs.columns import read_numbers
from cutline.inputs.gate import Direction, Missing, admit, check_direction
from cutline.inputs.labels import read_labels
from cutline.inputs.two_classes import split_classes
from cutline.objects import Result, lazy
from cutline.results.collection import Average, check_average
from cutline.results.comparison import pairs
from cutline.results.comparison.models import enter_predictions, enter_scores, paired
from cutline.results.comparison.pairs import Pair
from cutline.results.measure import Measure, resample_measures
from cutline.stats.bootstrap import Draws
from cutline.stats.estimate import Estimate, check_level, choose_method
from cutline.stats.metric import CountMetric, Metric, MetricLike, resolve
from cutline.stats.score_intervals import ROC_AREAS, default_method, delong_wald
from cutline.stats.significance import holm
from cutline.threads import map_threads

MOST_COMPARED = 100  # the pairs grow with the square


def compare(
    y_true: Any,
    models: Any,
    metric: MetricLike = "auc",
    method: str | None = None,
    *,
    at: Any = None,
    average: Average | None = None,
    level: float = 0.95,
    pos_label: Any = None,
    direction: Direction | Mapping[Any, Direction] = "higher",
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    resamples: int = 1000,
    seed: int = 0,
    data: Any = None,
) -> "Comparison":
    """Compare models on the same rows. `models` maps each name to its scores, or to its hard predictions.

    A metric at a threshold, such as F1, takes hard predictions, or scores and a threshold `at`. `at` and `direction`
    may map each name to its own. With `data`, `models` may also be a list of column names.

    >>> compare([0, 0, 1, 1], {"old": [1, 3, 2, 4], "new": [1, 2, 3, 4]}).pair("new", "old").value
    0.25
    """
    check_level(level)
    draws, given = Draws(resamples, seed), named(models, data)
    found = resolve("accuracy" if method == "mcnemar" and metric == "auc" else metric)
    hard = isinstance(found, CountMetric) and at is None
    check_options(found, at, average, hard)
    if hard and direction != "higher":
        raise InputError(f"{option('direction')} is for scores. Name a threshold, as in {option('at', 0.5)}.")
    columns = list(given.values())
    if data is not None:
        from cutline.sources.frames import fetch_weighted

        wanted: list[Any] = [(y_true, "label"), *((column, "label" if hard else "number") for column in columns)]
        y_true, *columns, sample_weight, counts, cluster = fetch_weighted(data, wanted, sample_weight, counts, cluster)
    truth, read = read_labels(y_true, "y_true"), read_labels if hard else read_numbers
    columns = [read(column, f"model {name!r}") for name, column in zip(given, columns)]
    design = admit([truth, *columns], sample_weight, counts, cluster, missing).own()
    if isinstance(found, CountMetric) and hard:
        entered = [enter_predictions(truth, column, design, found, average, pos_label) for column in columns]
    else:
        positive, classes = split_classes(truth, pos_label)
        positive = np.array(to_host(positive))
        design.counts, design.sample_weight = (
            None if n is None else to_host(n) for n in (design.counts, design.sample_weight)
        )
        each = list(zip(columns, for_each(direction, given, "direction"), for_each(at, given, "at")))
        for _, way, _ in each:
            check_direction(way)
        entered = map_threads(lambda one: enter_scores(positive, classes, one[0], design, one[1], found, one[2]), each)
    entries = dict(zip(given, entered))
    if found in ROC_AREAS:
        offered = [default_method(found, design.cluster is not None), "delong", "bootstrap"]
    else:
        offered = [*(["mcnemar"] if entered[0].hits is not None else []), "bootstrap", "influence"]
    method = choose_method(method, offered, found.name)
    measures = {name: entry.measure for name, entry in entries.items()}
    resampled = {}
    if method == "bootstrap" and (testable := {name: m for name, m in measures.items() if not m.interval.note}):
        units = next(iter(testable.values())).units
        resampled = dict(zip(testable, resample_measures(units, list(testable.values()), draws)))

    def test(*names: Any) -> Pair:
        return paired(names, [entries[name] for name in names], found, method, level, list(map(resampled.get, names)))

    notes = design.notes
    if averaged := entered[0].average:
        notes.append(f"{found.title} is the {averaged} average over the classes.")
    results = {name: entry.model for name, entry in entries.items()}
    return Comparison(results, found, measures, test, method, level, notes, "model")


def named(models: Any, data: Any, nouns: str = "models") -> dict[Any, Any]:
    if data is not None and isinstance(models, list | tuple) and all(isinstance(name, str) for name in models):
        models = {name: name for name in models}
    elif hasattr(models, "columns"):
        models = {name: models[name] for name in getattr(models, "column_names", models.columns)}
    if not isinstance(models, Mapping):
        raise InputError("models must map each name to a column, as in {'old': old_scores, 'new': new_scores}.")
    if not 2 <= len(models) <= MOST_COMPARED:
        raise InputError(f"a comparison takes from 2 to {MOST_COMPARED} {nouns}, not {len(models):,}.")
    return dict(models)


def check_options(metric: Metric, at: Any, average: str | None, hard: bool) -> None:
    if isinstance(metric, CountMetric) != (hard or at is not None):
        if at is None:
            raise InputError(f"{metric.name} needs a threshold: name one, as in {option('at', 0.5)}.")
        raise InputError(f"{metric.name} covers all thresholds; drop {option('at')}, or choose a metric such as 'f1'.")
    if average is not None:
        check_average(average)
        if not hard:
            raise InputError(f"{option('average')} is for hard predictions of several classes, not for scores.")


def for_each(given: Any, names: Mapping[Any, Any], what: str) -> list[Any]:
    if not isinstance(given, Mapping):
        return [given] * len(names)
    if unset := [name for name in names if name not in given]:
        raise InputError(f"{option(what)} has no entry for {listing(unset)}.")
    return [given[name] for name in names]


class Comparison(Result):
    """Each model's estimate, the `ranking` from best to worst, and the test of each pair, the better one first."""

    models: dict[Any, Any]  # the evaluation, or the confusion matrix, of each
    metric: Metric
    estimates: dict[Any, Estimate]
    ranking: list[Any]
    pairs: list[Pair]
    method: str
    level: float
    noun: str  # "model" or "group"
    notes: list[str]

    def __init__(
        self,
        models: dict[Any, Any],
        metric: Metric,
        measures: dict[Any, Measure],
        test: Any,
        method: str,
        level: float,
        notes: list[str],
        noun: str,
    ) -> None:
        intervals = {name: measure.interval for name, measure in measures.items()}
        if method == "delong":
            intervals = {name: one if one.note else delong_wald(one, metric) for name, one in intervals.items()}
        sign = 1 if metric.best == "low" else -1
        ranking = sorted(models, key=lambda name: (math.isnan(value := intervals[name].value), sign * value))
        tested = [test(*names) for names in combinations(ranking, 2)]
        tested = [replace(pair, p_adjusted=p) for pair, p in zip(tested, holm([pair.p_value for pair in tested]))]
        for name, model in models.items() if metric in ROC_AREAS else ():
            notes += [f"{name}: {note}" for note in model.notes if note not in model._design.notes]
        notes += dict.fromkeys(
            pair.note if pair.note.startswith(pairs.NO_TEST_FOR) else f"{pair.a} and {pair.b}: {pair.note}"
            for pair in tested
            if pair.note
        )
        estimates = {name: interval.at(level) for name, interval in intervals.items()}
        vars(self).update(models=models, metric=metric, estimates=estimates, ranking=ranking, pairs=tested)
        vars(self).update(method=method, level=level, notes=notes, noun=noun)

    def pair(self, a: Any, b: Any) -> Pair:
        """`a` minus `b`."""
        for pair in self.pairs:
            if (a, b) in ((pair.a, pair.b), (pair.b, pair.a)):
                return pair if pair.a == a else pair.reversed()
        raise InputError(f"name two different {self.noun}s of {listing(list(self.models))}, not {a!r} and {b!r}.")

    @lazy
    def verdict(self) -> str:
        """Whether the leader's lead is more than chance, by the adjusted p-values at 1 - `level`."""
        leader, title = self.ranking[0], self.metric.title
        rivals = self.pairs[: len(self.ranking) - 1]
        if not (tested := [pair for pair in rivals if pair.p_adjusted == pair.p_adjusted]):
            return f"{title} cannot be compared on these rows."
        beaten = [pair.b for pair in tested if pair.p_adjusted < 1 - self.level]
        level_with = [pair.b for pair in tested if not pair.value]
        close = [pair.b for pair in tested if pair.value and pair.b not in beaten]
        untested = [pair.b for pair in rivals if pair.p_adjusted != pair.p_adjusted]
        ahead = "is higher than" if self.metric.best is None else "is better than"
        sentences = []
        if level_with:
            sentences.append(f"{listing([leader, *level_with])} are level on {title}.")
        if beaten:
            sentences.append(f"{leader!r} {ahead} {listing(beaten)} on {title}, by more than chance explains.")
        if close:
            lead = "Its lead" if beaten else f"{leader!r} ranks first on {title}, but its lead"
            sentences.append(f"{lead} over {listing(close)} could be chance: these rows cannot tell them apart.")
        if untested:
            sentences.append(f"It could not be tested against {listing(untested)}.")
        return " ".join(sentences)

    def plot(self, kind: str | None = None, **options: Any) -> Any:
        """An overview, or the curves together in one plot, such as `"roc"`. Returns what was drawn on."""
        from cutline.render.plots import plot_comparison

        return plot_comparison(self, kind, **options)

    def to_html(self, path: Any = None) -> str:
        """The comparison as one HTML page that works offline. It is written to `path` if one is given."""
        from cutline.render.html import to_html

        return to_html(self, path)
