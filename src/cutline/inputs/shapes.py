"""What to write instead, for an input of the wrong shape."""

from typing import Any

import numpy as np

from cutline.arrays import Array, to_host

LABELS = ("y_true", "y_pred")


def advice_on_one_column(values: Array, name: str) -> str:
    """For an array that should have held one value a row."""
    shape = values.shape
    if name in LABELS and shape[0] > 1:
        axes = "" if len(shape) == 2 else ", or axis=-1 if they come last"
        return (
            f"For a column for each class, pass {name}.argmax(axis=1){axes}; for several labels a row, use "
            f"evaluate_multilabel; for batches, sequences or images, pass {name}.reshape(-1), and the other columns "
            f"likewise, with {cluster_by_image(name)}."
        )
    if len(shape) == 2 and (called := score_name(name)) and (shape[0] > 1 or shape[1] == 2):
        return advice_on_columns(values, called)
    return f"If each entry is a row, pass {name if name.isidentifier() else 'its values'}.reshape(-1)."


def score_name(name: str) -> str | None:
    """What an expression calls this argument, if it holds a model's scores."""
    return "scores" if name.startswith("model ") else name if "score" in name else None


def cluster_by_image(name: str) -> str:
    return f"cluster=np.indices({name}.shape)[0].reshape(-1)"


def advice_on_columns(table: Array, name: str, before: str = ":") -> str:
    """How to get one score a row from a model's columns. One logit alone does not rank the rows as the model does.

    `before` is what stands before the class in a subscript.
    """
    some = to_host(table[: min(table.shape[0], 1000), :])
    with np.errstate(all="ignore"):
        some = some.astype(np.float64) if some.dtype.kind in "fiub" else np.zeros(some.shape)
        shares = (some >= 0).all(where=~np.isnan(some)) and np.nanmax(abs(some.sum(axis=1) - 1), initial=0) <= 0.02
    first, second = f"{name}[{before}, 0]", f"{name}[{before}, 1]"
    if table.shape[1] > 2:
        return (
            f"Pass the positive class's column if they are probabilities, as in {second}, or use evaluate_multilabel "
            f"or evaluate_multiclass{'' if shares else ', with logits=True if they are logits'}."
            + ("" if shares or before != ":" else f" If each entry is a row, pass {name}.reshape(-1).")
        )
    if shares:
        return (
            f"Pass the positive class's probability: {second} if it is the second of the model's classes, "
            f"and {first} if it is the first."
        )
    return (
        f"Its rows are not probabilities that sum to 1. If they are logits, pass the positive class's less the "
        f"other's: {second} - {first} if it is the second class. For two labels, use evaluate_multilabel."
    )


def advice_on_lists(cells: Array, name: str) -> str | None:
    """For a column of scores with a list in each cell. None for anything else."""
    lists = all(isinstance(cell, list | tuple | np.ndarray) and np.ndim(cell[:1]) == 1 for cell in cells)
    if not (lists and name.endswith(("score", "scores")) and len({*map(len, cells)}) == 1 and len(cells[0]) > 1):
        return None
    return advice_on_columns(np.array(cells.tolist()), f"np.stack({name})")


def advice_on_outputs(given: Any, name: str) -> str | None:
    """For a list of tables, as the `predict_proba` of several outputs gives. None for anything else."""
    if not (isinstance(given, list | tuple) and given and all(getattr(part, "ndim", 0) == 2 for part in given)):
        return None
    widths = {part.shape[1] for part in given}
    alone = f"evaluate each output alone, as in evaluate_multiclass(np.asarray(y_true)[:, 0], {name}[0])"
    together = f"pass np.column_stack([p[:, 1] for p in {name}]) to evaluate_multilabel, where the second is positive"
    return (
        f"{name} is a list of {len(given)} tables. If it has one for each output, as predict_proba gives, "
        f"{together if widths == {2} else alone}. If they are batches, pass np.concatenate({name})."
    )


def advice_on_lengths(name: str) -> str:
    return (
        f"the rows of {name} have different lengths. If they are batches or sequences, pass np.concatenate({name}), "
        "and for sequences also cluster=np.repeat(range(len(y_true)), [*map(len, y_true)])."
    )
