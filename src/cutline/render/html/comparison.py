"""The page of models, or groups, against each other."""

from typing import TYPE_CHECKING, Any

from cutline.render import numbers
from cutline.render.blocks import Facts, Table
from cutline.render.html.parts import Page, Pictures, Section, headline
from cutline.render.html.pictures import picture, pictures
from cutline.render.summary import summarize
from cutline.render.summary.words import reasons
from cutline.results.evaluation import Evaluation
from cutline.stats.metric import resolve

if TYPE_CHECKING:
    from cutline.results.comparison import Comparison

TERMS = [
    ("p", "How often a difference this large would appear by chance, if there were none."),
    ("Adjusted p", "The same, allowing for the number of pairs that were tested."),
]


def of_comparison(comparison: "Comparison") -> Page:
    """Leads with the difference between the best and the next."""
    metric, leaders = resolve(comparison.metric), comparison.ranking[:2]
    pair: Any = comparison.pair(*leaders)  # has the fields of an estimate
    test = f"p {numbers.p_value(pair.p_value)}" + f", adjusted {numbers.p_value(pair.p_adjusted)}" * (
        len(comparison.pairs) > 1
    )
    headlines = [headline(f"Difference in {metric.title}: {pair.a} − {pair.b}", pair, test)]
    headlines += [headline(f"{metric.title} of {name}", comparison.estimates[name]) for name in leaders]
    blocks = summarize(comparison)
    facts = next(block for block in blocks if isinstance(block, Facts))
    pairs = [block for block in blocks if isinstance(block, Table)][-1]
    scored = all(isinstance(model, Evaluation) for model in comparison.models.values())
    curves = [Pictures(pictures(comparison, "roc", "pr"))] if scored else []
    sections = [
        Section("Differences", [pairs, Pictures([picture("differences", comparison.plot("intervals"))])]),
        Section("Ranking", [_ranking(comparison), *curves]),
    ]
    metrics: list[Any] = [metric, *["auc", "average_precision"] * scored]
    notes = reasons([pair], comparison.notes).notes
    return Page("Comparison report", facts.rows, notes, headlines, sections, metrics, comparison.verdict, TERMS)


def _ranking(comparison: "Comparison") -> Table:
    """Everybody, where the terminal has room only for the first few."""
    estimates = [(name, comparison.estimates[name]) for name in comparison.ranking]
    rows = [[f"{place}. {name}", numbers.with_bounds(found)] for place, (name, found) in enumerate(estimates, 1)]
    footnote = f"Brackets hold {numbers.percent(comparison.level)} intervals."
    return Table([comparison.noun.capitalize(), resolve(comparison.metric).title], rows, footnote)
