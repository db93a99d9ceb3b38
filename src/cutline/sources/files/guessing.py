"""Which column holds the labels, or the scores, when the user does not say."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cutline.inputs.matching import MISSING_WORDS
from cutline.sources.files.labels import tidy
from cutline.sources.files.names import Hint, hint
from cutline.sources.files.numbers import looks_numeric


class Profile(NamedTuple):
    """What a column's name and first values show."""

    name: str
    hint: Hint | None
    classes: int
    repeats: bool
    numeric: bool
    fractional: bool
    probability: bool
    serial: bool  # row numbers, or codes with leading zeros


def profile(name: str, cells: Sequence[str], whole: bool) -> Profile:
    """`whole` says that the cells are the entire column. Otherwise more classes may come below them."""
    values = [value for value in map(tidy, cells) if value.casefold() not in MISSING_WORDS]
    numbers = [
        value for value in values if looks_numeric(value) or value.casefold().lstrip("+-") in ("inf", "infinity")
    ]
    numeric = 2 * len(numbers) > len(values)
    fractions = [value for value in numbers if re.search(r"[.,%eE]", value)]
    counts_up = len(values) > 2 and values[0].isdecimal() and len(values[0]) < 20
    counts_up = counts_up and values == [str(int(values[0]) + step) for step in range(len(values))]
    classes = len({value.casefold() for value in values})
    return Profile(
        name,
        hint(name),
        classes,
        repeats=(classes < len(values) or classes <= 2) and (classes > 1 or not whole),
        numeric=numeric,
        fractional=numeric and bool(fractions),
        probability=bool(fractions) and all(re.match(r"0?[.,]|[01]$|.*%|.*[eE]-", value) for value in numbers),
        serial=counts_up or (classes == len(values) and any(re.fullmatch(r"0\d+", value) for value in values)),
    )


def candidates(role: Literal["label", "score"], columns: Sequence[Profile]) -> list[str]:
    """The columns that could play the role: those of the first tier that has any."""
    usable = [column for column in columns if column.hint not in ("id", "weight")]
    tiers = _label_tiers(usable) if role == "label" else _score_tiers(usable)
    return next(([column.name for column in tier] for tier in tiers if tier), [])


def _label_tiers(columns: Sequence[Profile]) -> list[list[Profile]]:
    discrete = [column for column in columns if not column.fractional]
    unnamed = [column for column in discrete if column.hint is None and column.classes and not column.serial]
    return [
        [column for column in discrete if column.hint == "label"],
        [column for column in unnamed if column.repeats],
        unnamed,
    ]


def _score_tiers(columns: Sequence[Profile]) -> list[list[Profile]]:
    numeric = [column for column in columns if column.numeric and not (column.serial and column.hint is None)]
    graded = [column for column in numeric if column.fractional or column.classes > 2]
    named = [
        column
        for column in columns
        if (column.hint == "score" and (column.numeric or not column.classes))
        or (column.hint == "predicted" and column.fractional)
    ]
    # A second model's column may have any name, so probabilities rival the columns that are named as scores.
    rivals = [column for column in columns if column in named or (column.numeric and column.probability)]
    measures = [column for column in graded if column.hint != "label" or column.fractional]
    if not any(column.probability for column in measures):  # then an age is no likelier than a hard prediction
        measures = [column for column in numeric if column in measures or column.hint == "predicted"]
    return [
        rivals if named else [],
        measures,
        [column for column in numeric if column.hint != "label"],
        numeric,
    ]
