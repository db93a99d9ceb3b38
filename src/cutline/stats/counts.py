"""The four counts of a confusion matrix, and every metric of them, each declared once.

A formula divides last, and serves one threshold, a whole curve, a stack of resamples and exact fractions alike.
"""

import math
from functools import partial
from numbers import Real
from typing import Any, Generic, TypeVar

import numpy as np

from cutline.arrays import Array, Values, all_on_host, as_float, to_number
from cutline.counting.tally import Slice
from cutline.errors import InputError
from cutline.objects import lazy
from cutline.stats.arithmetic import ratio, root
from cutline.stats.count_metric import CountMetric, Share, Through, metric
from cutline.stats.metric import shortest_number

V = TypeVar("V")  # a number for one table, and an array for many
CELLS = ("tp", "fp", "fn", "tn")
_RATIO = (0, math.inf)
_SIGNED = (-1, 1)


class TwoByTwo(Generic[V]):
    """Trusted counts and their class totals. Each metric is an attribute, under its name and its aliases."""

    tp: V
    fp: V
    positives: V  # along a curve, one number serves all the tables
    negatives: V

    def __init__(self, tp: V, fp: V, positives: Values, negatives: Values, fn: V | None = None, tn: V | None = None):
        """`fn` and `tn` follow from the rest, but may be given where subtracting would lose a light cell."""
        known = {name: cell for name, cell in (("fn", fn), ("tn", tn)) if cell is not None}
        vars(self).update(known, tp=tp, fp=fp, positives=positives, negatives=negatives)

    @lazy
    def fn(self: "TwoByTwo[Any]") -> V:
        return self.positives - self.tp

    @lazy
    def tn(self: "TwoByTwo[Any]") -> V:
        return self.negatives - self.fp

    @lazy
    def total(self: "TwoByTwo[Any]") -> V:
        return self.positives + self.negatives

    # Rates within a class

    @metric("Recall", clinical_title="sensitivity", within_classes=True)
    def recall(self: "TwoByTwo[Any]") -> Share:
        """Share of the actual positives that were flagged."""
        return Share(self.tp, self.positives)

    sensitivity = tpr = recall

    @metric("Specificity", within_classes=True)
    def specificity(self: "TwoByTwo[Any]") -> Share:
        """Share of the actual negatives that were left alone."""
        return Share(self.tn, self.negatives)

    tnr = specificity

    @metric("Fall-out", clinical_title="1 - specificity", best="low", within_classes=True)
    def fallout(self: "TwoByTwo[Any]") -> Share:
        """Share of the actual negatives that were flagged."""
        return Share(self.fp, self.negatives)

    fpr = fall_out = fallout

    @metric("Miss rate", clinical_title="1 - sensitivity", best="low", within_classes=True)
    def miss_rate(self: "TwoByTwo[Any]") -> Share:
        """Share of the actual positives that were missed."""
        return Share(self.fn, self.positives)

    fnr = miss_rate

    # Rates within a prediction

    @metric("Precision", clinical_title="PPV")
    def precision(self: "TwoByTwo[Any]") -> Share:
        """Share of the flagged rows that are positive."""
        return Share(self.tp, self.tp + self.fp)

    ppv = precision

    @metric("NPV")
    def npv(self: "TwoByTwo[Any]") -> Share:
        """Share of the rows left alone that are negative."""
        return Share(self.tn, self.tn + self.fn)

    negative_predictive_value = npv

    @metric("False discovery rate", best="low")
    def false_discovery_rate(self: "TwoByTwo[Any]") -> Share:
        """Share of the flagged rows that are false alarms."""
        return Share(self.fp, self.tp + self.fp)

    fdr = false_discovery_rate

    @metric("False omission rate", best="low")
    def false_omission_rate(self: "TwoByTwo[Any]") -> Share:
        """Share of the rows left alone that are positive."""
        return Share(self.fn, self.tn + self.fn)

    omission_rate = false_omission_rate

    # Summaries

    @metric("Accuracy")
    def accuracy(self: "TwoByTwo[Any]") -> Share:
        """Share of all rows that were called right."""
        return Share(self.tp + self.tn, self.total)

    @metric("Error rate", best="low")
    def error_rate(self: "TwoByTwo[Any]") -> Share:
        """Share of all rows that were called wrong."""
        return Share(self.fp + self.fn, self.total)

    error = error_rate

    @metric("F1", through=Through("jaccard", lambda jaccard, rows: 2 * jaccard / (1 + jaccard), "jaccard-wilson"))
    def f1(self: "TwoByTwo[Any]") -> Values:
        """Harmonic mean of precision and recall."""
        return _f_score(1, self)

    f1_score = dice = f1

    @metric("Jaccard")
    def jaccard(self: "TwoByTwo[Any]") -> Share:
        """Share of the rows that are positive or flagged that are both."""
        return Share(self.tp, self.positives + self.fp)

    iou = jaccard

    @metric(
        "Balanced accuracy",
        chance=0.5,
        within_classes=True,
        through=Through("youden", lambda j, rows: (1 + j) / 2, "newcombe"),
    )
    def balanced_accuracy(self: "TwoByTwo[Any]") -> Values:
        """Mean of recall and specificity."""
        return ratio(self.tp * self.negatives + self.tn * self.positives, 2 * self.positives * self.negatives)

    @metric("Youden's J", bounds=_SIGNED, chance=0, within_classes=True, difference_of=("recall", "fallout"))
    def youden(self: "TwoByTwo[Any]") -> Values:
        """Recall plus specificity, less one: the height above the diagonal of the ROC plot."""
        return ratio(self.tp * self.negatives - self.fp * self.positives, self.positives * self.negatives)

    j = youden_j = informedness = youden

    @metric("Distance to corner", best="low", bounds=(0, math.sqrt(2)))
    def distance(self: "TwoByTwo[Any]") -> Values:
        """Distance from the top-left corner of the ROC plot."""
        return root(self.miss_rate**2 + self.fallout**2)

    closest_topleft = topleft = distance

    @metric("G-mean")
    def gmean(self: "TwoByTwo[Any]") -> Values:
        """Geometric mean of recall and specificity."""
        return root(ratio(self.tp * self.tn, self.positives * self.negatives))

    g_mean = gmean

    @metric("MCC", bounds=_SIGNED, chance=0)
    def mcc(self: "TwoByTwo[Any]") -> Values:
        """Matthews' correlation between the prediction and the truth."""
        agreement = self.tp * self.tn - self.fp * self.fn
        margins = self.positives * self.negatives * (self.tp + self.fp) * (self.fn + self.tn)
        return root(ratio(agreement * abs(agreement), margins))

    matthews = phi = mcc

    @metric("Kappa", bounds=_SIGNED, chance=0)
    def kappa(self: "TwoByTwo[Any]") -> Values:
        """Cohen's agreement between the prediction and the truth, beyond what chance gives."""
        by_chance = (self.tp + self.fp) * self.negatives + (self.fn + self.tn) * self.positives
        return ratio(2 * (self.tp * self.tn - self.fp * self.fn), by_chance)

    cohen_kappa = kappa

    # Ratios

    @metric("LR+", bounds=_RATIO, aliases=("lr+",))
    def positive_likelihood_ratio(self: "TwoByTwo[Any]") -> Values:
        """How much a flag multiplies the odds that a row is positive."""
        return ratio(self.tp * self.negatives, self.fp * self.positives)

    lr_plus = lr_positive = plr = positive_likelihood_ratio

    @metric("LR-", best="low", bounds=_RATIO, aliases=("lr-",))
    def negative_likelihood_ratio(self: "TwoByTwo[Any]") -> Values:
        """How much the absence of a flag multiplies the odds that a row is positive."""
        return ratio(self.fn * self.negatives, self.tn * self.positives)

    lr_minus = lr_negative = nlr = negative_likelihood_ratio

    @metric("Odds ratio", bounds=_RATIO)
    def diagnostic_odds_ratio(self: "TwoByTwo[Any]") -> Values:
        """The odds of a flag among positives, over those among negatives."""
        return ratio(self.tp * self.tn, self.fp * self.fn)

    dor = odds_ratio = diagnostic_odds_ratio

    @metric("Lift", bounds=_RATIO)
    def lift(self: "TwoByTwo[Any]") -> Values:
        """Precision over prevalence: how much richer in positives the flagged rows are."""
        return ratio(self.tp * self.total, (self.tp + self.fp) * self.positives)

    # Volumes

    @metric("Prevalence", best=None)
    def prevalence(self: "TwoByTwo[Any]") -> Share:
        """Share of all rows that are positive."""
        return Share(self.tp + self.fn, self.total)

    @metric(
        "Flagged",
        best="low",
        bounds=_RATIO,
        is_total=True,
        through=Through("flagged_share", lambda share, rows: share * rows, "modified-wilson"),
    )
    def flagged(self: "TwoByTwo[Any]") -> Values:
        """Number of rows flagged."""
        return self.tp + self.fp

    @metric("Share flagged", best="low")
    def flagged_share(self: "TwoByTwo[Any]") -> Share:
        """Share of all rows that were flagged."""
        return Share(self.tp + self.fp, self.total)

    share_flagged = flag_rate = flagged_share

    def read(self, metric: CountMetric) -> V:
        return metric(self)

    def rescaled(self: "TwoByTwo[Any]", prevalence: float) -> "TwoByTwo[V]":
        """The table that the same recall and specificity give where this share of the rows is positive."""
        positives, negatives = prevalence * self.total, (1 - prevalence) * self.total
        return TwoByTwo(self.recall * positives, self.fallout * negatives, positives, negatives)

    def why_undefined(self: "TwoByTwo[Any]") -> str:
        """The empty margins of one table. A metric is NaN only where it divides by one of them."""
        empty = {
            "no positives": self.positives,
            "no negatives": self.negatives,
            "nothing predicted positive": self.tp + self.fp,
            "nothing predicted negative": self.fn + self.tn,
        }
        return " and ".join(reason for reason, count in empty.items() if not count > 0) or "its formula gives no number"

    @property
    def in_floats(self) -> "TwoByTwo[Any]":
        """What formulas run on. Integer arrays become floats, whose products cannot overflow."""
        return self if self._floats is None else self._floats

    @lazy
    def _floats(self: "TwoByTwo[Any]") -> "TwoByTwo[Any] | None":
        if not hasattr(self.tp, "shape") or (tp := as_float(self.tp)) is self.tp:
            return None
        totals = [as_float(n) if hasattr(n, "shape") else float(n) for n in (self.positives, self.negatives)]
        return TwoByTwo(tp, as_float(self.fp), *totals)

    @property
    def parts(self) -> list[Values]:
        """What it was made from, in the order of the constructor."""
        return [vars(self).get(name) for name in ("tp", "fp", "positives", "negatives", "fn", "tn")]

    def on_host(self) -> "TwoByTwo[Any]":
        return TwoByTwo(*all_on_host(self.parts))

    def entry(self, index: Any) -> "TwoByTwo[Any]":
        """One table of an array of them, in Python numbers."""
        return TwoByTwo(*(to_number(n[index]) if hasattr(n, "shape") else n for n in self.parts))

    def summed(self) -> "TwoByTwo[Any]":
        """An array of tables as one."""
        return TwoByTwo(*(np.sum(n).item() for n in self.parts[:4]))

    def as_cells(self) -> Array:
        """tp, fp, fn and tn, as floats along the last axis."""
        return np.moveaxis(np.array([self.tp, self.fp, self.fn, self.tn], np.float64), 0, -1)

    def constant(self, number: float) -> Any:
        """A number that the user typed, for use in a formula: beside fractions, the decimal that was typed."""
        kind: Any = type(self.tp)
        return kind(repr(number)) if kind.__name__ == "Fraction" else number


def of_cells(cells: Array) -> TwoByTwo[Any]:
    """The tables of tp, fp, fn and tn along the last axis. A single one is in Python numbers."""
    tp, fp, fn, tn = cells.tolist() if cells.ndim == 1 else np.moveaxis(as_float(cells), -1, 0)
    return TwoByTwo(tp, fp, tp + fn, fp + tn, fn, tn)


def for_average(metric: CountMetric, counts: TwoByTwo[Array]) -> Array:
    """What each table counts as in an average. It is NaN, and so left out, only if no prediction could change that.

    Where the model's own calls leave the metric undefined, as when it never predicts a class, it is `stand_in`.
    """
    values = metric(counts)
    if not (undefined := np.isnan(values)).any():
        return values
    positives, negatives = counts.positives, counts.negatives
    definable = ~np.isnan(metric(TwoByTwo(positives / 2, negatives / 2, positives, negatives)))
    absent = (positives + counts.fp == 0) | (negatives + counts.fn == 0)  # a side that nobody has or predicts
    return np.where(undefined & definable & ~absent, metric.stand_in, values)


def counts_of(part: Slice) -> TwoByTwo[Array]:
    """The counts at each threshold of a slice."""
    return TwoByTwo(part.tp[..., 1:], part.fp[..., 1:], part.positives, part.negatives)


def cell_codes(positive: Array, flagged: Array) -> Array:
    """Each row's position in `CELLS`."""
    return 3 - 2 * flagged.astype(np.int8) - positive


def fbeta(beta: float) -> CountMetric:
    """The metric F-beta, which weighs recall `beta` times as much as precision."""
    if not (isinstance(beta, Real) and 0 <= beta < 1e100):
        raise InputError(f"beta is {beta!r}, but must be a finite number from 0.")
    description = f"Harmonic mean of precision and recall that weighs recall {beta:g} times as much."
    name = f"f{shortest_number(beta)}"
    return CountMetric(partial(_f_score, float(beta)), f"F{beta:g}", name=name, description=description)


def _f_score(beta: float, counts: TwoByTwo[Any]) -> Values:
    weight = counts.constant(beta) ** 2
    return ratio((1 + weight) * counts.tp, weight * counts.positives + counts.tp + counts.fp)
