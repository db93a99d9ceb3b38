"""Phrases that several summaries share."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from cutline.render.blocks import Notes
from cutline.render.numbers import count, percent

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation
    from cutline.results.point import Point
    from cutline.stats.estimate import Estimate

BRACKETS = "Brackets hold 95% intervals."


def quoted(label: Any) -> str:
    """A class in a sentence."""
    text = str(label) if len(str(label)) <= 40 else str(label)[:38] + ".."
    return f"'{text}'" if isinstance(label, str) else text


def condition(point: "Point") -> str:
    """`>= 0.5`, `<= 23.1` or `nobody`."""
    sign = ">=" if point.evaluation.direction == "higher" else "<="
    return "nobody" if point.threshold is None else f"{sign} {point.threshold_text}"


def sample_facts(evaluation: "Evaluation") -> list[tuple[str, str]]:
    """The positive class, its count and the direction."""
    share = f"{count(evaluation.positives)} of {count(evaluation.positives + evaluation.negatives)}"
    unit = f"by weight, from {evaluation.rows:,} rows" if evaluation.tally.weighted else "rows"
    found = f"{quoted(evaluation.pos_label)}, {share} {unit} ({percent(evaluation.prevalence)})"
    return [("Positive", f"{found}; {evaluation.direction} scores mean positive")]


def reasons(estimates: Iterable["Estimate"], known: Iterable[str] = ()) -> Notes:
    """The `known` notes, and then the estimates' own, each once."""
    return Notes(list(dict.fromkeys([*known, *(estimate.note for estimate in estimates if estimate.note)])))


def titled_reasons(estimates: Iterable[tuple[str, "Estimate"]]) -> list[str]:
    """Each note of some titled estimates once, with the titles that it holds for, unless that is all of them."""
    titles: dict[str | None, dict[str, None]] = {}
    for title, estimate in estimates:
        titles.setdefault(estimate.note, {})[title] = None
    every = {title for some in titles.values() for title in some}
    return [
        note if some.keys() == every else f"{note.removesuffix('.')} ({', '.join(some)})."
        for note, some in titles.items()
        if note
    ]
