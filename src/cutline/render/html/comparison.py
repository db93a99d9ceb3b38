"""The page of models, or groups, against each other."""

from typing import Any

from cutline.render import numbers
from cutline.render.blocks import Facts, Table
from cutline.render.html.parts import Page, Pictures, Section, headline
from cutline.render.html.pictures import picture, pictures
from cutline.render.summary import summarize
from cutline.render.summary.words import reasons
from cutline.results.evaluation import Evaluation
from cutline.stats.metric import resolve

TERMS = [
    ("p", "How often a difference this large would appear by chance, if there were none."),
    ("Adjusted p", "The same, allowing for the number of pairs that were tested."),
]


def of_comparison(comparison: Any) -> Page:
    """Leads with the difference between the best and the next."""
    metric, leaders = resolve(comparison.metric), comparison.ranking[:2]
    pair = comparison.pair(*leaders)
    test = f"p {numbers.p_value(pair.p_value)}" + f", adjusted {numbers.p_value(pair.p_adjusted)}" * (
        len(comparison.pairs) > 1
    )
    headlines = [headline(f"Difference in {metric.title}: {pair.a} − {pair.b}", pair, test)]
    headlines += [headline(f"{metric.title} of {name}", comparison.estimates[name]) for name in leaders]
    blocks = summarize(comparison)
    facts = next(block for block in blocks if isinstance(block, Facts))
    ranking, pairs = (block for block in blocks if isinstance(block, Table))
    scored = all(isinstance(model, Evaluation) for model in comparison.models.values())
    curves = [Pictures(pictures(comparison, "roc", "pr"))] if scored else []
    sections = [
        Section("Differences", [pairs, Pictures([picture("differences", comparison.plot("intervals"))])]),
        Section("Ranking", [ranking, *curves]),
    ]
    metrics = [metric, *["auc", "average_precision"] * scored]
    notes = reasons([pair], comparison.notes).notes
    return Page("Comparison report", facts.rows, notes, headlines, sections, metrics, comparison.verdict, TERMS)
