"""Summaries of models, or groups, against each other."""

from typing import Any

from cutline.render import numbers
from cutline.render.blocks import Block, Facts, Notes, Paragraph, Table
from cutline.render.numbers import p_value, percent, with_bounds
from cutline.render.summary.words import reasons, sample_facts
from cutline.stats.metric import resolve

MOST_MODELS = 8
MOST_PAIRS = 7


def of_comparison(comparison: Any) -> list[Block]:
    ranking, estimates = comparison.ranking, comparison.estimates
    level = percent(estimates[ranking[0]].level)
    rows = [
        [f"{place}. {name}", numbers.value(estimates[name]), numbers.bounds(estimates[name])]
        for place, name in enumerate(ranking[:MOST_MODELS], 1)
    ]
    more = f"And {len(ranking) - len(rows):,} more." if len(ranking) > len(rows) else ""
    pairs = comparison.pairs
    if len(pairs) > MOST_PAIRS:
        pairs = [comparison.pair(ranking[0], other) for other in ranking[1 : MOST_PAIRS + 1]]
    return [
        Facts(_shared_facts(list(comparison.models.values()))),
        Notes(comparison.notes),
        Table(["Ranking", resolve(comparison.metric).title, f"{level} interval"], rows, more),
        _pairs_table(pairs, len(comparison.pairs)),
        Paragraph(comparison.verdict),
    ]


def _shared_facts(models: list[Any]) -> list[tuple[str, str]]:
    """Paired models share their rows. Groups do not."""
    if not hasattr(models[0], "tally"):
        return [("Rows", f"{models[0].rows:,}")]
    facts = sample_facts(models[0])
    return facts if all(sample_facts(model) == facts for model in models[1:MOST_MODELS]) else []


def _pairs_table(pairs: list[Any], tested: int) -> Table:
    header = ["Pair", "Difference", f"{percent(pairs[0].level)} interval", "p", "Adjusted p"]
    rows = [
        [
            f"{pair.a} - {pair.b}",
            numbers.value(pair),
            numbers.bounds(pair),
            *map(p_value, (pair.p_value, pair.p_adjusted)),
        ]
        for pair in pairs
    ]
    method = f"Method: {pairs[0].method}."
    if tested == 1:
        return Table(header[:-1], [row[:-1] for row in rows], method)
    return Table(header, rows, f"{method} Holm's adjustment allows for testing {tested:,} pairs.")


def of_pair(pair: Any) -> list[Block]:
    test = f"{percent(pair.level)} interval, {pair.method}; p {p_value(pair.p_value)}"
    adjusted = f", adjusted {p_value(pair.p_adjusted)}" if p_value(pair.p_adjusted) != p_value(pair.p_value) else ""
    return [Paragraph(f"{pair.a} - {pair.b}: {with_bounds(pair)} ({test}{adjusted})"), reasons([pair])]
