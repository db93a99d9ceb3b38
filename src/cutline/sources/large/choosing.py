"""Where `data=` is counted: in memory when it fits, and else by an engine."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from cutline.errors import InputError, option
from cutline.inputs.columns import Sourced, library_of, position
from cutline.sources.frames import (
    ColumnNames,
    as_table,
    cluster_of,
    fetch,
    headers_for,
    is_query,
    query_columns,
    require_columns,
    select,
)
from cutline.sources.large.engine import Engine
from cutline.sources.large.survey import PARTS, RawBatch
from cutline.sources.memory import MemoryLimit, batch_rows, fits, limit_in_bytes

if TYPE_CHECKING:
    import polars as pl

    from cutline.sources.files import Role, Table

__all__ = ["Engine", "columns_or_engine"]
_ROLES: dict[str, "Role"] = {"label": "label", "predicted": "label", "group": "text", "cluster": "text"}
_ROLES["score"] = "score"  # any other part is a number
_PARAMETERS = {"label": "y_true", "score": "y_score", "predicted": "y_pred"}


def columns_or_engine(
    data: Any,
    memory_limit: MemoryLimit,
    *weights: object,
    pos_label: object = None,
    every: object = None,
    **parts: object,
) -> list[Any] | Engine:
    """The columns for `parts` of a `Request` and then for `sample_weight`, `counts` and `cluster`, if they fit."""
    parts |= zip(("sample_weight", "counts", "cluster"), weights, strict=True)
    data = data.to_native() if library_of(data) == "narwhals" else data
    if table := as_table(data, parts.values()):
        data, parts = table, parts | _positive_entry(table, parts, pos_label)
    given = {part: one for part, one in parts.items() if one is not None or part in PARTS}
    if table and every is None and isinstance(by := parts.get("group"), str) and table.has(by):
        table.refuse_ids(by)
    source = _choose(data, given, memory_limit)
    if isinstance(source, Engine):
        return source
    return fetch(source, *((one, _ROLES.get(part, "number")) for part, one in parts.items()))


def _positive_entry(table: "Table", parts: dict[str, object], pos_label: object) -> dict[str, str]:
    """What to read as the score, where that column holds a list in each cell."""
    label, score = parts["label"], parts.get("score")
    if not (isinstance(label, str) and isinstance(score, str) and table.has(score) and table.entries(score)):
        return {}
    return {"score": table.positive_entry(score, table.first_classes(label), pos_label)}


def _choose(data: Any, given: dict[str, object], memory_limit: MemoryLimit) -> Any:
    """An `Engine`, or else what to fetch the columns from. Columns given as arrays show that the rows fit."""
    if memory_limit is not None:
        limit_in_bytes(memory_limit)
    if cluster := cluster_of(data):
        if not (names := _names(given, ColumnNames(data.columns))):
            raise InputError(f"with a {cluster} DataFrame as data, give every column by its name.")
        _refuse_clusters(names, f"they stay on the {cluster} workers")
        return _on_cluster(cluster, names, data)
    if table := as_table(data, given.values()):
        names = _names(given, table)
        if not names or fits(table.estimated_rows, len(names), memory_limit):
            return table
        return _on_disk(names, _table_batches(table, names, memory_limit), table.estimated_rows, memory_limit)
    if is_query(data) and (names := _names(given, ColumnNames(query_columns(data)))):
        return _run_query(data, names, memory_limit)
    return data


def _names(given: dict[str, object], source: "Table | ColumnNames") -> dict[str, str] | None:
    """The column that each name, pattern or list stands for. Further ones of the group are parts of their own.

    None if a part was given as values."""
    names: dict[str, str] = {}
    for part, one in given.items():
        if (found := headers_for(one, source)) is None:
            return None
        if len(found) > 1 and part != "group":
            raise InputError(f"{_PARAMETERS.get(part, part)} names {len(found)} columns, but must name one.")
        names |= {f"{part}_{place}" if place else part: name for place, name in enumerate(found.values())}
    return names


def _refuse_clusters(names: dict[str, str], reason: str) -> None:
    if "cluster" in names:
        raise InputError(f"{option('cluster')} needs the rows, but {reason}. Evaluate a sample of whole clusters.")


def _on_cluster(cluster: str, names: dict[str, str], frame: Any) -> Engine:
    if cluster == "Dask":
        from cutline.sources.large.on_dask import OnDask

        require_columns(names.values(), frame.columns)
        return OnDask(names, frame)
    from cutline.sources.large.on_spark import OnSpark

    return OnSpark(names, frame)


def _on_disk(
    names: dict[str, str],
    batches: Iterable[RawBatch],
    rows: int | None,
    limit: MemoryLimit,
    unread: Iterable[object] = (),
) -> Engine:
    from cutline.sources.large.on_disk import OnDisk, finishing

    if "cluster" in names:
        with finishing(unread):
            _refuse_clusters(names, f"they do not fit within {option('memory_limit')}")
    return OnDisk(names, batches, rows, limit_in_bytes(limit), unread)


def _table_batches(table: "Table", names: dict[str, str], memory_limit: MemoryLimit) -> Iterator[RawBatch]:
    roles = {name: _ROLES.get(part.partition("_")[0], "number") for part, name in names.items()}
    for columns in table.batches(roles, batch_rows(memory_limit)):
        yield {part: columns[name] for part, name in names.items()}


def _run_query(data: Any, names: dict[str, str], memory_limit: MemoryLimit) -> Any:
    """A query's size is known only by running it. It runs once, and its rows are held for as long as they fit."""
    import polars as pl

    query = select(data, names.values())
    frames = query.collect_batches(chunk_size=batch_rows(memory_limit))
    held, rows = [], 0
    for frame in frames:
        held.append(frame)
        rows += len(frame)
        if not fits(rows, len(names), memory_limit):
            unread = () if isinstance(data, pl.LazyFrame) else frames
            return _on_disk(names, _query_batches(held, frames, names), None, memory_limit, unread)
    return (pl.concat(held) if held else query.clear().collect()).to_dict()


def _query_batches(
    held: list["pl.DataFrame"], rest: Iterator["pl.DataFrame"], names: dict[str, str]
) -> Iterator[RawBatch]:
    start = 0
    while (frame := held.pop(0) if held else next(rest, None)) is not None:

        def place(row: int, start: int = start) -> str:
            return position(start + row)

        yield {part: Sourced(frame.get_column(name), f"column {name!r}", place) for part, name in names.items()}
        start += len(frame)
