"""A Spark DataFrame. Spark partitions it by range, and the executors count, keep and fold each range."""

import pickle
import threading
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark import TaskContext, cloudpickle
from pyspark.sql import DataFrame, functions
from pyspark.sql.types import DecimalType

from cutline.counting.tally import Answer
from cutline.errors import InputError
from cutline.inputs.columns import Sourced
from cutline.sources.large.engine import RANGE_ROWS, Engine, place_in, range_count
from cutline.sources.large.ranges import Jobs, Ranges
from cutline.sources.large.steps import Plan, count_batches
from cutline.sources.large.survey import RawBatch, Request, Survey

_PARCELS = "number int, parcel binary"  # a pickled object for each partition
Arrow = Iterable[pa.RecordBatch]


class OnSpark(Engine):
    def __init__(self, names: dict[str, str], frame: DataFrame) -> None:
        if frame.isStreaming:
            raise InputError("data is a Spark stream, which has no last row. Evaluate each batch in foreachBatch.")
        self.names = names
        columns = {part: frame["`" + name.replace("`", "``") + "`"] for part, name in names.items()}
        if "score" in names and isinstance(frame.schema[names["score"]].dataType, DecimalType):
            columns["score"] = columns["score"].cast("double")  # as the gate does, so that both see the same ties
        self._frame = frame.select(*(column.alias(part) for part, column in columns.items()))
        self._partitions = 0

    def survey(self, request: Request) -> Survey:
        survey, found = Survey(request), _collect(self._frame, partial(_survey_partition, request))
        for number in sorted(found):
            survey.add(found[number])
        self._partitions = len(found)
        return survey

    def order(self, plan: Plan, survey: Survey) -> Ranges:
        score = functions.desc("score") if plan.direction == "higher" else functions.asc("score")
        count = range_count(survey, self._partitions)
        ranges = self._frame.repartitionByRange(count, *(["group"] if plan.groups else []), score)
        # Spark shares one cache among equal queries. The token keeps one result from releasing another's.
        return _Cached(ranges.mapInArrow(partial(_count_range, plan, uuid.uuid4()), _PARCELS), count)


def _collect(frame: DataFrame, function: Callable[[Arrow], Iterator[pa.RecordBatch]]) -> dict[int, Any]:
    return {number: pickle.loads(parcel) for number, parcel in frame.mapInArrow(function, _PARCELS).collect()}


def _parcel(number: int, content: object) -> pa.RecordBatch:
    return pa.record_batch({"number": pa.array([number], pa.int32()), "parcel": [cloudpickle.dumps(content)]})


def _partition() -> int:
    context = TaskContext.get()
    assert context
    return context.partitionId()


def _batches(request: Request, small: Arrow, rows: int) -> Iterator[RawBatch]:
    """Spark's batches of ten thousand rows, joined into ones that repay a call."""
    start, waiting = 0, iter(small)
    while True:
        held, size = [], 0
        while size < rows and (batch := next(waiting, None)) is not None:
            held.append(batch)
            size += len(batch)
        if not held:
            return
        table, place = pa.Table.from_batches(held), partial(place_in, _partition(), start)
        yield {part: Sourced(table[part], f"column {name!r}", place) for part, name in request.names.items()}
        start += size


def _survey_partition(request: Request, rows: Arrow) -> Iterator[pa.RecordBatch]:
    survey = Survey(request)
    for batch in _batches(request, rows, RANGE_ROWS // 4):
        survey.look(batch)
    yield _parcel(_partition(), survey)


def _count_range(plan: Plan, token: uuid.UUID, rows: Arrow) -> Iterator[pa.RecordBatch]:
    """A range is one batch, unless a large tie made it long; that tie then shrinks to one step as it comes in."""
    if steps := count_batches(plan, _batches(plan.request, rows, 2 * RANGE_ROWS)):
        yield _parcel(_partition(), steps.narrowed())


def _run(jobs: Jobs[Any], ranges: Arrow) -> Iterator[pa.RecordBatch]:
    for batch in ranges:
        for number, parcel in zip(batch["number"].to_pylist(), batch["parcel"]):
            try:
                answer = jobs[number](pickle.loads(parcel.as_buffer()))
            except InputError as refusal:  # raised here, it would reach the user inside a Java traceback
                answer = refusal
            yield _parcel(number, answer)


class _Cached(Ranges):
    without_rows = "these rows stay on the Spark executors, which keep only the counts at each score"

    def __init__(self, ranges: DataFrame, count: int) -> None:
        self._ranges, self.count = ranges.persist(), count
        self._finalizer = weakref.finalize(self, _unpersist_later, ranges)
        self._finalizer.atexit = False

    def apply(self, jobs: Jobs[Answer]) -> dict[int, Answer]:
        if not jobs:
            return {}
        if _has_stopped(self._ranges.sparkSession):
            raise InputError("the Spark session that held these scores has stopped. Read the result before that.")
        answers = _collect(self._ranges.where(functions.col("number").isin(list(jobs))), partial(_run, jobs))
        for answer in answers.values():
            if isinstance(answer, InputError):
                raise answer
        return answers

    def release(self) -> None:
        self._finalizer()


def _has_stopped(session: Any) -> bool:
    """Only Spark Connect has a public way to ask."""
    return session.is_stopped if hasattr(session, "is_stopped") else session.sparkContext._jsc is None


def _unpersist_later(ranges: DataFrame) -> None:
    """On another thread, since the garbage collector may have interrupted this one's talk with Java."""

    def unpersist() -> None:
        with suppress(Exception):  # the session has stopped, and the cache with it
            ranges.unpersist()

    threading.Thread(target=unpersist, daemon=True).start()
