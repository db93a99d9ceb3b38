"""`data=`: the named columns of a frame or a file."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from cutline.errors import InputError, suggestion
from cutline.inputs.sourced import Sourced

if TYPE_CHECKING:
    from cutline.sources.files import Role


def fetch(data: Any, *wanted: tuple[Any, "Role"]) -> list[Any]:
    """The column for each name in `wanted`, and a mapping of columns for each list of names or `*` pattern.

    Anything else, such as None or an array, is handed back as it is.
    """
    source = _File(data, wanted) if isinstance(data, str | os.PathLike) else _Frame(data)
    headers = [_headers(given, source) for given, _ in wanted]
    roles = {name: role for names, (_, role) in zip(headers, wanted) for name in (names or {}).values()}
    columns = source.read(roles)
    return [
        given if names is None else columns[given] if None in names else {k: columns[v] for k, v in names.items()}
        for names, (given, _) in zip(headers, wanted)
    ]


def _is_names(given: Any) -> bool:
    return isinstance(given, list | tuple) and bool(given) and all(isinstance(name, str) for name in given)


def _headers(given: Any, source: "_File | _Frame") -> dict[Any, str] | None:
    """The column names that `given` stands for, by what each is to be called. A lone column is called None."""
    if isinstance(given, str):
        return source.matching(given) if "*" in given and given not in source.columns else {None: given}
    return {name: name for name in given} if _is_names(given) else None


class _File:
    def __init__(self, path: Any, wanted: tuple[tuple[Any, "Role"], ...]) -> None:
        from cutline.sources.files import open_table

        names = [name for given, _ in wanted for name in (given if _is_names(given) else [given])]
        table = open_table(os.fspath(path), [name for name in names if isinstance(name, str)])
        self.columns, self.matching, self.read = table.columns, table.matching, table.read


class _Frame:
    def __init__(self, data: Any) -> None:
        if isinstance(data, Mapping):
            self._frame, self.columns = data, list(data)
            return
        import narwhals as nw

        self._frame = nw.from_native(data, pass_through=True)
        if not isinstance(self._frame, nw.DataFrame | nw.LazyFrame):
            raise InputError(f"data is a {type(data).__name__}, but must be a frame, a dict of columns or a path.")
        self.columns = (
            self._frame.columns if isinstance(self._frame, nw.DataFrame) else list(self._frame.collect_schema())
        )

    def matching(self, pattern: str) -> dict[Any, str]:
        start, _, end = pattern.partition("*")
        names = [name for name in map(str, self.columns) if name.startswith(start) and name[len(start) :].endswith(end)]
        if not names:
            raise InputError(f"no column matches {pattern!r}. {suggestion(pattern, map(str, self.columns))}")
        return {name[len(start) : len(name) - len(end)]: name for name in names}

    def read(self, roles: Mapping[str, "Role"]) -> dict[str, Sourced]:
        frame: Any = self._frame
        for name in roles:
            if name not in self.columns:
                raise InputError(f"data has no column {name!r}. {suggestion(name, map(str, self.columns))}")
        if isinstance(frame, Mapping):
            return {name: Sourced(frame[name], f"column {name!r}") for name in roles}
        if hasattr(frame, "collect"):
            frame = frame.select(*roles).collect(backend="polars")
        return {name: Sourced(frame.get_column(name).to_native(), f"column {name!r}") for name in roles}


def fetch_weighted(data: Any, wanted: list[tuple[Any, "Role"]], *weights: Any) -> list[Any]:
    """`fetch` for the `wanted` columns, and then for `sample_weight`, `counts` and `cluster`."""
    roles: list[Role] = ["number", "number", "text"]
    return fetch(data, *wanted, *zip(weights, roles, strict=True))
