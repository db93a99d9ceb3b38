"""The page of a binary evaluation, and of a cut that was chosen on one."""

from typing import Any

from cutline.render.blocks import Facts, Notes, Paragraph, Table
from cutline.render.html.parts import Headline, Page, Pictures, Section, headline
from cutline.render.html.pictures import pictures
from cutline.render.html.slider import slider
from cutline.render.numbers import number
from cutline.render.summary import summarize
from cutline.render.summary.cuts import confusion_table, cuts_table, metrics_of
from cutline.render.summary.evaluation import OF_PROBABILITIES, chance_levels, report_notes, reported_cuts
from cutline.render.summary.words import reasons, sample_facts
from cutline.results.cut import Cut
from cutline.results.evaluation import Evaluation
from cutline.results.point import Point
from cutline.stats.metric import resolve, resolve_counted

AT_A_STOP = ("recall", "specificity", "fallout", "precision", "npv", "f1", "youden", "accuracy")
CUT_NAMES = {"youden": "Best Youden's J", "f1": "Best F1", "fixed": "Fixed"}
EXPECTED = (
    "Expected",
    "What a chosen cut should give on new data. On the rows that chose it, it looks better than it is.",
)


def of_evaluation(evaluation: Evaluation, at: Any = None) -> Page:
    rules = reported_cuts(evaluation, at)
    first = [] if at is None else ["fixed"]
    return _page(evaluation, rules, {CUT_NAMES[rule]: rules[rule] for rule in (*first, *rules)})


def of_cut(cut: Cut, **options: Any) -> Page:
    """The evaluation's page, which opens at the cut and says first what to expect of it."""
    rules = reported_cuts(cut.evaluation)
    others = {CUT_NAMES[rule]: point for rule, point in rules.items()}
    page = _page(cut.evaluation, rules, {"Chosen": cut} | others)
    side = "above" if cut.evaluation.direction == "higher" else "below"
    flagged = "" if cut.threshold is None else f"Flags scores at or {side} it"
    headlines = [Headline("Chosen threshold", "Flag nobody" if cut.threshold is None else cut.threshold_text, flagged)]
    for metric in metrics_of(cut, ("recall", "specificity"))[:3]:
        here = f"On these rows {number(cut.value(metric))}"
        headlines.append(headline(f"{metric.title}, expected", cut.expected(metric), here))
    blocks = summarize(cut, **options)
    facts = next(block for block in blocks if isinstance(block, Facts))
    tables = [block for block in blocks if isinstance(block, Table) and block != confusion_table(cut)]
    notes = list(dict.fromkeys(page.notes + cut.notes))
    remarks = [note for block in blocks if isinstance(block, Notes) for note in block.notes if note not in notes]
    chosen = Section("The chosen cut", [Paragraph(cut.explain()), *tables, Notes(remarks)])
    return page._replace(
        title="Threshold report",
        facts=facts.rows,
        notes=notes,
        headlines=headlines,
        sections=[page.sections[0], chosen, *page.sections[1:]],
        metrics=[*page.metrics, *metrics_of(cut)],
    )


def area_headlines(evaluation: Evaluation, of: str = "") -> tuple[list[Headline], list[str]]:
    """The two areas, and the notes on their intervals."""
    chance = chance_levels(evaluation)
    areas = {name: evaluation.estimate(name) for name in chance}
    headlines = [headline(resolve(name).title + of, areas[name], f"By chance {number(chance[name])}") for name in areas]
    return headlines, reasons(area for area in areas.values() if area.value == area.value).notes


def _page(evaluation: Evaluation, rules: dict[str, Point], buttons: dict[str, Point]) -> Page:
    metrics = ["auc", "average_precision", *AT_A_STOP]
    headlines, remarks = area_headlines(evaluation)
    sections = [Section("Try a threshold", [slider(evaluation, buttons, list(map(resolve_counted, AT_A_STOP)))])]
    if rules:
        sections.append(Section("The usual cuts, side by side", [cuts_table(list(rules.values()))]))
    if evaluation.has_probabilities and evaluation.tally.extent.distinct > 2:
        metrics += OF_PROBABILITIES
        others = f"Log loss {number(evaluation.log_loss)}, calibration error {number(evaluation.ece)}"
        headlines.append(headline("Brier score", evaluation.estimate("brier"), others))
        plots = Pictures(pictures(evaluation, "calibration", "decision", "gain", cut=None))
        sections.append(Section("The scores as probabilities", [plots]))
    expected = [cut.expected() for cut in rules.values() if isinstance(cut, Cut)][:1]  # their notes are alike
    notes = reasons(expected, report_notes(evaluation, rules) + remarks).notes
    return Page("Evaluation report", sample_facts(evaluation), notes, headlines, sections, metrics, terms=[EXPECTED])
