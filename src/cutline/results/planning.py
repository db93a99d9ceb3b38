"""How many rows a study needs."""

import math
from collections.abc import Iterator, Sequence
from numbers import Real

from cutline.errors import InputError, option, plural
from cutline.formatting import count, percent
from cutline.inputs.labels import plain_number
from cutline.intervals.convention import read_level
from cutline.intervals.interval import normal_quantile
from cutline.intervals.sizes import positives_for_auc, trials_for_width
from cutline.render.model import Paragraph, Report, Statistic, brief
from cutline.render.view import View
from cutline.results.counts import read_share
from cutline.results.result import Fields, Result, attributes
from cutline.stats.keys import MetricLike
from cutline.stats.terms import worded

USUAL_POWER = 0.8
MOST_ROWS = 1e15


class SampleSize(Result):
    """Whole numbers of `positives` and `negatives`, and the `goal` that they meet."""

    positives: int
    negatives: int
    goal: str

    def __init__(self, positives: float, negatives: float, goal: str) -> None:
        if not positives + negatives < MOST_ROWS:
            raise InputError(f"no study is large enough {goal}. Ask for less.")
        vars(self).update(positives=_whole(positives), negatives=_whole(negatives), goal=goal)

    @property
    def rows(self) -> int:
        return self.positives + self.negatives

    @property
    def procedure(self) -> list[str]:
        return [f"The study needs {self._classes} {worded(self.goal)}."]

    @property
    def _classes(self) -> str:
        return f"{plural(self.positives, 'positive')} and {plural(self.negatives, 'negative')}"

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        if metrics:
            raise InputError("a sample size has only its positives, negatives and rows. Leave out the metrics.")
        for key, rows in attributes(self, "positives", "negatives", "rows").items():
            yield Statistic.known({}, key, key.capitalize(), rows)._replace(write=count)

    def fields(self, view: View) -> Fields:
        return attributes(self, "positives", "negatives", "rows", "goal")

    def report(self, view: View) -> Report:
        takes = f"It takes {self._classes}, {self.rows:,} independent rows in all, {worded(self.goal)}."
        return brief("Sample size", Paragraph(takes))


def sample_size(
    *,
    auc: float | None = None,
    power: float | None = None,
    recall: float | None = None,
    specificity: float | None = None,
    width: float | None = None,
    ratio: float | None = None,
    prevalence: float | None = None,
    level: float | None = None,
) -> SampleSize:
    """The rows that tell an `auc` from chance with some `power`, or that pin a `recall` or `specificity` to a `width`.

    `width` is that of the whole interval. `ratio` is the negatives for each positive, 1 unless it or `prevalence`
    is given. `power` is 0.8 by default, for a two-sided test at 1 - `level`.

    >>> sample_size(auc=0.8, power=0.9).positives
    17
    """
    level = read_level(level)
    odds = _negatives_a_positive(ratio, prevalence)
    rates = {name: rate for name, rate in (("recall", recall), ("specificity", specificity)) if rate is not None}
    if auc is not None and not rates and width is None:
        return _for_auc(auc, USUAL_POWER if power is None else power, odds, level)
    if rates and width is not None and auc is None and power is None:
        return _for_width(rates, width, odds, level)
    raise InputError(
        f"plan for one goal: {option('auc', 0.8)} with {option('power', 0.9)}, to tell a model from chance; or "
        f"{option('recall', 0.9)} or {option('specificity', 0.9)} with {option('width', 0.1)}, for an interval."
    )


def _for_auc(auc: float, power: float, odds: float, level: float) -> SampleSize:
    auc, power = read_share(auc, "auc", "0.8"), read_share(power, "power", "0.9")
    if auc <= 0.5:
        raise InputError(f"auc is {auc:g}, but must be above 0.5, which is chance. For a reversed score, give 1 - AUC.")
    if power < 0.5:
        raise InputError(f"power is {power:g}, but must be 0.5 or more: it is the chance of success, such as 0.9.")
    positives = positives_for_auc(auc, odds, normal_quantile(level), normal_quantile(2 * power - 1))
    test = f"with {percent(power)} power, in a two-sided test at {percent(1 - level)}"
    return SampleSize(positives, positives * odds, f"to tell an AUC of {auc:g} from chance {test}")


def _for_width(rates: dict[str, float], width: float, odds: float, level: float) -> SampleSize:
    width, z = read_share(width, "width", "0.1 for 0.85 to 0.95"), normal_quantile(level)
    rates = {name: read_share(rate, name, "0.9") for name, rate in rates.items()}
    needed = {name: _whole(trials_for_width(rate, width, z)) for name, rate in rates.items()}
    positives = max(needed.get("recall", 0), needed.get("specificity", 0) / odds)
    around = " and ".join(f"a {name} of {rate:g}" for name, rate in rates.items())
    goal = f"for a {percent(level)} interval at most {width:g} wide around {around}"
    return SampleSize(positives, positives * odds, goal)


def _negatives_a_positive(ratio: float | None, prevalence: float | None) -> float:
    if prevalence is not None:
        if ratio is not None:
            raise InputError(f"{option('ratio')} and {option('prevalence')} say the same thing. Keep one.")
        return 1 / read_share(prevalence, "prevalence", "0.05 for 5%") - 1
    if not (isinstance(odds := plain_number(1 if ratio is None else ratio), Real) and 0 < float(odds) < math.inf):
        raise InputError(f"ratio is {odds!r}, but must be a number above 0: the negatives for each positive.")
    return float(odds)


def _whole(rows: float) -> int:
    """Up to the next whole number, unless only rounding has put it past one."""
    return math.ceil(min(rows, MOST_ROWS) * (1 - 1e-12))
