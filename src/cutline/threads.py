"""One pool of threads for the whole package. NumPy releases the GIL, so threads are enough."""

import contextvars
import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any, TypeVar

from cutline.errors import InputError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

SPAN_ROWS = 1 << 17  # long enough to repay a call, short enough for the cache
_in_task = contextvars.ContextVar("in_task", default=False)


def thread_count() -> int:
    """`CUTLINE_THREADS`, or else the cores that this process may use."""
    if asked := os.environ.get("CUTLINE_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f"CUTLINE_THREADS is {asked!r}; set it to a whole number from 1.")
        return int(asked)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    share = os.environ.get("OMP_NUM_THREADS", "")  # how joblib and Dask tell each worker its share
    return max(1, min(cores, int(share))) if share.isdecimal() else cores


def free_threads() -> int:
    """How many threads `map_threads` would use here. Inside one of its tasks, only that task's own."""
    return 1 if _in_task.get() else thread_count()


@cache
def _pool(workers: int) -> SimpleQueue[Callable[[], None]]:
    """Threads that run whatever is put here. Importing `concurrent.futures` takes as long as an AUC of 1e6."""
    tasks: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def serve() -> None:
        while True:
            tasks.get()()

    for _ in range(workers):
        Thread(target=serve, name="cutline", daemon=True).start()
    return tasks


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child inherits the pool but not its threads


def map_threads(function: Callable[[Item], Answer], items: Sequence[Item]) -> list[Answer]:
    """`function` of each item, in order. Inside another such call it runs on the calling thread."""
    if len(items) < 2 or (threads := free_threads()) == 1:
        return [function(item) for item in items]
    answers: list[Any] = [None] * len(items)
    waiting, errors = iter(range(len(items))), []

    def work(turn: Any) -> None:
        if turn.acquire(blocking=False):
            _in_task.set(True)
            try:
                for index in waiting:
                    answers[index] = function(items[index])
            except BaseException as error:
                errors.append(error)
                for _ in waiting:  # after an error or Ctrl-C, leave nothing for the other threads
                    pass
            finally:
                turn.release()

    own, *helpers = turns = [Lock() for _ in range(min(threads, len(items)))]
    for turn in helpers:
        _pool(threads - 1).put(partial(contextvars.copy_context().run, work, turn))
    contextvars.copy_context().run(work, own)  # the caller works too, so a busy pool cannot block it
    for turn in turns:
        turn.acquire()  # waits for a helper that has begun, and turns away one that has not
    if errors:
        del errors[1:]
        raise errors.pop()  # left in the list, it would keep its frames, and their arrays, until a collection
    return answers


def spans(rows: int, length: int = SPAN_ROWS) -> list[slice]:
    """Consecutive ranges that cover `rows`. They do not depend on the threads, so neither do sums over them."""
    return [slice(start, min(start + length, rows)) for start in range(0, rows, length)]
