"""Rows that do not fit in memory. They are read once, DuckDB sorts them with spilling, and their steps go to files."""

import glob
import io
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path
from threading import Event

import duckdb
import numpy as np
import polars as pl

from cutline.counting.tally import Answer, Rows
from cutline.errors import InputError
from cutline.progress import track
from cutline.sources.large.engine import Engine
from cutline.sources.large.ranges import Jobs, Ranges
from cutline.sources.large.scratch import Scratch, explained
from cutline.sources.large.steps import Plan, Steps, count_steps
from cutline.sources.large.survey import Checked, RawBatch, Request, Survey
from cutline.sources.memory import batch_rows
from cutline.threads import map_threads, spans, thread_count

SORTING_SHARE = 0.4  # of the limit; DuckDB overshoots its own, and the batches and the libraries need the rest
BYTES_A_SORTING_THREAD = 2**27  # with less, DuckDB runs out of memory instead of spilling


@contextmanager
def finishing(unread: Iterable[object]) -> Iterator[None]:
    """Read a user's DuckDB query to its end, even if refused: Polars reads ahead, and keeps its connection busy."""
    try:
        yield
    except InputError:
        deque(unread, maxlen=0)
        raise
    deque(unread, maxlen=0)


class OnDisk(Engine):
    def __init__(
        self, names: dict[str, str], batches: Iterable[RawBatch], rows: int | None, limit: int, unread: Iterable[object]
    ) -> None:
        """`rows` is an estimate, for the progress bar. `unread` is for `finishing`."""
        self.names = names
        self._batches, self._rows, self._limit, self._unread = batches, rows, limit, unread
        self._scratch: Scratch | None = None
        self._staged: dict[Path, pl.DataType] = {}  # with the dtype of each file's scores

    def survey(self, request: Request) -> Survey:
        survey = Survey(request)
        with finishing(self._unread):
            for batch in track(self._batches, "Reading", self._rows and -(-self._rows // batch_rows(self._limit))):
                checked = survey.look(batch)
                if survey.settled:
                    break
                if (
                    checked
                    and "score" in self.names
                    and (request.named_positive or len(survey.seen["label"].rows) <= 2)
                ):
                    self._stage(checked, survey)
        return survey

    def _stage(self, checked: Checked, survey: Survey) -> None:
        """Keep the checked rows as numbers under fixed names, so that nothing of the user's reaches a query."""
        columns = {part: survey.seen[part].recode(*coded) for part, coded in checked.coded.items()}
        columns["label"] = columns["label"].astype(np.uint32 if survey.request.named_positive else np.uint8)
        weights = {"counts": checked.design.counts, "sample_weight": checked.design.sample_weight}
        columns |= {part: values for part, values in weights.items() if values is not None}
        self._scratch = self._scratch or Scratch()
        path = self._scratch.path / f"{len(self._staged)}.parquet"
        self._write(pl.DataFrame(columns | {"score": checked.columns["score"].values}), path)

    def _write(self, frame: pl.DataFrame, path: Path) -> None:
        encoded = io.BytesIO()  # writing to the disk itself, Polars may call a full one "Invalid thrift"
        frame.write_parquet(encoded, compression="uncompressed", statistics=False)
        with explained():
            path.write_bytes(encoded.getbuffer())
        self._staged[path] = frame["score"].dtype

    def order(self, plan: Plan, survey: Survey) -> Ranges:
        dtype = pl.Series(np.empty(0, plan.score_dtype)).dtype
        for path in [path for path, staged in self._staged.items() if staged != dtype]:
            self._write(pl.read_parquet(path.read_bytes()).cast({"score": dtype}), path)
        ranges, stop = RangeFiles(), Event()
        try:
            with explained(), self._connect() as connection, ThreadPoolExecutor(1) as pool:
                # The sort is one long call, so it runs beside this thread, which shows progress and takes Ctrl-C.
                counted = self._count_sorted(connection, plan, survey.seen["label"].codes.get(plan.positive), stop)
                sorting = pool.submit(ranges.write, _whole_ties(counted))
                try:
                    for _ in track(_percents(connection, sorting), "Sorting", 100):
                        pass
                finally:
                    stop.set()
                    while not sorting.done():
                        connection.interrupt()
                        wait([sorting], 0.1)
                sorting.result()
        except BaseException:
            ranges.release()
            raise
        return ranges

    def _connect(self) -> duckdb.DuckDBPyConnection:
        assert self._scratch
        memory = max(int(self._limit * SORTING_SHARE), BYTES_A_SORTING_THREAD)
        threads = min(thread_count(), memory // BYTES_A_SORTING_THREAD)
        spill = str(self._scratch.path / "spill")
        connection = duckdb.connect(config={"memory_limit": f"{memory}B", "threads": threads, "temp_directory": spill})
        return connection.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true")

    def _count_sorted(
        self, connection: duckdb.DuckDBPyConnection, plan: Plan, positive: int | None, stop: Event
    ) -> Iterator[Steps]:
        staged = connection.read_parquet([glob.escape(str(path)) for path in self._staged], hive_partitioning=False)
        keys = ["score"] if plan.groups is None else ['"group"', "score"]
        ordered = staged.order(", ".join(f"{key} {'DESC' if plan.direction == 'higher' else 'ASC'}" for key in keys))
        for frame in pl.scan_arrow_c_stream(ordered).collect_batches(chunk_size=batch_rows(self._limit)):
            if stop.is_set():
                return
            columns = {column.name: column.to_numpy() for column in frame}
            scores = columns["score"].astype(plan.score_dtype, copy=False)
            rows = Rows(columns["label"] == positive, scores, columns.get("counts"), columns.get("sample_weight"))
            yield count_steps(None if plan.groups is None else columns["group"], rows, plan.direction)

    def close(self) -> None:
        if self._scratch:
            self._scratch.remove()


def _percents(connection: duckdb.DuckDBPyConnection, work: "Future[None]") -> Iterator[int]:
    """One item for each percent of the query that gets done, until `work` ends."""
    shown = 0
    while wait([work], 0.1).not_done:
        done = max(int(connection.query_progress()), shown)
        yield from range(shown, done)
        shown = done


def _whole_ties(ordered: Iterable[Steps]) -> Iterator[Steps]:
    """Where a tie runs on into the next batch, move all of it to the batch in which it starts."""
    held = None
    for steps in ordered:
        if held and held.key(-1) == steps.key(0):
            for earlier, later in zip(held.sums, steps.sums):
                earlier[-1] += later[0]
            steps = steps.cut(slice(1, None))
        if len(steps.score):
            if held:
                yield held
            held = steps
    if held:
        yield held


class RangeFiles(Ranges):
    """A file for each column of each range. A fold maps only the files in hand, so memory stays flat."""

    without_rows = "these rows did not fit in memory, so only the counts at each score were kept, in temporary files"

    def __init__(self) -> None:
        self.count = 0
        self._scratch = Scratch()
        self._stored: list[int] = []  # which of the group, the score and the sums there are

    def write(self, ranges: Iterable[Steps]) -> None:
        for steps in ranges:
            columns = enumerate([steps.group, steps.score, *steps.narrowed().sums])
            stored = {at: column for at, column in columns if column is not None}
            for at, column in stored.items():
                np.save(self._path(self.count, at), column)
            self._stored = list(stored)
            self.count += 1

    def _path(self, number: int, column: int) -> Path:
        return self._scratch.path / f"{number}-{column}.npy"

    def _read(self, number: int) -> Steps:
        columns = {at: np.asarray(np.load(self._path(number, at), mmap_mode="r")) for at in self._stored}
        return Steps(columns.pop(0, None), columns.pop(1), list(columns.values()))

    def apply(self, jobs: Jobs[Answer]) -> dict[int, Answer]:
        numbers, answers = list(jobs), []
        for wave in track(spans(len(numbers), 8 * thread_count()), "Measuring"):
            answers += map_threads(lambda number: jobs[number](self._read(number)), numbers[wave])
        return dict(zip(numbers, answers))

    def release(self) -> None:
        self._scratch.remove()
