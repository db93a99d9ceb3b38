"""Where `data=` is counted: in memory when it fits, and else by an engine."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from cutline.errors import InputError, option
from cutline.inputs.sourced import Sourced, position
from cutline.sources.frames import as_table, cluster_of, is_query, require_columns, select
from cutline.sources.large.engine import Engine
from cutline.sources.large.survey import PARTS, Batch
from cutline.sources.memory import MemoryLimit, batch_rows, fits, limit_in_bytes

if TYPE_CHECKING:
    import polars as pl

    from cutline.sources.files import Role, Table

__all__ = ["Engine", "choose_engine"]
_ROLES: dict[str, "Role"] = {"label": "label", "predicted": "label", "group": "text"}  # the rest are numbers


def choose_engine(data: Any, memory_limit: MemoryLimit, **parts: Any) -> Any:
    """An `Engine`, or else what to fetch the columns from. `parts` are those of a `Request`, and `cluster`."""
    if memory_limit is not None:
        limit_in_bytes(memory_limit)
    names = {part: given for part, given in parts.items() if given is not None or part in PARTS}
    named = all(isinstance(given, str) for given in names.values())
    if cluster := cluster_of(data):
        if not named:
            raise InputError(f"with a {cluster} DataFrame as data, give every column by its name.")
        _refuse_clusters(names, f"they stay on the {cluster} workers")
        require_columns(names.values(), data.columns)
        return _on_cluster(cluster, names, data)
    if not named:
        return data  # a column of the same length is in memory already
    if table := as_table(data, names.values()):
        if fits(table.estimated_rows, len(names), memory_limit):
            return table
        return _on_disk(names, _table_batches(table, names, memory_limit), table.estimated_rows, memory_limit)
    return _run_query(select(data, names.values()), names, memory_limit) if is_query(data) else data


def _refuse_clusters(names: dict[str, str], reason: str) -> None:
    if "cluster" in names:
        raise InputError(f"{option('cluster')} needs the rows, but {reason}. Evaluate a sample of whole clusters.")


def _on_cluster(cluster: str, names: dict[str, str], frame: Any) -> Engine:
    if cluster == "Dask":
        from cutline.sources.large.on_dask import OnDask

        return OnDask(names, frame)
    from cutline.sources.large.on_spark import OnSpark

    return OnSpark(names, frame)


def _on_disk(names: dict[str, str], batches: Iterable[Batch], rows: int | None, memory_limit: MemoryLimit) -> Engine:
    from cutline.sources.large.on_disk import OnDisk

    _refuse_clusters(names, f"they do not fit within {option('memory_limit')}")
    return OnDisk(names, batches, rows, limit_in_bytes(memory_limit))


def _table_batches(table: "Table", names: dict[str, str], memory_limit: MemoryLimit) -> Iterator[Batch]:
    roles = {name: _ROLES.get(part, "number") for part, name in names.items()}
    for columns in table.batches(roles, batch_rows(memory_limit)):
        yield {part: columns[name] for part, name in names.items()}


def _run_query(query: "pl.LazyFrame", names: dict[str, str], memory_limit: MemoryLimit) -> Any:
    """A query's size is known only by running it. It runs once, and its rows are held for as long as they fit."""
    import polars as pl

    frames = query.collect_batches(chunk_size=batch_rows(memory_limit))
    held, rows = [], 0
    for frame in frames:
        held.append(frame)
        rows += len(frame)
        if not fits(rows, len(names), memory_limit):
            return _on_disk(names, _query_batches(held, frames, names), None, memory_limit)
    return (pl.concat(held) if held else query.clear().collect()).to_dict()


def _query_batches(
    held: list["pl.DataFrame"], rest: Iterator["pl.DataFrame"], names: dict[str, str]
) -> Iterator[Batch]:
    start = 0
    while (frame := held.pop(0) if held else next(rest, None)) is not None:

        def place(row: int, start: int = start) -> str:
            return position(start + row)

        yield {part: Sourced(frame.get_column(name), f"column {name!r}", place) for part, name in names.items()}
        start += len(frame)
