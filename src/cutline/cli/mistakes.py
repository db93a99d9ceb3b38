"""`--errors`: the worst mistakes, each with its row of the file."""

import math
import warnings
from contextlib import suppress
from typing import Any

import polars as pl

import cutline
from cutline.cli.evaluating import require_memory, row_options
from cutline.cli.inputs import Inputs
from cutline.errors import InputError
from cutline.sources.files import Table, find_class, join_by_id
from cutline.sources.output import write_table

MOST, MOST_ENTRIES = 100_000, 100  # mistakes of each kind, and entries of a list


def write_mistakes(result: Any, inputs: Inputs, path: str) -> None:
    """`result` is a point, or of several classes."""
    mistakes = _of_predictions(inputs) if not hasattr(result, "errors") else result.errors(MOST)
    if len(mistakes) >= MOST:
        warnings.warn(f"{path} holds no more than the worst {MOST:,} mistakes of each kind.", stacklevel=1)
    positions, place = mistakes["position"], inputs.read(inputs.label).place
    columns = {"place": pl.Series([*map(place, positions)], dtype=pl.String)}
    if "mistake" in mistakes.columns:
        columns["mistake"] = mistakes["mistake"]
    elif "predicted" in mistakes.columns:
        columns["mistaken_for"] = mistakes["predicted"]
    own = _rows(inputs, positions)
    write_table(pl.DataFrame({name + "_" * (name in own): column for name, column in columns.items()} | own), path)


def require_mistakes(inputs: Inputs, kind: str, cut: object) -> None:
    """Refuse, before the rows are read, where no list can be made."""
    if kind == "multilabel" or inputs.extras.keys() & {"by", "fold"}:
        raise InputError("--errors takes one column of labels, and no --by or --fold. Leave those out for this list.")
    require_memory(inputs, "the rows, for --errors,")
    if kind == "binary" and cut is None:
        raise InputError("--errors needs a threshold. Add --at 0.5, or a saved cut.")


def _of_predictions(inputs: Inputs) -> pl.DataFrame:
    """In the order of the file, or the most confident first where the file says how confident."""
    true, predicted = (inputs.read(place).values for place in (inputs.label, *inputs.predictions[0].values()))
    ignored = None if inputs.data.ignore_index is None else find_class(inputs.data.ignore_index, inputs.classes)
    right = (true == predicted).cast(pl.Int8).set((true.cast(pl.String) == (ignored or "")).fill_null(False), -1)
    confidence = inputs.read(place) if (place := inputs.extras.get("confidence")) else pl.zeros(len(right), eager=True)
    options: dict[str, Any] = row_options(inputs) | {"ignore_index": -1}
    judged = cutline.evaluate(right, confidence, pos_label=1, **options)
    return judged.at(-math.inf).errors(MOST).select("position")


def _rows(inputs: Inputs, positions: pl.Series) -> dict[str, pl.Series]:
    """Every column of those rows, as the text that the files hold."""

    first, *others = inputs.tables
    if others and inputs.id:
        columns: dict[str, pl.Series] = {}
        for table in join_by_id(inputs.id, (first, _readable(first)), [(one, _readable(one)) for one in others]):
            own = {name: column for name, column in table.items() if not (columns and name == inputs.id)}
            columns |= {name + "_model" * (name in columns): one.values.gather(positions) for name, one in own.items()}
        return columns
    parts, start, ascending = [], 0, positions.sort()
    for batch in first.batches(_readable(first)):
        frame = pl.DataFrame({name: column.values for name, column in batch.items()})
        parts.append(frame[ascending.filter(ascending.is_between(start, start + len(frame), "left")) - start])
        start += len(frame)
    return pl.concat(parts)[ascending.search_sorted(positions)].to_dict()


def _readable(table: Table) -> dict[str, Any]:
    """The columns that have a name of their own and a value or a short list in each cell, unlike an image's."""
    names = [name for name in table.columns if table.columns.count(name) == 1]

    def can_read(roles: dict[str, Any]) -> bool:
        with suppress(InputError):
            return bool(next(table.batches(roles, 1)))
        return False

    lists = {name: table.entries(name) for name in names}
    roles = {entry: "score" for entries in lists.values() if len(entries) <= MOST_ENTRIES for entry in entries}
    roles = {name: "text" for name in names if not lists[name]} | roles
    return roles if can_read(roles) else {name: role for name, role in roles.items() if can_read({name: role})}
