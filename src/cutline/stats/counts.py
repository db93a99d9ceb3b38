"""The four counts of a confusion matrix, and every metric of them, each declared once.

A formula divides last, and serves one threshold, a whole curve, a stack of resamples and exact fractions alike.
"""

import math
from functools import partial
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from cutline.arrays import Values, all_on_host, as_float, to_number
from cutline.errors import InputError
from cutline.objects import Result, lazy
from cutline.stats.arithmetic import ratio, root
from cutline.stats.metric import CountMetric, MetricLike, Share, metric, resolve_counted

if TYPE_CHECKING:
    from cutline.counting.tally import Slice
    from cutline.stats.estimate import Estimate

CELLS = ("tp", "fp", "fn", "tn")
NEEDS_ROWS = "a cost with one value a row needs the rows: use it on a cut of the same evaluation."
_RATIO = (0, math.inf)
_SIGNED = (-1, 1)


class Counts(Result):
    """A 2x2 table. Each metric is an attribute, under its name and its aliases.

    >>> Counts(tp=3, fp=1, fn=1, tn=5).recall
    0.75
    """

    tp: Values
    fp: Values
    spent: Values | None = None  # the total of a cost that was given row by row
    _clustered = False
    _cell_rows: Any = None  # where rows were kept, a function: their units, and each one's position in `CELLS`

    def __init__(self, *, tp: Values, fp: Values, fn: Values, tn: Values) -> None:
        cells = {name: _checked(name, value) for name, value in zip(CELLS, (tp, fp, fn, tn))}
        if len({np.shape(value) for value in cells.values()}) > 1:
            raise InputError("tp, fp, fn and tn must be four numbers, or four arrays of one shape.")
        vars(self).update(cells, positives=cells["tp"] + cells["fn"], negatives=cells["fp"] + cells["tn"])

    @classmethod
    def _of(cls, tp: Values, fp: Values, positives: Values, negatives: Values, **more: Any) -> Self:
        """From trusted counts and the class totals; the other cells follow when they are read."""
        counts = object.__new__(cls)
        vars(counts).update(more, tp=tp, fp=fp, positives=positives, negatives=negatives)
        return counts

    @lazy
    def fn(self) -> Values:
        return self.positives - self.tp

    @lazy
    def tn(self) -> Values:
        return self.negatives - self.fp

    @lazy
    def total(self) -> Values:
        return self.positives + self.negatives

    # Rates within a class

    @metric("Recall", aliases=("sensitivity", "tpr"))
    def recall(self) -> Share:
        """Share of the actual positives that were flagged."""
        return Share(self.tp, self.positives)

    @metric("Specificity", aliases=("tnr",))
    def specificity(self) -> Share:
        """Share of the actual negatives that were left alone."""
        return Share(self.tn, self.negatives)

    @metric("Fall-out", best="low", aliases=("fpr", "fall_out"))
    def fallout(self) -> Share:
        """Share of the actual negatives that were flagged."""
        return Share(self.fp, self.negatives)

    @metric("Miss rate", best="low", aliases=("fnr",))
    def miss_rate(self) -> Share:
        """Share of the actual positives that were missed."""
        return Share(self.fn, self.positives)

    # Rates within a prediction

    @metric("Precision", aliases=("ppv",))
    def precision(self) -> Share:
        """Share of the flagged rows that are positive."""
        return Share(self.tp, self.tp + self.fp)

    @metric("NPV", aliases=("negative_predictive_value",))
    def npv(self) -> Share:
        """Share of the rows left alone that are negative."""
        return Share(self.tn, self.tn + self.fn)

    @metric("False discovery rate", best="low", aliases=("fdr",))
    def false_discovery_rate(self) -> Share:
        """Share of the flagged rows that are false alarms."""
        return Share(self.fp, self.tp + self.fp)

    @metric("False omission rate", best="low", aliases=("omission_rate",))
    def false_omission_rate(self) -> Share:
        """Share of the rows left alone that are positive."""
        return Share(self.fn, self.tn + self.fn)

    # Summaries

    @metric("Accuracy")
    def accuracy(self) -> Share:
        """Share of all rows that were called right."""
        return Share(self.tp + self.tn, self.total)

    @metric("Error rate", best="low", aliases=("error",))
    def error_rate(self) -> Share:
        """Share of all rows that were called wrong."""
        return Share(self.fp + self.fn, self.total)

    @metric("F1", aliases=("f1_score",))
    def f1(self) -> Values:
        """Harmonic mean of precision and recall."""
        return _f_score(1, self)

    @metric("Jaccard", aliases=("iou",))
    def jaccard(self) -> Share:
        """Share of the rows that are positive or flagged that are both."""
        return Share(self.tp, self.positives + self.fp)

    @metric("Balanced accuracy")
    def balanced_accuracy(self) -> Values:
        """Mean of recall and specificity."""
        return ratio(self.tp * self.negatives + self.tn * self.positives, 2 * self.positives * self.negatives)

    @metric("Youden's J", bounds=_SIGNED, aliases=("j", "youden_j", "informedness"))
    def youden(self) -> Values:
        """Recall minus fall-out: the height above the diagonal of the ROC plot."""
        return ratio(self.tp * self.negatives - self.fp * self.positives, self.positives * self.negatives)

    @metric("Distance to corner", best="low", bounds=(0, math.sqrt(2)), aliases=("closest_topleft", "topleft"))
    def distance(self) -> Values:
        """Distance from the top-left corner of the ROC plot."""
        return root(self.miss_rate**2 + self.fallout**2)

    @metric("G-mean", aliases=("g_mean",))
    def gmean(self) -> Values:
        """Geometric mean of recall and specificity."""
        return root(ratio(self.tp * self.tn, self.positives * self.negatives))

    @metric("MCC", bounds=_SIGNED, aliases=("matthews", "phi"))
    def mcc(self) -> Values:
        """Matthews' correlation between the prediction and the truth."""
        agreement = self.tp * self.tn - self.fp * self.fn
        margins = self.positives * self.negatives * (self.tp + self.fp) * (self.fn + self.tn)
        return root(ratio(agreement * abs(agreement), margins))

    @metric("Kappa", bounds=_SIGNED, aliases=("cohen_kappa",))
    def kappa(self) -> Values:
        """Cohen's agreement between the prediction and the truth, beyond what chance gives."""
        by_chance = (self.tp + self.fp) * self.negatives + (self.fn + self.tn) * self.positives
        return ratio(2 * (self.tp * self.tn - self.fp * self.fn), by_chance)

    # Ratios

    @metric("LR+", bounds=_RATIO, aliases=("lr_plus", "lr_positive", "plr", "lr+"))
    def positive_likelihood_ratio(self) -> Values:
        """How much a flag multiplies the odds that a row is positive."""
        return ratio(self.tp * self.negatives, self.fp * self.positives)

    @metric("LR-", best="low", bounds=_RATIO, aliases=("lr_minus", "lr_negative", "nlr", "lr-"))
    def negative_likelihood_ratio(self) -> Values:
        """How much the absence of a flag multiplies the odds that a row is positive."""
        return ratio(self.fn * self.negatives, self.tn * self.positives)

    @metric("Odds ratio", bounds=_RATIO, aliases=("dor", "odds_ratio"))
    def diagnostic_odds_ratio(self) -> Values:
        """The odds of a flag among positives, over those among negatives."""
        return ratio(self.tp * self.tn, self.fp * self.fn)

    @metric("Lift", bounds=_RATIO)
    def lift(self) -> Values:
        """Precision over prevalence: how much richer in positives the flagged rows are."""
        return ratio(self.tp * self.total, (self.tp + self.fp) * self.positives)

    # Volumes

    @metric("Prevalence", best=None)
    def prevalence(self) -> Share:
        """Share of all rows that are positive."""
        return Share(self.tp + self.fn, self.total)

    @metric("Flagged", best="low", bounds=_RATIO)
    def flagged(self) -> Values:
        """Number of rows flagged."""
        return self.tp + self.fp

    @metric("Share flagged", best="low", aliases=("share_flagged", "flag_rate"))
    def flagged_share(self) -> Share:
        """Share of all rows that were flagged."""
        return Share(self.tp + self.fp, self.total)

    def fbeta(self, beta: float) -> Values:
        """F-beta. A beta above 1 favours recall, and one below 1 precision."""
        return self.value(fbeta(beta))

    def value(self, metric: MetricLike) -> Values:
        """Any metric, by its name or as an object or a function."""
        return self._read(resolve_counted(metric))

    def estimate(self, metric: MetricLike, level: float = 0.95, method: str | None = None, **draws: Any) -> "Estimate":
        """`metric` with its interval. `method="bootstrap"` takes `resamples` and `seed`."""
        from cutline.stats.count_intervals import estimate_at_threshold

        return estimate_at_threshold(self, resolve_counted(metric), level, method, **draws)

    def at_prevalence(self, prevalence: float) -> "Counts":
        """The table that the same recall and specificity give where this share of the rows is positive."""
        if not (isinstance(prevalence, Real) and 0 < prevalence < 1):
            raise InputError(f"prevalence is {prevalence!r}, but must lie between 0 and 1, such as 0.05 for 5%.")
        return AtPrevalence.rescale(self, float(prevalence))

    def why_undefined(self) -> str:
        """The empty margins of one table. A metric is NaN only where it divides by one of them."""
        empty = {
            "no positives": self.positives,
            "no negatives": self.negatives,
            "nothing predicted positive": self.tp + self.fp,
            "nothing predicted negative": self.fn + self.tn,
        }
        return " and ".join(reason for reason, count in empty.items() if not count > 0) or "its formula gives no number"

    @lazy
    def squares(self) -> "Counts":
        """The sums of squared sampling weights in each cell. Without such weights, the counts themselves."""
        return self

    @property
    def real(self) -> "Counts":
        """What formulas run on. Integer arrays become floats, whose products cannot overflow."""
        return self._floats or self

    @lazy
    def _floats(self) -> "Counts | None":
        if not hasattr(self.tp, "shape") or (tp := as_float(self.tp)) is self.tp:
            return None
        totals = [as_float(n) if hasattr(n, "shape") else float(n) for n in (self.positives, self.negatives)]
        return Counts._of(tp, as_float(self.fp), *totals, spent=self.spent)

    def _read(self, metric: CountMetric) -> Values:
        return metric(self)

    def _prices(self, cost: Any) -> tuple[Values, Values]:
        """What each row costs if it is flagged, and if not. Only a point of an evaluation has the rows."""
        raise InputError(NEEDS_ROWS)

    def on_host(self) -> "Counts":
        return Counts._of(
            *all_on_host((self.tp, self.fp, self.positives, self.negatives)), spent=all_on_host(self.spent)
        )

    def _entry(self, index: Any) -> "Counts":
        """One table of an array of them, in Python numbers."""
        given = {name: vars(self).get(name) for name in (*CELLS, "positives", "negatives", "spent")}
        picked = {name: to_number(n[index]) if hasattr(n, "shape") else n for name, n in given.items() if n is not None}
        return Counts._of(**picked)

    def constant(self, number: float) -> Any:
        """A number that the user typed, for use in a formula: beside fractions, the decimal that was typed."""
        return type(self.tp)(repr(number)) if type(self.tp).__name__ == "Fraction" else number

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and all(np.array_equal(getattr(self, c), getattr(other, c)) for c in CELLS)

    def __hash__(self) -> int:
        return hash((self.tp, self.fp, self.fn, self.tn))

    if TYPE_CHECKING:
        positives: Values
        negatives: Values

        def __getattr__(self, alias: str) -> Values: ...


class AtPrevalence(Counts):
    """Counts rescaled to a prevalence that is taken as known. Intervals come from the `observed` table."""

    observed: Counts
    assumed: float

    @classmethod
    def rescale(cls, observed: Counts, prevalence: float) -> "AtPrevalence":
        positives, negatives = prevalence * observed.total, (1 - prevalence) * observed.total
        tp, fp = observed.recall * positives, observed.fallout * negatives
        return cls._of(tp, fp, positives, negatives, observed=observed, assumed=prevalence)


def counts_of(part: "Slice") -> Counts:
    """The counts at each threshold of a slice."""
    spent = None if part.spent is None else part.spent[..., 1:]
    return Counts._of(part.tp[..., 1:], part.fp[..., 1:], part.positives, part.negatives, spent=spent)


def cell_codes(positive: Values, flagged: Values) -> Values:
    """Each row's position in `CELLS`."""
    return 3 - 2 * flagged.astype(np.int8) - positive


def fbeta(beta: float) -> CountMetric:
    """The metric F-beta, which weighs recall `beta` times as much as precision."""
    if not (isinstance(beta, Real) and 0 <= beta < 1e100):
        raise InputError(f"beta is {beta!r}, but must be a finite number from 0.")
    declared = CountMetric(partial(_f_score, float(beta)), f"F{beta:g}", name=f"f{beta:g}")
    declared.description = f"Harmonic mean of precision and recall that weighs recall {beta:g} times as much."
    return declared


def _f_score(beta: float, counts: Counts) -> Values:
    weight = counts.constant(beta) ** 2
    return ratio((1 + weight) * counts.tp, weight * counts.positives + counts.tp + counts.fp)


def _checked(name: str, value: Any) -> Values:
    if isinstance(value, Real):
        if 0 <= float(value) < math.inf:
            return int(value) if isinstance(value, Integral) else float(value)
    else:
        array = np.asarray(all_on_host(value))
        if array.dtype.kind in "fiu" and (array >= 0).all() and np.isfinite(array).all():
            return array.astype(float if array.dtype.kind == "f" else np.int64) if array.ndim else array.item()
    raise InputError(f"{name} is {value!r}, but a count must be a finite number from 0.")
