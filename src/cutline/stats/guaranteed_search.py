"""The search under `confidence`: what it promises, and how many rows it would take where it cannot."""

import math
from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from cutline.counting.coarse import coarsen
from cutline.counting.samples import Sample
from cutline.counting.tally import Tally
from cutline.errors import InputError, option
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo, counts_of
from cutline.stats.guarantees import ALONE, Claim, Sharing, can_guarantee, claims, walked
from cutline.stats.search import Condition, Floor, Optimum, gains, search, search_or_refuse

CLASSES = ("positives", "negatives")
GROWTHS = 1.15 ** np.arange(1, 100)  # the sizes tried, as multiples of the sample: up to a million


def check_confidence(confidence: float, floors: Sequence[Floor]) -> None:
    if not (isinstance(confidence, Real) and 0.5 <= confidence < 1):
        raise InputError(f"confidence is {confidence!r}, but must be at least 0.5 and below 1, such as 0.95.")
    if not any(map(can_guarantee, floors)):
        raise InputError(
            f"{option('confidence')} guarantees a floor on recall, specificity or precision, but there is none. "
            f"Add one with {option('at_least')}, or leave the confidence out."
        )


def tested_claims(sample: Sample, floors: Sequence[Floor], confidence: float, sharing: Sharing) -> list[Claim]:
    """It refuses where the rows are too few for any cut to pass."""
    totals = sample.tally.positives, sample.tally.negatives
    claimed = claims(floors, float(confidence), sample, sharing)
    for claim in claimed:
        if not (all(totals) if claim.rate is TwoByTwo.precision else totals[claim.side]):
            raise InputError(f"nothing can be guaranteed: there are no {CLASSES[totals.index(0)]}.")
        _refuse_too_few(claim, totals, f"{claim.floor} cannot be guaranteed with {_percent(confidence)} confidence")
    return claimed


def conditions_of(floors: Sequence[Floor], claimed: Sequence[Claim], tally: Tally) -> tuple[Condition, ...]:
    return (*floors, *(claim.condition((tally.positives, tally.negatives)) for claim in claimed))


def search_guaranteed(
    sample: Sample, objective: CountMetric, floors: Sequence[Floor], confidence: float | None, sharing: Sharing = ALONE
) -> tuple[Optimum, tuple[Condition, ...]]:
    """The best of the cuts that meet the floors and pass their tests, and the conditions that stand for both."""
    tally = sample.tally
    if confidence is None:
        return search_or_refuse(tally, objective, floors), tuple(floors)
    claimed = tested_claims(sample, floors, confidence, sharing)
    conditions = conditions_of(floors, claimed, tally)
    if best := search(tally, objective, walked(conditions, tally)):
        return best, conditions
    plain = search_or_refuse(tally, objective, floors)
    growth = _growth_needed(tally, objective, floors, claimed, plain.counts)
    remedy = "These rows leave no margin, so more rows like them would not help"
    if growth:
        rows = sample.design.rows
        remedy = f"At this sample's rates that would take about {_round_up(growth * rows):,} rows, not {rows:,}"
    raise InputError(
        f"a cut meets {_listed(floors)} on these rows, but none can be guaranteed with {_percent(confidence)} "
        f"confidence. {remedy}. Loosen the bound, or lower {option('confidence')}."
    )


def _refuse_too_few(claim: Claim, totals: Sequence[float], problem: str) -> None:
    if claim.bound >= 1:
        raise InputError(f"{problem}: no number of rows can show that there will never be an error. Loosen the bound.")
    trials, needed, name = claim.trials(totals), claim.fewest_trials(), CLASSES[claim.side]
    if trials < needed:
        found = "there are" if claim.trial[claim.side] == 1 else "with their weights or clusters these count as"
        raise InputError(
            f"{problem}: that takes at least {needed:,} {name}, and {found} {trials:,}. "
            f"Add rows, loosen the bound, or lower {option('confidence')}."
        )


def _growth_needed(
    tally: Tally, objective: CountMetric, floors: Sequence[Floor], claimed: Sequence[Claim], near: TwoByTwo[Any]
) -> float | None:
    """How many times larger a sample with the same rates would have to be for some cut to pass."""
    curve, totals = counts_of(coarsen(tally, 1024, near=(near.tp, near.fp))), (tally.positives, tally.negatives)
    allowed = ~np.isnan(gains(objective, floors, curve, 1))
    for growth in GROWTHS.tolist():
        passed = [claim.with_more_rows(growth).condition(totals).holds(curve) for claim in claimed]
        if np.all([allowed, *passed], axis=0).any():
            return growth
    return None


def floor_notes(floors: Sequence[Floor], confidence: float | None, clustered: bool, where: str = "") -> list[str]:
    """Which floors will hold on new data, and which only on these rows."""
    guaranteed = [floor for floor in floors if can_guarantee(floor)]
    others = [floor for floor in floors if not can_guarantee(floor)]
    if confidence is None:
        advice = f"on new data it may be missed. To guarantee it, use {option('confidence', 0.95)}"
        return [f"The cut meets {_listed(guaranteed)}{where} on these rows; {advice}."] if guaranteed else []
    notes = [
        f"Guaranteed with {_percent(confidence)} confidence: {_listed(guaranteed)}{where and where + ','} in the "
        "population that these rows were drawn from."
    ]
    if clustered:
        notes.append("The guarantee is cautious: it allows for the rows of a cluster all erring together.")
    if others:
        notes.append(f"Not guaranteed, and met only on these rows: {_listed(others)}.")
    return notes


def _listed(floors: Sequence[Floor]) -> str:
    return " and ".join(floor.said for floor in floors)


def _percent(confidence: float) -> str:
    return f"{100 * float(confidence):.10g}%"


def _round_up(rows: float) -> int:
    """To two digits."""
    unit = 10 ** max(int(math.log10(rows)) - 1, 0)
    return math.ceil(rows / unit) * unit
