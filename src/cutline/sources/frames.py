"""`data=`: the named columns of a frame or a file."""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeGuard

from cutline.errors import InputError, suggestion
from cutline.inputs.columns import Sourced, library_of
from cutline.sources.forking import require_polars

if TYPE_CHECKING:
    import polars as pl

    from cutline.sources.files import Role, Table


def fetch(data: Any, *wanted: tuple[object, "Role"]) -> list[Any]:
    """The column for each name in `wanted`, and a mapping of columns for each list of names or `*` pattern.

    Anything else, such as None or an array, is handed back as it is.
    """
    source = as_table(data, [given for given, _ in wanted]) or _Frame(data)
    headers = [headers_for(given, source) for given, _ in wanted]
    roles = {name: role for names, (_, role) in zip(headers, wanted) for name in (names or {}).values()}
    columns = source.read(roles)
    if not isinstance(source, _Frame):
        from cutline.sources.files.guessing import note_doubts

        doubts = note_doubts(source, roles)
        columns = {name: column._replace(remarks=column.remarks + doubts) for name, column in columns.items()}

    def named(names: dict[Any, str]) -> Sourced | dict[str, Sourced]:
        return columns[names[None]] if None in names else {key: columns[name] for key, name in names.items()}

    return [given if names is None else named(names) for names, (given, _) in zip(headers, wanted)]


def fetch_weighted(data: Any, wanted: list[tuple[object, "Role"]], *weights: object) -> list[Any]:
    """`fetch` for the `wanted` columns, and then for `sample_weight`, `counts` and `cluster`."""
    roles: list[Role] = ["number", "number", "text"]
    return fetch(data, *wanted, *zip(weights, roles, strict=True))


def as_table(data: object, wanted: Iterable[object]) -> "Table | None":
    """The open file, if `data` is one or its path."""
    if not isinstance(data, str | os.PathLike) and library_of(data) != "cutline":
        return None
    from cutline.sources.files import Table, open_table

    if not isinstance(data, str | os.PathLike):
        return data if isinstance(data, Table) else None
    names = [name for given in wanted for name in (given if _is_names(given) else [given])]
    return open_table(data, [name for name in names if isinstance(name, str)])


def _is_names(given: object) -> TypeGuard[Sequence[str]]:
    return isinstance(given, list | tuple) and bool(given) and all(isinstance(name, str) for name in given)


def headers_for(given: object, source: "Table | ColumnNames") -> dict[Any, str] | None:
    """The column names that `given` stands for, by what each is to be called. A lone column is called None."""
    if isinstance(given, str):
        return source.matching(given) if "*" in given and given not in source.columns else {None: given}
    return {name: name for name in given} if _is_names(given) else None


def cluster_of(data: object) -> str | None:
    """`Dask` or `Spark`, for a DataFrame of theirs."""
    cluster = {"dask": "Dask", "pyspark": "Spark"}.get(library_of(data))
    return cluster if cluster and hasattr(data, "columns") else None


def is_query(data: object) -> bool:
    """A Polars LazyFrame or a DuckDB relation."""
    return type(data).__name__ in ("LazyFrame", "DuckDBPyRelation") and library_of(data) != "narwhals"


def query_columns(query: Any) -> list[str]:
    return query.collect_schema().names() if library_of(query) == "polars" else query.columns


def select(query: Any, names: Iterable[str]) -> "pl.LazyFrame":
    """Some columns of a query, not yet run. Their names are never read as patterns or as SQL."""
    import polars as pl

    require_polars()
    names, columns = list(dict.fromkeys(names)), query_columns(query)
    require_columns(names, columns)
    if isinstance(query, pl.LazyFrame):
        return query.select(pl.nth([columns.index(name) for name in names]))
    return pl.scan_arrow_c_stream(query.select(", ".join('"' + name.replace('"', '""') + '"' for name in names)))


def require_columns(names: Iterable[str], columns: Iterable[Hashable]) -> None:
    columns = list(columns)
    for name in names:
        if name not in columns:
            raise InputError(f"data has no column {name!r}. {suggestion(name, map(str, columns))}")
        if columns.count(name) > 1:
            raise InputError(f"data has more than one column called {name!r}. Rename one of them.")


class ColumnNames:
    """The names of a frame's columns."""

    def __init__(self, columns: Iterable[Hashable]) -> None:
        self.columns = list(columns)

    def matching(self, pattern: str) -> dict[Any, str]:
        start, _, end = pattern.partition("*")
        names = [name for name in map(str, self.columns) if name.startswith(start) and name[len(start) :].endswith(end)]
        if not names:
            raise InputError(f"no column matches {pattern!r}. {suggestion(pattern, map(str, self.columns))}")
        return {name[len(start) : len(name) - len(end)]: name for name in names}


class _Frame(ColumnNames):
    def __init__(self, data: Any) -> None:
        self._data, self._frame = data, None
        if (names := _subscripts(data)) is not None:
            super().__init__(names)
            return
        if cluster := cluster_of(data):
            raise InputError(
                f"this needs the rows, but they stay on the {cluster} workers: only evaluate, confusion and "
                f"evaluate_groups run there. If they fit, pass data.{'compute' if cluster == 'Dask' else 'toArrow'}()."
            )
        import narwhals as nw

        self._frame = frame = nw.from_native(data, pass_through=True)
        if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
            raise InputError(f"data is a {type(data).__name__}, but must be a frame, a dict of columns or a path.")
        super().__init__(frame.columns if isinstance(frame, nw.DataFrame) else frame.collect_schema())

    def read(self, roles: Mapping[str, "Role"]) -> dict[str, Sourced]:
        require_columns(roles, self.columns)
        columns = self._data
        if is_query(columns):
            columns = select(columns, roles).collect() if roles else {}
        elif self._frame is not None:
            frame: Any = self._frame
            frame = frame.select(*roles).collect(backend="polars") if hasattr(frame, "collect") else frame
            columns = {name: frame.get_column(name).to_native() for name in roles}
        return {name: Sourced(columns[name], f"column {name!r}", header=str(name)) for name in roles}


def _subscripts(data: object) -> Iterable[Hashable] | None:
    """The names of a dict, a pandas frame or an Arrow table. Narwhals refuses those in which any name repeats."""
    if isinstance(data, Mapping):
        return data
    return getattr(data, {"pandas": "columns", "pyarrow": "column_names"}.get(library_of(data), ""), None)
