"""The one or two sentences that a page opens with: how good this is, which cut, and what that cut does."""

import math
from typing import TYPE_CHECKING, Any

from cutline.errors import plural
from cutline.formatting import Bounded, number, percent, quoted, with_bounds
from cutline.render.model import Headline
from cutline.stats.counts import TwoByTwo
from cutline.stats.metric import Metric

if TYPE_CHECKING:
    from cutline.results.counts import Counts
    from cutline.results.point import Point

FEWEST_OF_A_CLASS = 10  # among the cases of a sentence, or whole numbers would say too little
CHANCE = 0.5
BY_THESE_ROWS = "going by the rows that chose it, "


def sentences(*said: str) -> str:
    return " ".join(f"{one[0].upper()}{one[1:]}." for one in said if one)


def spoken(metric: Metric) -> str:
    """Its title inside a sentence."""
    return metric.title if metric is TwoByTwo.youden or not metric.title[1:].islower() else metric.title.lower()


def figure(title: str, estimate: Bounded) -> str:
    """`AUC 0.886 [0.838, 0.922]`."""
    return f"{title} {with_bounds(estimate)}" + ", without an interval" * math.isnan(estimate.low)


def of_ranking(auc: Bounded, name: str | None, where: str = "") -> str:
    """What an AUC means."""
    score = f"{where}the score" + (f" {quoted(name)}" if name else "")
    if math.isnan(auc.value):
        return f"{score} cannot be judged, since that takes both positives and negatives"
    said = f"{score} ranks a positive above a negative {percent(auc.value)} of the time ({figure('AUC', auc)})"
    if auc.high < CHANCE:
        return f"{said}, which is worse than chance"
    return f"{said}, which these rows cannot tell from chance" if auc.low <= CHANCE else said


def at_the_samples(prevalence: float) -> str:
    return f"at the sample's {percent(prevalence)} prevalence"


def of_cut(point: "Point", prevalence: float | None = None) -> str:
    """Which rows a cut flags, and what comes of that. A chosen cut speaks for new data, or else says that it cannot."""
    own = point.chosen_apart_from(prevalence)
    called = f"{point.called}, chosen {at_the_samples(own)}," if own else point.called
    if point.threshold is None:
        return f"{called} flags nobody, so it misses every positive and raises no false alarm"
    flags = f"{called} flags scores of {point.threshold_text} or {point.evaluation.direction}"
    if not (point.positives and point.negatives):
        return f"{flags}, which is {percent(point.flagged_share)} of the rows"
    if prevalence is None and (expected := point.on_new_data()) is not None:
        return f"{flags}: {in_cases(expected, new=True)}"
    return f"{flags}: {BY_THESE_ROWS * point.chosen_here}{in_cases(point, prevalence)}"


def cases_for(prevalence: float) -> int:
    """1,000, or the power of ten above it in which the rarer class shows."""
    rarer = min(prevalence, 1 - prevalence)
    return next((10**power for power in range(3, 9) if round(10**power * rarer) >= FEWEST_OF_A_CLASS), 10**9)


def in_cases(
    counts: TwoByTwo[Any], prevalence: float | None = None, who: str = "it", unit: str = "cases", new: bool = False
) -> str:
    """A table of both classes, as whole cases."""
    table = counts if prevalence is None else counts.rescaled(prevalence)
    cases = cases_for(table.prevalence)
    positives = round(cases * table.prevalence)
    among = f"{'new ' * new}{unit} like these" if prevalence is None else f"cases at {percent(prevalence)} prevalence"
    finds, raises = ("should find", "raise") if new else ("finds", "raises")
    found, alarms = positives * table.recall, (cases - positives) * table.fallout
    some = f"about {round(found):,}" if round(found) else f"{'almost ' * bool(found)}none"
    false = plural(round(alarms), "false alarm") if round(alarms) else f"{'almost ' * bool(alarms)}no false alarms"
    said = f"in {cases:,} {among}, {who} {finds} {some} of the {positives:,} positives and {raises} {false}"
    return f"{said}, so {percent(table.precision)} of those flagged are positive (PPV)" if table.flagged else said


def at_prevalence(counts: "Counts[Any]", prevalence: float | None, chosen_here: bool = False) -> list[Headline]:
    """The predictive values where the model is to be used. The sample's own would mislead there."""
    if prevalence is None:
        return []
    assumed, sample = counts.at_prevalence(prevalence), f"at the sample's {percent(counts.prevalence)}"
    source = "From these rows; " * chosen_here
    return [
        Headline(
            f"{name} at {percent(prevalence)} prevalence",
            assumed.estimate(metric),
            f"{source}{number(counts.read(metric))} {sample}",
        )
        for name, metric in (("PPV", TwoByTwo.precision), ("NPV", TwoByTwo.npv))
    ]
