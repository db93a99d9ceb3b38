"""What each score of each group holds, for one batch or one range of the rows."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.counting.build import build_tally
from cutline.counting.runs import merge_steps
from cutline.counting.tally import Rows
from cutline.inputs.coder import ClassCoder
from cutline.inputs.design import row_squares, row_weights
from cutline.inputs.gate import Direction, NoRowsLeft
from cutline.sources.large.survey import RawBatch, Request, check


class Steps(NamedTuple):
    """One entry for each distinct (group, score). A group's entries lie together, the most positive first."""

    group: Array | None
    score: Array
    sums: list[Array]  # the positives and the negatives; with sampling weights, their squares too

    def key(self, entry: int) -> tuple[int | None, float]:
        return None if self.group is None else self.group[entry], self.score[entry]

    def cut(self, span: slice) -> "Steps":
        return Steps(None if self.group is None else self.group[span], self.score[span], [n[span] for n in self.sums])

    def narrowed(self) -> "Steps":
        """For keeping. Where scores are distinct, a count takes one byte instead of eight."""
        sums = [n.astype(np.min_scalar_type(n.max())) if n.dtype.kind == "i" else n for n in self.sums]
        return self._replace(sums=sums)


class Plan(NamedTuple):
    """What the survey settled, and a worker needs in order to count."""

    request: Request
    direction: Direction
    positive: Hashable
    score_dtype: np.dtype[np.number]
    weighted: bool
    groups: ClassCoder | None  # None pools them


def one_key(group: Array | None, scores: Array) -> tuple[Array, Callable[[Array], tuple[Array | None, Array]]]:
    """One number a row that sorts as (group, score) does, and the way back."""
    if group is None:
        return scores, lambda keys: (None, keys + 0)  # -0.0 ties with 0.0, and is shown as it
    found, ranks = np.unique(scores, return_inverse=True)
    keys = group.astype(np.int64) * len(found) + ranks
    return keys, lambda keys: ((keys // len(found)).astype(np.int32), found[keys % len(found)] + 0)


def count_steps(group: Array | None, rows: Rows, direction: Direction) -> Steps:
    keys, restore = one_key(group, rows.scores)
    weights = row_weights(rows.counts, rows.sample_weight)
    if weights is None:
        keys, *sums = build_tally(Rows(rows.positive, keys), direction, keys.dtype.name).by_score()
        return Steps(*restore(keys), sums)
    columns = [weights] if rows.sample_weight is None else [weights, row_squares(rows.counts, rows.sample_weight)]
    keys, sums = merge_steps(keys, [n * side for n in columns for side in (rows.positive, ~rows.positive)], direction)
    return Steps(*restore(keys), sums)


def join_steps(parts: Sequence[Steps], direction: Direction) -> Steps:
    """Entries in any order, which may repeat a score, as one."""
    groups, scores, sums = zip(*parts)
    keys, restore = one_key(None if groups[0] is None else np.concatenate(groups), np.concatenate(scores))
    keys, joined = merge_steps(keys, [np.concatenate(column) for column in zip(*sums)], direction)
    return Steps(*restore(keys), joined)


def count_batches(plan: Plan, batches: Iterable[RawBatch]) -> Steps | None:
    """The steps of batches that were surveyed before, or None if they have no rows."""
    total = None
    for batch in batches:
        if not len(batch["label"].values):
            continue
        try:
            columns, coded, design = check(plan.request, batch)
        except NoRowsLeft:
            continue
        codes, classes = coded["label"]
        positive = np.array([label == plan.positive for label in classes]).take(codes)
        scores = columns["score"].values.astype(plan.score_dtype, copy=False)
        group = None if plan.groups is None else plan.groups.recode(*coded["group"])
        counted = count_steps(group, Rows(positive, scores, design.counts, design.sample_weight), plan.direction)
        total = counted if total is None else join_steps([total, counted], plan.direction)
    return total
