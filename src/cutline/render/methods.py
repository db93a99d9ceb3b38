"""What was computed, in words. It is read from the estimates that are shown, so it cannot differ from them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cutline import __version__
from cutline.formatting import percent
from cutline.intervals.interval import Estimate
from cutline.intervals.measure import NO_CLASSIC
from cutline.render.model import Report, unique
from cutline.render.wording import INTERVALS, OUT_OF_BAG, OWN, REFERENCES, TESTS, UNPUBLISHED

CORRECTED = "out-of-bag"
_EPONYM = re.compile("Brier|Gini|Jaccard")


def estimates_in(shown: object) -> Iterator[Estimate]:
    """Those with an interval, wherever they lie in a report, its fields or its grids."""
    if isinstance(shown, tuple | list | Mapping):
        for part in shown.values() if isinstance(shown, Mapping) else shown:
            yield from estimates_in(part)
    elif isinstance(found := getattr(shown, "estimate", shown), Estimate) and found.low == found.low:  # or of a pair
        yield found


def naming_methods(report: Report) -> Report:
    """With the methods of its intervals at its foot, by the names that `method=` and the tables have for them."""
    return with_methods(report, [_method(one) for one in estimates_in(report) if not one.basis.is_difference])


def with_methods(report: Report, methods: Sequence[str | None]) -> Report:
    named = ", ".join(unique(methods))
    return report._replace(details=[f"Intervals: {named}.", *report.details]) if named else report


def paragraphs(estimates: Iterable[Estimate], procedure: Sequence[str] = ()) -> list[str]:
    """The paragraph of methods, and then each of its references. `procedure` is what no estimate can say."""
    found = list(estimates)
    sentences = [
        f"The analysis used cutline {__version__}.",
        *_of_cuts(found),
        *_of_prevalence(found),
        *_of_design(found),
        *_of_intervals([one for one in found if not one.basis.is_difference]),
        *unique([f"Differences were tested {TESTS[one.method]}." for one in found if one.basis.is_difference]),
        *_of_draws("The bootstrap", [one for one in found if _method(one) != CORRECTED]),
        *procedure,
    ]
    text = " ".join(sentences)
    return [
        f"{text} {UNPUBLISHED}" if OWN in text else text,
        *(full for key, full in REFERENCES.items() if key in text),
    ]


def _of_cuts(found: Sequence[Estimate]) -> Iterator[str]:
    if goals := unique([one.basis.chosen_for for one in found]):
        yield (
            f"Thresholds were chosen on the same rows for {_and(goals)}, so the figures measured at them are "
            "optimistic, and their intervals do not allow for the choice."
        )


def _of_prevalence(found: Sequence[Estimate]) -> Iterator[str]:
    if assumed := unique([percent(one.basis.assumed) for one in found if one.basis.assumed]):
        yield f"The assumed prevalence was {_and(assumed)}, and was taken as known."
    if own := unique([percent(one.basis.chosen_at) for one in found if one.basis.chosen_at]):
        yield f"The threshold was chosen at the sample's {_and(own)} prevalence, and not at the assumed one."


def _of_draws(what: str, found: Sequence[Estimate]) -> Iterator[str]:
    if draws := sorted({one.basis.draws for one in found if one.basis.draws}):
        yield f"{what} took {_and([f'{resamples:,} resamples (seed {seed})' for resamples, seed in draws])}."


def _of_design(found: Sequence[Estimate]) -> Iterator[str]:
    if levels := unique([percent(one.level) for one in found]):
        yield f"Confidence intervals are two-sided, at the {_and(levels)} level."
    if any(one.basis.weighted for one in found):
        yield f"Rows had sampling weights, which the intervals allow for by an adjustment that is {OWN}."
    if clustered := {_method(one) for one in found if one.basis.clustered}:
        of_auc = "for AUC by Obuchowski's variance (Obuchowski 1997), and otherwise "
        how = of_auc * bool(clustered & {"delong", "obuchowski-wilson"}) + f"by an adjustment that is {OWN}"
        yield f"Rows were clustered, and the intervals take the cluster as the unit: {how}."


def _of_intervals(found: Sequence[Estimate]) -> Iterator[str]:
    titles: dict[tuple[str, bool], list[str]] = {}
    for one in sorted(found, key=_stands_in):
        if _method(one) != CORRECTED:
            titles.setdefault((_method(one), _stands_in(one)), []).append(_in_a_sentence(one.basis.title))
    for (method, stands_in), some in titles.items():
        which = f"for {_and(unique(some))}, " if any(some) else ""
        said = f"{which}{'where the classic interval is undefined, ' * stands_in}they use {INTERVALS[method]}."
        yield said[0].upper() + said[1:]
    if corrected := [one for one in found if _method(one) == CORRECTED]:
        yield OUT_OF_BAG
        yield from _of_draws("The correction", corrected)


def _stands_in(estimate: Estimate) -> bool:
    """For a classic interval that was asked for."""
    return NO_CLASSIC in (estimate.note or "")


def _method(estimate: Estimate) -> str:
    """Without what a table adds after it."""
    return estimate.method.partition(",")[0]


def _in_a_sentence(title: str) -> str:
    """`Recall, macro mean` as `recall (macro mean)`."""
    title, first = re.sub(", (.+)", r" (\1)", title), title.partition(" ")[0]
    return title[0].lower() + title[1:] if re.fullmatch("[A-Z][a-z-]+,?", first) and not _EPONYM.match(first) else title


def _and(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
