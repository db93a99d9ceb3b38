"""A cut in a few plain sentences, with its sample's numbers."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import to_host
from cutline.counting.coarse import coarsen
from cutline.counting.tally import Slice
from cutline.errors import option
from cutline.formatting import count, number, percent
from cutline.intervals.steady import RESAMPLES
from cutline.results.findings import spoken
from cutline.stats.arithmetic import ratio
from cutline.stats.costs import Cost, CostByRow
from cutline.stats.counts import TwoByTwo

if TYPE_CHECKING:
    from cutline.results.cut import Cut

UNSTABLE = 0.05  # of a class, between the quartiles of the resamples' cuts


def explain(cut: "Cut") -> str:
    sentences = [_what_it_flags(cut), _why_it_was_chosen(cut)]
    if cut.positives and cut.negatives:
        sentences += [_price_of_a_miss(cut), _beside_another_rule(cut), _beside_its_counterpart(cut)]
    if cut.evaluation.tally.weighted:
        sentences.append("The counts are sums of sampling weights.")
    return " ".join(filter(None, sentences))


def _what_it_flags(cut: "Cut") -> str:
    positives = _counted(cut.positives, "positive", "positives")
    if cut.threshold is None:
        return f"Flagging nobody misses the {positives} and raises no false alarm."
    found = f"finds {count(cut.tp)} of {positives}{_share(cut.recall)} and misses {count(cut.fn)}"
    alarms = f"flags {count(cut.fp)} of {_counted(cut.negatives, 'negative', 'negatives')}{_share(cut.fallout)}"
    return (
        f"Flagging {_scores(cut)} {found}. It {alarms}, so {percent(cut.precision)} of the flagged rows are positive."
    )


def _why_it_was_chosen(cut: "Cut") -> str:
    objective, floors = cut.objective, " and ".join(floor.said for floor in cut.floors)
    among = f"Of the cuts that meet {floors}{cut.where}" if floors else "Of all cuts"
    if cut.confidence:
        among += " with the margin that the guarantee needs"
    title, write = spoken(objective), count if objective.is_total else number
    if cut.steady:
        nearest = f", or the nearest that meets {floors}{cut.where}" if floors else ""
        return f"It is the median of the cuts with the {objective.best}est {title} in {RESAMPLES} resamples{nearest}."
    best = f"{among}, it has the {objective.best}est {title}, {write(cut.value(objective))}"
    if isinstance(objective, Cost) and cut.threshold is not None:
        best += f", against {write(cut.evaluation.at(None).value(objective))} for flagging nobody"
    if cut.tie_count:
        best += f"; it ties with {_counted(cut.tie_count, 'cut that flags', 'cuts that flag')} more"
    return best + "."


def _price_of_a_miss(cut: "Cut") -> str:
    """The prices of a miss, in false alarms, at which no other cut has a lower total."""
    if isinstance(cut.objective, CostByRow):
        return ""  # each miss has its own price
    least, most = price_range(cut)
    if least > most * (1 + 1e-9) or least == math.inf or most == 0:
        nearest = _nearest_price(cut)
        if not 0 < nearest < math.inf:
            return "Another cut makes fewer errors of one kind and no more of the other."
        return f"No fixed price of a miss makes it the cheapest cut; it comes closest at about {_alarms(nearest)}."
    if least == 0 and most == math.inf:
        return "It is the cheapest cut whatever a miss costs."
    if least == 0 or most == math.inf:
        price = f"at most {_alarms(most)}" if least == 0 else f"at least {_alarms(least)}"
    else:
        price = (
            f"about {_alarms(most)}" if count(least) == count(most) else f"between {count(least)} and {_alarms(most)}"
        )
    return f"On these rows it is the cheapest cut if a miss costs {price}."


def price_range(cut: "Cut") -> tuple[float, float]:
    """The slopes of the ROC points on either side: what its last catches cost, and what the next ones would."""
    tp, fp = cut.tp, cut.fp

    def slopes(part: Slice) -> tuple[float, float]:
        caught, alarms = to_host(part.tp) - tp, to_host(part.fp) - fp
        before = np.minimum(caught, alarms) < 0
        prices = ratio(abs(alarms), abs(caught))
        return np.fmax.reduce(prices[before], initial=0), np.fmin.reduce(prices[~before], initial=math.inf)

    least, most = zip(*cut.evaluation.tally.map(slopes))
    return float(max(least)), float(min(most))


def _nearest_price(cut: "Cut") -> float:
    """The slope of the convex hull above a cut that lies under it, or 0 if another cut is better at any price."""
    curve = coarsen(cut.evaluation.tally, 512, near=(cut.tp, cut.fp))
    tp, fp = curve.tp - float(cut.tp), curve.fp - float(cut.fp)
    if (((tp >= 0) & (fp <= 0)) & (tp != fp)).any():
        return 0.0
    fewer, more = tp < 0, tp > 0
    if not (fewer.any() and more.any()):
        return 0.0
    prices = (fp[more] - fp[fewer, None]) / (tp[more] - tp[fewer, None])
    alarms_at_same_recall = fp[more] - prices * tp[more]
    return float(prices.flat[alarms_at_same_recall.argmin()])


def _beside_another_rule(cut: "Cut") -> str:
    """The best F1 cut; or Youden's, beside that one."""
    rule, name = (TwoByTwo.youden, "Youden") if cut.objective is TwoByTwo.f1 and not cut.floors else (TwoByTwo.f1, "F1")
    other = cut.evaluation.best_threshold(rule)
    if other.threshold == cut.threshold:
        return f"It is also the best {name} cut."
    return f"The best {name} cut, {_scores(other)}, {_differs(other, cut)}."


def _beside_its_counterpart(cut: "Cut") -> str:
    """The plain optimum beside a steady cut; and the steady one beside a plain one that is unstable."""
    if cut.floors and not cut.steady:
        return ""  # a floor mostly holds both in one place
    other, spread = cut.counterpart()
    if other.threshold == cut.threshold or spread < UNSTABLE:
        return ""
    where = "nobody" if other.threshold is None else f"{cut.text_of(other.threshold)} or {cut.evaluation.direction}"
    if cut.steady:
        return f"The plain optimum flags {where}: on these rows it {_differs(other.counts, cut)}."
    return f"This cut is unstable: {option('steady', True)} flags {where}, and tends to do better on new data."


def _differs(other: TwoByTwo[Any], cut: "Cut") -> str:
    caught, alarms = other.tp - cut.tp, other.fp - cut.fp
    return (
        f"finds {_change(caught, 'positive', 'positives')} and raises {_change(alarms, 'false alarm', 'false alarms')}"
    )


def _scores(cut: "Cut") -> str:
    return f"scores of {cut.threshold_text} or {cut.evaluation.direction}"


def _change(difference: float, noun: str, nouns: str) -> str:
    if not difference:
        return f"as many {nouns}"
    word = "more" if difference > 0 else "fewer"
    return _counted(abs(difference), f"{word} {noun}", f"{word} {nouns}")


def _alarms(price: float) -> str:
    return _counted(price, "false alarm", "false alarms")


def _counted(amount: float, noun: str, nouns: str) -> str:
    return f"{count(amount)} {noun if count(amount) == '1' else nouns}"


def _share(rate: float) -> str:
    return f" ({percent(rate)})" if rate == rate else ""
