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
from pyspark.errors import PySparkException
from pyspark.sql import Column, DataFrame, functions
from pyspark.sql.types import ArrayType, DecimalType

from cutline.counting.tally import Answer
from cutline.errors import InputError
from cutline.inputs.columns import Sourced
from cutline.inputs.gate import Direction
from cutline.sources.entries import positive_entry, split_name
from cutline.sources.frames import require_columns
from cutline.sources.large.engine import RANGE_ROWS, Counted, Engine, place_in, range_count
from cutline.sources.large.ranges import Jobs, Ranges
from cutline.sources.large.scratch import explained
from cutline.sources.large.steps import Plan, count_batches
from cutline.sources.large.survey import RawBatch, Request, Survey

_PARCELS = "number int, parcel binary"  # a pickled object for each partition
Arrow = Iterable[pa.RecordBatch]


class OnSpark(Engine):
    def __init__(self, names: dict[str, str], frame: Any) -> None:
        if not isinstance(frame, DataFrame):  # pandas on Spark
            frame = frame.spark.frame()
        if frame.isStreaming:
            raise InputError("data is a Spark stream, which has no last row. Evaluate each batch in foreachBatch.")
        self.names = names
        columns = {part: _column(frame, name).alias(part) for part, name in names.items()}
        self._frame: DataFrame = frame.select(*columns.values())
        self._partitions = 0
        if "score" in names and isinstance(self._frame.schema["score"].dataType, DecimalType):
            self._set_score(functions.col("score").cast("double"))  # as the gate does, so that both see the same ties

    def _set_score(self, score: Column) -> None:
        self._frame = self._frame.withColumn("score", score)

    def count(self, request: Request, pos_label: object, direction: Direction) -> Counted:
        if isinstance(self._frame.schema["score"].dataType, ArrayType):
            first = [row[0] for row in self._frame.select("score").dropna().head(500)] or [[None]]
            labels = [row[0] for row in self._frame.select("label").dropna().distinct().head(20)]
            self._set_score(functions.get("score", positive_entry(self.names["score"], first, labels, pos_label)))
        return super().count(request, pos_label, direction)

    def survey(self, request: Request) -> Survey:
        survey, found = Survey(request), _collect(self._frame, partial(_survey_partition, request))
        for number in sorted(found):
            survey.add(found[number])
        self._partitions = len(found)
        return survey

    def order(self, plan: Plan, survey: Survey) -> Ranges:
        score = functions.desc("score") if plan.direction == "higher" else functions.asc("score")
        count = range_count(survey, self._partitions)
        by_group = plan.groups and plan.request.every is None  # a period's dates would split its order of scores
        ranges = self._frame.repartitionByRange(count, *(plan.request.by if by_group else ()), score)
        # Spark shares one cache among equal queries. The token keeps one result from releasing another's.
        counted = ranges.mapInArrow(partial(_count_range, plan, uuid.uuid4()), _PARCELS)
        try:
            return _Cached(counted.persist(), count)
        except PySparkException:  # as on Databricks serverless
            return _fetched(counted)


def _column(frame: DataFrame, name: str) -> Column:
    """MLlib's vectors come as arrays, and `probability[1]` is one entry."""
    split = None if name in frame.columns else split_name(name)
    whole, entry = split if split and split[0] in frame.columns else (name, None)
    require_columns([whole], frame.columns)
    column, kind = frame["`" + whole.replace("`", "``") + "`"], frame.schema[whole].dataType
    if type(kind).__name__ == "VectorUDT":
        from pyspark.ml.functions import vector_to_array

        column = functions.when(column.isNotNull(), vector_to_array(column))
    elif entry is not None and not isinstance(kind, ArrayType):
        raise InputError(f"data has no {name!r}: column {whole!r} holds no lists.")
    return column if entry is None else functions.get(column, entry)


def _fetched(counted: DataFrame) -> Ranges:
    """Spark draws new borders each time it runs the query, so without a cache the counts move to files here."""
    from cutline.sources.large.on_disk import RangeFiles

    ranges = RangeFiles()
    ranges.without_rows = "these rows stay in Spark, and only the counts at each score were fetched"
    try:
        with explained():
            ranges.write(pickle.loads(parcel) for _, parcel in counted.toLocalIterator())
    except BaseException:
        ranges.release()
        raise
    return ranges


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
        self._ranges, self.count = ranges, count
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
