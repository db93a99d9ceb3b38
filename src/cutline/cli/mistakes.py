"""`--errors`: the worst mistakes, each with its row of the file."""

from typing import Any

import polars as pl

from cutline.cli.inputs import Inputs
from cutline.errors import InputError
from cutline.sources.files import Table, join_by_id
from cutline.sources.output import write_table

MOST = 1_000  # of each kind


def write_mistakes(result: Any, inputs: Inputs, path: str) -> None:
    """`result` is a point, or of several classes."""
    mistakes = _of_predictions(inputs) if not hasattr(result, "errors") else result.errors(MOST)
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
    if kind == "binary" and cut is None:
        raise InputError("--errors needs a threshold. Add --at 0.5, or a saved cut.")


def _of_predictions(inputs: Inputs) -> pl.DataFrame:
    """In the order of the file, or the most confident first where the file says how confident."""
    true, predicted = (inputs.read(place).values for place in (inputs.label, *inputs.predictions[0].values()))
    wrong = (true != predicted) & true.cast(pl.String).ne_missing(inputs.data.ignore_index)
    for flag in inputs.extras.keys() & {"weight", "counts"}:
        wrong &= inputs.read(inputs.extras[flag]).values > 0
    positions = wrong.arg_true()
    if place := inputs.extras.get("confidence"):
        confidence = inputs.read(place).values.gather(positions)
        positions = positions.gather(confidence.arg_sort(descending=True, nulls_last=True))
    return pl.DataFrame({"position": positions.head(MOST)})


def _rows(inputs: Inputs, positions: pl.Series) -> dict[str, pl.Series]:
    """Every column of those rows, as the text that the files hold."""

    def wanted(table: Table) -> dict[str, Any]:
        return {name: "text" for name in table.columns if table.columns.count(name) == 1 and not table.entries(name)}

    first, *others = inputs.tables
    if others and inputs.id:
        tables = join_by_id(inputs.id, (first, wanted(first)), [(table, wanted(table)) for table in others])
        columns = {name: column for table in tables[::-1] for name, column in table.items()}
        return {name: column.values.gather(positions) for name, column in columns.items()}
    parts, start, ascending = [], 0, positions.sort()
    for batch in first.batches(wanted(first)):
        frame = pl.DataFrame({name: column.values for name, column in batch.items()})
        parts.append(frame[ascending.filter(ascending.is_between(start, start + len(frame), "left")) - start])
        start += len(frame)
    return pl.concat(parts)[ascending.search_sorted(positions)].to_dict()
