"""The pages of classes, labels and groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline.render.blocks import Paragraph, Table
from cutline.render.html.binary import area_headlines
from cutline.render.html.parts import Headline, Page, Pictures, Section, Sortable, headline
from cutline.render.html.pictures import panel, picture, pictures
from cutline.render.numbers import count, number, percent, with_bounds
from cutline.render.plots.series import cut_name
from cutline.render.summary.classes import positive_fact, reported_tops
from cutline.render.summary.counts import SHOWN, metric_table
from cutline.render.summary.members import AVERAGES, counted
from cutline.render.summary.words import BRACKETS, sample_facts
from cutline.results.collection import Collection
from cutline.results.confusion import Confusion
from cutline.results.evaluations import Evaluations
from cutline.results.groups import Groups
from cutline.results.multiclass import Multiclass
from cutline.results.multilabel import Multilabel
from cutline.stats.metric import CountMetric, Metric, resolve

MOST_ROWS = 2_000
MOST_WITH_INTERVALS = 200  # classes or labels, since each one's take a pass over all the rows
MOST_CONFUSIONS = 10
OF_MATRIX = ("accuracy", "kappa", "mcc")
BALANCED = ("Balanced accuracy", "Mean of the classes' recalls.")
MEANS = [
    ("Macro mean", "The plain mean, in which a small member counts as much as a large one."),
    ("Weighted mean", "The mean in which each member counts by its size."),
    ("Micro mean", "The metric of all members' rows taken together."),
]


def of_confusion(confusion: Confusion, positive: Any = None) -> Page:
    facts = [("Rows", f"{confusion.rows:,}, in {counted(confusion)}")]
    sections = [_mistakes(confusion), Section("Each class against the rest", [member_table(confusion)])]
    headlines, metrics = _matrix_headlines(confusion), [*OF_MATRIX, *confusion.shown]
    if positive is not None:
        facts.append(positive_fact(confusion, positive))
        sections.insert(0, Section("The positive class", metric_table(confusion[positive])))
        metrics += SHOWN
    return Page("Classification report", facts, confusion.notes, headlines, sections, metrics, terms=[BALANCED, *MEANS])


def of_multiclass(classes: Multiclass) -> Page:
    page = of_confusion(classes.confusion)
    overall = [f"top-{k} accuracy {number(classes.top_k(k))}" for k in reported_tops(classes)]
    overall += [f"log loss {number(classes.log_loss)}"] if classes.has_probabilities else []
    ranking = headline("AUC, macro mean", classes.estimate("auc", "macro"), ", ".join(overall).capitalize())
    each = Section("Each class against the rest", [member_table(classes), _curves(classes)])
    top = ("Top-k accuracy", "Share of the rows whose class is among their k highest scores.")
    return page._replace(
        facts=[*page.facts, ("Prediction", "the class with the highest score")],
        notes=classes.notes,
        headlines=[*page.headlines, ranking],
        sections=[page.sections[0], each],
        metrics=[*page.metrics, *classes.shown, "log_loss"],
        terms=[top, *page.terms],
    )


def of_multilabel(labels: Multilabel, at: Any = None) -> Page:
    facts = [("Rows", f"{labels.rows:,}, with {counted(labels)}; {labels.direction} scores mean positive")]
    headlines = [
        headline(f"{resolve(name).title}, macro mean", labels.estimate(name, "macro")) for name in labels.shown
    ]
    sections, metrics = _member_sections(labels, at, ("precision", "recall", "f1"))
    return Page("Multilabel report", facts, labels.notes, headlines, sections, metrics, terms=MEANS)


def of_groups(groups: Groups, at: Any = None) -> Page:
    facts = [*sample_facts(groups.pooled), ("Groups", f"{len(groups):,}")]
    headlines, remarks = area_headlines(groups.pooled, ", all rows")
    notes = list(dict.fromkeys(groups.notes + groups.pooled.notes + remarks))
    if not np.isnan(areas := groups.values("auc")).all():
        index = int(np.nanargmin(areas))
        headlines.append(
            headline("Lowest AUC of a group", groups._member(index).estimate(), f"Group {groups.labels[index]}")
        )
    sections, metrics = _member_sections(groups, at, ("recall", "specificity", "precision"))
    return Page("Report by group", facts, notes, headlines, sections, metrics, terms=MEANS[:2])


def _member_sections(members: Evaluations, at: Any, at_cut: Sequence[str]) -> tuple[list[Section], list[str]]:
    sections = [Section(f"Each {members.noun}", [member_table(members), _curves(members, cut=at)])]
    if at is None:
        return sections, [*members.shown]
    points = members.at(at)
    title = f"{cut_name(points._member(0))}, in each {members.noun}"
    return [*sections, Section(title, [member_table(points, at_cut)])], [*members.shown, *at_cut]


def _curves(members: Evaluations, cut: Any = None) -> Pictures:
    intervals = picture("intervals", members.plot("intervals", ax=panel(taller=0.8 * (len(members) > 2))))
    return Pictures([*pictures(members, "roc", "pr", cut=cut), intervals])


def _matrix_headlines(confusion: Confusion) -> list[Headline]:
    largest = confusion.support.max() / confusion.support.sum()
    return [
        headline("Accuracy", confusion.estimate("accuracy"), f"The largest class alone {number(largest)}"),
        headline(
            "F1, macro mean", confusion.estimate("f1"), f"Balanced accuracy {number(confusion.balanced_accuracy)}"
        ),
        headline("MCC", confusion.estimate("mcc"), f"Kappa {number(confusion.kappa)}"),
    ]


def _mistakes(confusion: Confusion) -> Section:
    rows = [
        [str(true), str(predicted), count(size), percent(size / confusion[true].positives)]
        for true, predicted, size in confusion.most_confused(MOST_CONFUSIONS)
    ]
    worst = Table(["True class", "Predicted as", "Rows", "Share of the class"], rows, "The worst confusions.", names=2)
    matrix = Pictures([picture("confusion", confusion.plot())])
    return Section("What is mistaken for what", [matrix, worst if rows else Paragraph("No row is wrong.")])


def member_table(members: Collection[Any], metrics: Sequence[str] | None = None) -> Sortable:
    """A row for each member, or for the largest of very many. The averages are of all."""
    shown, grouped = [resolve(metric) for metric in metrics or members.shown], members.noun == "group"
    listed = np.sort(np.argsort(-members.support, kind="stable")[:MOST_ROWS]).tolist()
    size = "Positives" if members.noun == "label" else "Weight" if members.support.dtype.kind == "f" else "Rows"
    sizes = {size: members.support[listed].tolist()}
    if grouped:
        sizes["Positives"] = [members._member(index).positives for index in listed]
    remarks = [f"The {len(listed):,} largest of {counted(members)}."] if len(listed) < len(members) else []
    if grouped or len(listed) <= MOST_WITH_INTERVALS:
        cells = [_with_intervals(members, index, shown) for index in listed]
        remarks.append(BRACKETS)
    else:
        cells = [list(map(number, row)) for row in np.transpose([members.values(one)[listed] for one in shown])]
    rows = [
        [str(members.labels[index]), *map(count, counts), *values]
        for index, values, *counts in zip(listed, cells, *sizes.values())
    ]
    totals = []
    for average in AVERAGES[:2] if isinstance(members, Multiclass) else AVERAGES:
        name = "All rows" if grouped and average == "micro" else f"{average.capitalize()} mean"
        totals.append([name, *[""] * len(sizes), *(number(members.average(one, average)) for one in shown)])
    header = [members.noun.capitalize(), *sizes, *(one.title for one in shown)]
    return Sortable(Table(header, rows, " ".join(remarks)), totals)


def _with_intervals(members: Collection[Any], index: int, metrics: Sequence[Metric]) -> list[str]:
    member = members._passing_member(index) if isinstance(members, Evaluations) else members._member(index)
    decided = members.confusion._member(index) if isinstance(members, Multiclass) else member
    return [with_bounds((decided if isinstance(one, CountMetric) else member).estimate(one)) for one in metrics]
