"""The table of precision, recall and F1 for each class."""

from numbers import Integral
from typing import Any

from cutline.errors import InputError
from cutline.inputs.columns import read_column
from cutline.inputs.labels import plain
from cutline.metrics.conventions import warn
from cutline.metrics.decisions import Classes, by_class, read_decisions
from cutline.metrics.rates import Tables, check_zero_division, class_tables, mean, pooled_table, row_tables
from cutline.stats.counts import TwoByTwo

HEADERS = ("precision", "recall", "f1-score", "support")
Line = tuple[Any, list[Any]]  # a name, and a number under each header; accuracy has only the last two


def classification_report(
    y_true: Any,
    y_pred: Any,
    *,
    labels: Any = None,
    target_names: Any = None,
    sample_weight: Any = None,
    digits: int = 2,
    output_dict: bool = False,
    zero_division: Any = "warn",
) -> Any:
    """Precision, recall, F1 and true rows for each class, and their averages: as text, or with `output_dict` a dict.

    >>> classification_report([0, 1, 1], [0, 1, 0], output_dict=True)["1"]["recall"]
    0.5
    """
    check_zero_division(zero_division)
    if not (isinstance(digits, Integral) and digits >= 0):
        raise InputError(f"digits is {digits!r}, but must be a whole number from 0.")
    decisions = read_decisions(y_true, y_pred, sample_weight)
    present, listed, counts = by_class(decisions, labels)

    def read(tables: Tables) -> list[Any]:
        return [tables.values(metric, zero_division) for metric in (TwoByTwo.precision, TwoByTwo.recall, TwoByTwo.f1)]

    columns, pooled = read(class_tables(listed, counts)), pooled_table(counts)
    total, micro, one_class_a_row = pooled.counts.positives, read(pooled), isinstance(decisions, Classes)
    summary = [
        ("accuracy", micro[2:]) if one_class_a_row and set(present) <= set(listed) else ("micro avg", micro),
        ("macro avg", [mean(column) for column in columns]),
        ("weighted avg", [mean(column, counts.positives) for column in columns]),
    ]
    if not one_class_a_row:
        rows = row_tables(decisions, labels)
        summary.append(("samples avg", [mean(column, rows.weights) for column in read(rows)]))
    if target_names is not None:
        names = _checked_names(target_names, len(listed), labels is not None)
    else:
        names = _class_names(listed, y_true, y_pred) if labels is None and one_class_a_row else [*map(str, listed)]
    numbers = zip(*(column.tolist() for column in (*columns, counts.positives)))
    blocks = [(name, list(row)) for name, row in zip(names, numbers)], [(name, [*row, total]) for name, row in summary]
    return _as_dict(*blocks) if output_dict else _as_text(*blocks, int(digits))


def _class_names(classes: list[Any], *given: Any) -> list[str]:
    """The gate reads the floats 0.0 and 1.0 as whole numbers; they are shown as they were given."""
    if isinstance(classes[0], int) and any("float" in read_column(one, "y").type_name for one in given):
        return [str(float(label)) for label in classes]
    return [*map(str, classes)]


def _checked_names(target_names: Any, classes: int, listed: bool) -> list[Any]:
    names = [plain(name) for name in target_names]
    if len(names) != classes:
        problem = f"target_names has {len(names)} names for {classes} classes"
        if not listed:
            raise InputError(f"{problem}. List in labels the class that each name is for.")
        warn(f"{problem}; what is left over is not shown.")
    return names


def _as_dict(classes: list[Line], summary: list[Line]) -> dict[Any, Any]:
    return {
        name: dict(zip(HEADERS, map(float, numbers))) if len(numbers) == len(HEADERS) else numbers[0]
        for name, numbers in classes + summary
    }


def _as_text(classes: list[Line], summary: list[Line], digits: int) -> str:
    width = max(digits, *(len(str(name)) for name, _ in classes + summary))

    def line(name: Any, cells: Any) -> str:
        blanks = [""] * (len(HEADERS) - len(cells))
        return f"{name!s:>{width}} " + "".join([f" {cell:>9}" for cell in (*blanks, *cells)]) + "\n"

    def block(lines: list[Line]) -> str:
        return "".join([line(name, [*(f"{n:.{digits}f}" for n in row[:-1]), row[-1]]) for name, row in lines])

    return "\n".join([line("", HEADERS), block(classes), block(summary)])
