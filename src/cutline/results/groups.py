"""One binary problem, evaluated within each group of rows."""

from typing import Any

from cutline.arrays import owned
from cutline.counting.samples import GroupSamples, Samples
from cutline.counting.tally import Rows
from cutline.inputs.columns import read_numbers
from cutline.inputs.gate import Direction, Missing, admit, check_direction, refuse_ignoring
from cutline.inputs.grouping import GroupColumns, Grouping
from cutline.inputs.labels import read_labels
from cutline.inputs.two_classes import TwoClasses, split_classes
from cutline.intervals.convention import read_level
from cutline.intervals.differences import Unpaired
from cutline.render.model import Report, unique
from cutline.render.view import View
from cutline.results import findings
from cutline.results.collection import MEANS
from cutline.results.comparing import measure_at, model_notes
from cutline.results.comparison import Comparison, check_count, for_each
from cutline.results.counts import metric_of, refuse_total
from cutline.results.cut import Floors, Goal
from cutline.results.evaluations import Evaluations
from cutline.results.group_cut import GroupCut, choose_for_groups
from cutline.results.named import GROUPS
from cutline.results.result import Fields
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.keys import MetricLike
from cutline.stats.precision_recall import AREAS
from cutline.stats.ranking import RankingMetric


def evaluate_groups(
    y_true: Any,
    y_score: Any,
    by: Any,
    pos_label: Any = None,
    direction: Direction = "higher",
    sample_weight: Any = None,
    counts: Any = None,
    cluster: Any = None,
    missing: Missing = "raise",
    *,
    every: str | None = None,
    data: Any = None,
    ignore_index: Any = None,
    memory_limit: str | float | None = None,
) -> "Groups":
    """As `evaluate`, for each value of `by`, or each combination of several columns' values.

    `every` groups dates and times by the period, such as `"1d"`, `"1w"` or `"1mo"`.

    >>> evaluate_groups([0, 1, 0, 1], [0.2, 0.7, 0.6, 0.3], by=["KR", "KR", "US", "US"])["KR"].auc
    1.0
    """
    check_direction(direction)
    if data is not None:
        from cutline.sources.large.choosing import Engine, columns_or_engine
        from cutline.sources.large.results import CountedGroups, count_large

        parts = {"label": y_true, "score": y_score, "group": by}
        found = columns_or_engine(
            data, memory_limit, sample_weight, counts, cluster, pos_label=pos_label, every=every, **parts
        )
        if isinstance(found, Engine):
            refuse_ignoring(ignore_index)
            counted = count_large(found, pos_label, direction, missing, every)
            large = CountedGroups(counted)
            return Groups(large.grouping, large, counted.classes, found.names["score"])
        y_true, y_score, by, sample_weight, counts, cluster = found
    labels, scores, groups = read_labels(y_true, "y_true"), read_numbers(y_score, "y_score"), GroupColumns(by, every)
    design = admit(
        [labels, scores, *groups.columns], sample_weight, counts, cluster, missing, ignore_index=ignore_index
    )
    positive, classes = split_classes(labels, pos_label)
    grouping, codes = groups.split(design := design.own())
    design.remarks += classes.remarks
    rows = Rows(positive, owned(scores.values), design.counts, design.sample_weight)
    return Groups(grouping, GroupSamples(codes, rows, design, direction, scores.type_name), classes, scores.header)


class Groups(Evaluations):
    """An evaluation for each group. `pooled` is that of all rows, and a group's `support` is its size."""

    members, shown_averages, judged_by = GROUPS, ("macro", "micro"), ("micro", "all rows")
    at_a_cut = (TwoByTwo.recall, TwoByTwo.specificity, TwoByTwo.precision)
    pos_label: Any
    _two_classes: TwoClasses

    def __init__(self, grouping: Grouping, samples: Samples, classes: TwoClasses, score_name: str | None) -> None:
        own = {"pos_label": classes.positive, "_two_classes": classes, "score_name": score_name}
        super().__init__(grouping.labels, samples, grouping=grouping, **own)

    def _classes(self, index: int | None) -> TwoClasses:
        return self._two_classes

    def best_threshold(
        self,
        metric: MetricLike = "youden",
        at_least: Floors = None,
        at_most: Floors = None,
        confidence: float | None = None,
        *,
        steady: bool = False,
    ) -> GroupCut:
        """One cut for all groups: the best for `metric` on all rows, among those that meet the floors in every group.

        With `confidence`, the floors hold in all groups together on new data.
        """
        return choose_for_groups(self, Goal.read(metric, at_least, at_most, confidence, steady))

    def compare(
        self, metric: MetricLike = "auc", *, method: str | None = None, at: object = None, level: float | None = None
    ) -> Comparison:
        """Test whether the groups differ. They are independent, unless a cluster has rows in several."""
        level = read_level(level)
        check_count(len(self), "groups")
        found, members = metric_of(metric, CountMetric, RankingMetric), dict(self.items())
        refuse_total(found)
        cuts = for_each(at, members, "at")
        measures = [measure_at(member, found, cut, by_row=False) for member, cut in zip(members.values(), cuts)]
        rivals = Unpaired(measures, self.design, self.samples.places, method, level)
        return Comparison(members, found, rivals, self.design.notes + model_notes(members, found), "group", cuts)

    # What it reports

    @property
    def _intervals_are_quick(self) -> bool:
        return True

    def size_columns(self, view: View, listed: list[int]) -> dict[str, list[Any]]:
        positives = {"Positives": [self.member(index).positives for index in listed]} if view.page else {}
        return super().size_columns(view, listed) | positives

    def fields(self, view: View) -> Fields:
        """The report on all the rows, and then each group."""
        found = self.pooled.fields(view)
        found["notes"] = unique(found["notes"] + self.notes)
        return found | self.average_fields(["macro"]) | {"groups": self.member_fields(view)}

    def report(self, view: View) -> Report:
        facts, notes = [self.pooled.fact, ("Groups", f"{len(self):,}")], self.notes + self.pooled.notes
        headlines, remarks = self.pooled.overview.areas(", all rows") if view.page else ([], [])
        metrics = [*self.shown, *(() if view.at is None else self.at_a_cut)]
        report = Report(
            "Report by group", facts, notes + remarks, self.sections(view), headlines, "", metrics, MEANS[:2]
        )
        if not view.page:
            return report
        weakest, said = self.weakest_group(AREAS[0], self.pooled.auc)
        ranks = findings.of_ranking(self.pooled.estimate(), self.score_name, "on all rows, ")
        at_cut = "" if view.at is None else findings.of_cut(self.pooled.at(view.at))
        finding = findings.sentences(f"{ranks}; {said}", at_cut) if at_cut else findings.sentences(ranks, said)
        return report._replace(finding=finding, subject=self.score_name or "", headlines=[*headlines, *weakest])
