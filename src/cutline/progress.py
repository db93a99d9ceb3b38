"""A progress bar on standard error for work that outlasts two seconds, on a terminal only."""

import sys
import threading
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")
PATIENCE = 2.0  # seconds


@dataclass(eq=False)
class _Task:
    description: str
    total: float | None
    done: int = 0


_tasks: ContextVar[list[_Task] | None] = ContextVar("tasks", default=None)


def track(items: Iterable[Item], description: str, total: float | None = None) -> Iterator[Item]:
    """The items. Inside `showing`, the bar follows how many have been taken."""
    tasks = _tasks.get()
    if tasks is None:
        yield from items
        return
    task = _Task(description, len(items) if total is None and isinstance(items, Sized) else total)
    tasks.append(task)
    try:
        for item in items:
            yield item
            task.done += 1
    finally:
        tasks.remove(task)


@contextmanager
def showing() -> Iterator[None]:
    """Show the progress of the work inside. Print results after leaving it, when the bar has been wiped."""
    if not sys.stderr.isatty():
        yield
        return
    tasks, finished = [_Task("Working", None)], threading.Event()
    drawing = threading.Thread(target=_draw, args=(tasks, finished), daemon=True)
    token = _tasks.set(tasks)
    drawing.start()
    try:
        yield
    finally:
        finished.set()
        drawing.join()
        _tasks.reset(token)


def _draw(tasks: list[_Task], finished: threading.Event) -> None:
    if finished.wait(PATIENCE):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        shown, bar = None, None
        while not finished.is_set():
            task = tasks[-1]
            if task is not shown:
                if bar is not None:
                    progress.remove_task(bar)
                shown, bar = task, progress.add_task(task.description, total=task.total)
            if bar is not None:
                progress.update(bar, completed=task.done)
            finished.wait(0.1)
