"""Polars waits forever in a process that was forked after it ran, for threads that the fork left behind."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from cutline.errors import InputError

_ran_in: set[int] = set()  # this process or its ancestors


def require_polars() -> None:
    """Call it before Polars does any work."""
    if _ran_in - {os.getpid()}:
        raise InputError(
            "Polars, which reads the data, would hang in this process, because it was forked after Polars ran. "
            "Start the workers with multiprocessing.get_context('spawn').Pool(), or pass them NumPy arrays."
        )
    _ran_in.add(os.getpid())


def _look_for_threads(process: int) -> None:
    """The user's own code may have run Polars. Only Linux shows that, and only Linux forks by default."""
    if "polars" in sys.modules and not _ran_in:
        with suppress(OSError):
            own, other = (Path(f"/proc/{each}/cmdline").read_bytes() for each in (os.getpid(), process))
            names = (path.read_bytes() for path in Path(f"/proc/{process}/task").glob("*/comm"))
            if own == other and any(name.startswith((b"polars-0", b"async-executor")) for name in names):
                _ran_in.add(process)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=lambda: _look_for_threads(os.getpid()))
    _look_for_threads(os.getppid())  # this process may be the fork
