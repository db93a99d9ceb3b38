"""Lining up predictions with their answers by id."""

from collections.abc import Mapping, Sequence

import polars as pl

from cutline.errors import InputError, listing, plural
from cutline.inputs.columns import Sourced
from cutline.sources.files.source import Role
from cutline.sources.files.table import Table, read_together

Wanted = tuple[Table, Mapping[str, Role]]


def join_by_id(id_column: str, truth: Wanted, predictions: Sequence[Wanted]) -> list[dict[str, Sourced]]:
    """Read the truth and each table of predictions, all in the truth's row order and with one set of classes.

    Each request is a table and the roles to read from it. The result has one dict for each, the truth's first.
    Every id must come exactly once in every table.
    """
    requests = [truth, *predictions]
    for table, roles in requests:
        if roles.get(id_column, "text") != "text":
            raise InputError(f"Column {id_column!r} of {table.name} cannot be both the id and a {roles[id_column]}.")
    read = read_together([(table, {**roles, id_column: "text"}) for table, roles in requests])
    truth_ids = _plain(read[0][id_column])
    _require_unique(truth_ids, truth[0].name)
    joined = []
    for (table, roles), columns in zip(requests, read):
        ids = _plain(columns[id_column])
        if ids.values.equals(truth_ids.values):
            joined.append({key: columns[key] for key in roles})
            continue
        _require_unique(ids, table.name)
        order = _rows_of(truth_ids.values, among=ids.values)
        if order.has_nulls() or len(order) != len(ids.values):
            problems = [
                _unmatched(truth_ids, order, truth[0].name, table.name),
                _unmatched(ids, _rows_of(ids.values, among=truth_ids.values), table.name, truth[0].name),
            ]
            raise InputError("".join(problems) + "Both must list the same ids, written the same way.")
        joined.append({key: _reordered(columns[key], order) for key in roles})
    return joined


def _plain(ids: Sourced) -> Sourced:
    """`7.0` as `7`: a data frame writes the one for the other once its ids have passed through floats."""
    if not ids.values.str.ends_with(".0").any():
        return ids
    return ids._replace(values=ids.values.str.replace(r"^(-?(?:0|[1-9][0-9]*))\.0$", "${1}"))


def _rows_of(ids: pl.Series, among: pl.Series) -> pl.Series:
    rows = among.to_frame("id").with_row_index("row")
    return ids.to_frame("id").join(rows, on="id", how="left", maintain_order="left")["row"]


def _reordered(column: Sourced, order: pl.Series) -> Sourced:
    place = column.place
    return column._replace(values=column.values.gather(order), place=lambda row: place(order[int(row)]))


def _require_unique(ids: Sourced, file: str) -> None:
    values = ids.values
    if blank := values.null_count():
        first = ids.place(values.is_null().arg_true()[0])
        raise InputError(f"{ids.name} has {plural(blank, 'blank id')}, the first at {first}. Give every row its id.")
    if values.n_unique() < len(values):
        repeated = values.filter(values.is_duplicated()).unique(maintain_order=True).to_list()
        first, second = map(ids.place, (values == repeated[0]).arg_true()[:2])
        raise InputError(
            f"{file} has {plural(len(repeated), 'repeated id')}: {listing(repeated)}. "
            f"{repeated[0]!r} is at {first} and at {second}. Keep one row for each id."
        )


def _unmatched(ids: Sourced, found: pl.Series, file: str, other: str) -> str:
    rows = found.is_null().arg_true()
    if rows.is_empty():
        return ""
    examples = listing(ids.values.gather(rows).to_list())
    return f"{other} lacks {plural(len(rows), 'id')} of {file}: {examples} (the first at {ids.place(rows[0])}). "
