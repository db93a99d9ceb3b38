"""The one grammar of metric keys, for Python, the command line and JSON.

A key is a name or an alias (`recall`), a name with its parameter (`f2`, `top_5`, `partial_auc:0.1`), an operating point
(`recall@fpr=0.01`), or an average of any (`macro_f1`). Case does not count, and a space or a hyphen is an underscore.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Literal, get_args

from cutline.errors import InputError, suggestion
from cutline.formatting import as_number
from cutline.stats import precision_recall, probabilities  # noqa: F401 (importing them declares their metrics)
from cutline.stats.agreement import MatrixMetric
from cutline.stats.class_scores import ClassScoreMetric, top_k
from cutline.stats.costs import net_benefit
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import fbeta
from cutline.stats.metric import NAMED, Kind, Metric
from cutline.stats.operating import operating_point
from cutline.stats.ranking import RankingMetric
from cutline.stats.roc import partial_auc

Average = Literal["macro", "weighted", "micro", "samples"]
MetricLike = str | Metric | Callable[[Any], Any]  # a key, a metric, or a user's function of `Counts`
MemberMetric = CountMetric | RankingMetric  # one that each class, label or group has for itself
AVERAGES: tuple[Average, ...] = get_args(Average)
# What comes before the parameter, as a pattern; how to make the metric; and an example.
_WITH_A_PARAMETER: list[tuple[str, Callable[[float], Metric], str]] = [
    (r"f(?=[\d.])", fbeta, "f2"),
    (r"top[_ -]?(?=\d|k$)", top_k, "top_5"),
    (r"partial[_ -]auc(:|$)", partial_auc, "partial_auc:0.1"),
    (r"standardized[_ -]partial[_ -]auc(:|$)", partial(partial_auc, standardized=True), "standardized_partial_auc:0.1"),
    (r"net[_ -]benefit(:|$)", net_benefit, "net_benefit:0.2"),
]


class Averaged(Metric):
    """A metric of each class, label or group, and the way to make one figure of them."""

    needs = "is an average over classes, labels or groups, and here are none; name the metric alone"

    def __init__(self, of: MemberMetric, average: Average) -> None:
        if average not in AVERAGES:
            raise InputError(f"average is {average!r}; choose 'macro', 'weighted', 'micro' or 'samples'.")
        self.of, self.average = of, average
        self.name, self.__doc__ = f"{average}_{of.name}", of.__doc__
        self.name = f"support_{self.name}" if self.name == "weighted_kappa" else self.name  # which means another thing
        self.best, self.bounds, self.has_key = of.best, of.bounds, of.has_key
        self.ideal = of.ideal

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"{self.of.title}, {self.average} mean"

    def merit(self, values: Any) -> Any:
        return self.of.merit(values)


def resolve(given: str | Metric, *kinds: type[Kind]) -> Kind:
    """The metric that a key stands for, of the first of these kinds that has one."""
    if isinstance(given, Metric):
        candidates = NAMED[given.name] if given.is_declared else [given]
    elif isinstance(given, str):
        candidates = NAMED.get(given) or _parse(given)
    else:
        raise InputError(f"a metric is a name such as 'recall', or a function of counts, not {given!r}.")
    for kind in kinds:
        for metric in candidates:
            if isinstance(metric, kind):
                return metric
    nearest = resolve_any(candidates[0])
    raise InputError(f"{nearest.name} {nearest.needs}.")


def resolve_any(given: str | Metric) -> Metric:
    """Where no result is at hand yet. Of two kinds with one name, it gives that for two classes."""
    return resolve(given, CountMetric, RankingMetric, MatrixMetric, ClassScoreMetric, Metric)


def _parse(key: str) -> list[Metric]:
    text, known = key.strip().lower(), [*NAMED]
    if not text.isascii():
        from cutline.stats.korean import KEYS, in_english

        text, known = in_english(text), [*KEYS, *NAMED]
    if found := NAMED.get(text) or NAMED.get(re.sub(r"[\s-]+", "_", text)):
        return found
    if re.fullmatch(r"weighted[_ -](cohen[_ -])?kappa", text):
        raise InputError(f"{key!r} has several readings. Name linear_kappa, quadratic_kappa or support_weighted_kappa.")
    text = re.sub(rf"(.+)_({'|'.join(AVERAGES)})", r"\2_\1", text)  # scikit-learn writes f1_macro
    for average in AVERAGES:
        if start := re.match(rf"{average}[_ -]", re.sub("^support[_ -](?=weighted)", "", text)):
            return [Averaged(of_members(start.string[start.end() :]), average)]
    if "@" in text:
        return [_at_a_rate(text)]
    for pattern, make, example in _WITH_A_PARAMETER:
        if start := re.match(pattern, text):
            if (parameter := as_number(text[start.end() :])) is None:
                raise InputError(f"{key.strip()} takes a number, as in {example}.")
            return [make(parameter)]
    raise InputError(f"there is no metric {key!r}. {suggestion(key, known)}")


def _at_a_rate(key: str) -> Metric:
    parts = re.fullmatch(r"([^@=]+)@([^@=<>]+)=([^@=]+)", key)
    if not parts or (at := as_number(parts[3])) is None:
        raise InputError(f"{key} needs a rate and its value, as in recall@fpr=0.01 or precision@flagged=100.")
    return operating_point(resolve(parts[1], CountMetric), resolve(parts[2], CountMetric), at)


def of_members(given: str | Metric) -> MemberMetric:
    found = resolve_any(given)
    if not isinstance(found, MemberMetric):
        raise InputError(
            f"{found.name} is of all the classes together, so no class has its own, and it has no average."
        )
    return found


def by_key(metrics: Iterable[Kind]) -> dict[str, Kind]:
    """Each metric once, under its key. Of several that have none of their own, the second is `cost (2)`."""
    keyed: dict[str, Kind] = {}
    for metric in metrics:
        if not any(map(metric.is_same, keyed.values())):
            keys = (metric.name if number == 1 else f"{metric.name} ({number})" for number in range(1, len(keyed) + 2))
            keyed[next(key for key in keys if key not in keyed)] = metric
    return keyed
