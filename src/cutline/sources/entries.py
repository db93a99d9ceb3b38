"""A list of scores in each cell. Entry i is the score of class i, and is a column of its own, called `scores[i]`."""

import re
from collections.abc import Collection, Iterable, Sequence

from cutline.errors import ON_COMMAND_LINE, InputError, listing, option
from cutline.inputs.matching import spelling

_NUMBERS = {"0": 0, "1": 1, "false": 0, "true": 1}


def entry_names(column: str, width: int) -> list[str]:
    return [f"{column}[{at}]" for at in range(width)]


def split_name(name: str) -> tuple[str, int] | None:
    """The column and the place that `scores[2]` names."""
    match = re.fullmatch(r"(.+)\[([0-9]{1,9})\]", name)
    return (match[1], int(match[2])) if match else None


def are_probabilities(lists: Iterable[Sequence[float | None]]) -> bool:
    whole = ([*filter(None, row)] for row in lists if None not in row)
    return all(abs(sum(row) - 1) <= 0.02 and min(row) >= 0 for row in whole)


def positive_entry(
    column: str, lists: Sequence[Sequence[float | None]], labels: Collection[object], pos_label: object
) -> int:
    """The one entry that is the positive class's score, going by the first `lists` and their `labels`."""
    names = entry_names(column, len(lists[0]))
    if len(names) == 1:
        return 0
    numbers = {_NUMBERS.get(spelling(label)) for label in labels}
    positive = 1 if pos_label is None else _NUMBERS.get(spelling(pos_label)) if 0 in numbers else None
    if not are_probabilities(lists):
        found = "that are not probabilities, so that one alone need not rank the rows as the model does"
        fix = "Save the probabilities instead"
    elif len(names) == 2 and None not in numbers and positive is not None:
        return positive
    else:
        found = f"for the classes {listing(sorted(labels, key=str))}"
        fix = f"Name the positive class's entry, counted from 0, as in {option('y_score', names[1])}"
    whole = "cutline report without --pos-label" if ON_COMMAND_LINE.get() else "evaluate_multiclass"
    raise InputError(f"column {column!r} holds {len(names)} scores a row {found}. {fix}, or use {whole}.")
