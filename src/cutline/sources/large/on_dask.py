"""A Dask DataFrame. Each partition is counted where it lies, and Dask shuffles its steps to their ranges."""

import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import dask.dataframe as dd
import numpy as np
import pandas as pd
from dask.base import compute, persist
from dask.delayed import Delayed, delayed
from numpy.typing import ArrayLike

from cutline.arrays import Array
from cutline.counting.tally import Answer
from cutline.errors import InputError
from cutline.inputs.columns import Sourced
from cutline.sources.large.engine import Engine, place_in, range_count
from cutline.sources.large.ranges import Jobs, Ranges
from cutline.sources.large.steps import Plan, Steps, count_batches, join_steps, one_key
from cutline.sources.large.survey import Coded, RawBatch, Request, Survey

SAMPLED_ONE_IN = 20_000  # about a hundred rows of each range


class _Excerpt(NamedTuple):
    """Some rows of one partition, each of which stands for `stride` rows."""

    groups: Coded | None
    scores: Array
    stride: int


class OnDask(Engine):
    def __init__(self, names: dict[str, str], frame: dd.DataFrame) -> None:
        self.names = names
        self._partitions = frame[list(dict.fromkeys(names.values()))].to_delayed()
        self._excerpts: list[_Excerpt] = []

    def survey(self, request: Request) -> Survey:
        survey, look = Survey(request), delayed(partial(_survey_partition, request))
        for found, excerpt in compute(*(look(rows, number) for number, rows in enumerate(self._partitions))):
            survey.add(found)
            self._excerpts += [excerpt] if excerpt else []
        return survey

    def order(self, plan: Plan, survey: Survey) -> Ranges:
        # Dask's own borders come from one column, interpolated as floats: wrong for infinities and huge integers.
        borders = _borders(self._excerpts, plan, range_count(survey, len(self._partitions)))
        count = delayed(partial(_count_partition, plan, borders))
        steps = dd.from_delayed([count(rows) for rows in self._partitions], _as_frame(_no_steps(plan), []))
        shuffled = steps.set_index("range", divisions=list(range(len(borders[1]) + 2)))
        join = delayed(partial(_join_range, plan))
        return _Persisted(persist(*(join(frame) for frame in shuffled.to_delayed())))


def _as_batch(request: Request, frame: pd.DataFrame, number: int) -> RawBatch:
    place = partial(place_in, number, 0)
    return {part: Sourced(frame[name], f"column {name!r}", place) for part, name in request.names.items()}


def _survey_partition(request: Request, frame: pd.DataFrame, number: int) -> tuple[Survey, _Excerpt | None]:
    survey = Survey(request)
    checked = survey.look(_as_batch(request, frame, number))
    if not (checked and "score" in checked.columns):
        return survey, None
    scores, groups = checked.columns["score"].values, checked.coded.get("group")
    stride = min(len(scores) // 32 + 1, SAMPLED_ONE_IN)
    taken = np.arange(0, len(scores), stride)  # a slice would keep the whole partition alive
    return survey, _Excerpt(groups and Coded(groups.codes[taken], groups.classes), scores[taken], stride)


def _borders(excerpts: list[_Excerpt], plan: Plan, ranges: int) -> tuple[Array | None, Array]:
    """The (group, score) at which each range but the lowest starts, ascending."""
    scores = np.concatenate([excerpt.scores.astype(plan.score_dtype) for excerpt in excerpts])
    groups = plan.groups and np.concatenate(
        [plan.groups.recode(*excerpt.groups) for excerpt in excerpts if excerpt.groups]
    )
    keys, restore = one_key(groups, scores)
    order = np.argsort(keys)
    rows = np.concatenate([np.full(len(excerpt.scores), excerpt.stride) for excerpt in excerpts])[order].cumsum()
    return restore(np.unique(keys[order][rows.searchsorted(np.arange(1, ranges) * rows[-1] / ranges)]))


def _no_steps(plan: Plan) -> Steps:
    sums = [np.empty(0, np.float64)] * 4 if plan.weighted else [np.empty(0, np.int64)] * 2
    return Steps(None if plan.groups is None else np.empty(0, np.int32), np.empty(0, plan.score_dtype), sums)


def _as_frame(steps: Steps, numbers: ArrayLike) -> pd.DataFrame:
    columns = {"range": np.asarray(numbers, np.int64), "score": steps.score}
    columns |= {} if steps.group is None else {"group": steps.group}
    return pd.DataFrame(columns | {f"sum{at}": column for at, column in enumerate(steps.sums)})


def _count_partition(plan: Plan, borders: tuple[Array | None, Array], frame: pd.DataFrame) -> pd.DataFrame:
    """Counting before the shuffle makes a tie of any size one row of each partition."""
    steps = count_batches(plan, [_as_batch(plan.request, frame, 0)]) or _no_steps(plan)
    (border_groups, border_scores), count = borders, len(borders[1])
    groups = None if steps.group is None else np.concatenate([border_groups, steps.group])
    keys, _ = one_key(groups, np.concatenate([border_scores, steps.score]))
    from_lowest = keys[:count].searchsorted(keys[count:], "right")
    return _as_frame(steps, count - from_lowest if plan.direction == "higher" else from_lowest)


def _join_range(plan: Plan, frame: pd.DataFrame) -> Steps | None:
    if not len(frame):
        return None
    columns = {name: column.to_numpy() for name, column in frame.items()}
    steps = Steps(columns.pop("group", None), columns.pop("score"), list(columns.values()))
    return join_steps([steps], plan.direction).narrowed()


def _run(job: Callable[[Steps], Answer], steps: Steps | None) -> list[Answer]:
    return [job(steps)] if steps else []


class _Persisted(Ranges):
    """The workers keep a range while this object refers to it, and compute it anew if its worker is lost."""

    without_rows = "these rows stay on the Dask workers, which keep only the counts at each score"

    def __init__(self, ranges: tuple[Delayed, ...]) -> None:
        self._ranges, self.count = ranges, len(ranges)
        # The client that holds them, though another may become the default. Dask's local schedulers have none.
        futures = sys.modules["distributed"].futures_of(ranges) if "distributed" in sys.modules else []
        self._client = futures[0].client if futures else None

    def apply(self, jobs: Jobs[Answer]) -> dict[int, Answer]:
        if self._client is not None and self._client.status != "running":
            raise InputError("the Dask client that held these scores is closed. Read the result before closing it.")
        tasks = [delayed(partial(_run, job))(self._ranges[n]) for n, job in jobs.items()]
        found = compute(*tasks, scheduler=self._client)
        return {number: answer for number, answers in zip(jobs, found) for answer in answers}

    def release(self) -> None:
        self._ranges = ()
