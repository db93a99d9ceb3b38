"""The columns that name each row's fold and repeat in a cross-validation."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError, listing, option, plural
from cutline.inputs.design import Design
from cutline.inputs.grouping import GroupColumns, Grouping

_REPEAT_IN_NAME = re.compile(r"rep(?:eat)?[ _-]?(\d+)", re.IGNORECASE)  # as in caret's Fold01.Rep2


class Split(NamedTuple):
    """How the rows were split. `codes` holds each row's position among the labels of `grouping`."""

    grouping: Grouping
    codes: Array
    repeat_of_fold: Array
    folds: int  # in each repeat
    repeats: int

    @property
    def said(self) -> str:
        """`5 folds, repeated 3 times`."""
        return plural(self.folds, "fold") + f", repeated {self.repeats:,} times" * (self.repeats > 1)

    def of_repeat(self, repeat: int) -> tuple[Array, "Split"]:
        """Its rows, and how they were split."""
        folds = np.flatnonzero(self.repeat_of_fold == repeat)
        places = np.flatnonzero(self.repeat_of_fold[self.codes] == repeat)
        grouping = self.grouping._replace(labels=[self.grouping.labels[fold] for fold in folds])
        return places, Split(grouping, folds.searchsorted(self.codes[places]), 0 * folds, self.folds, 1)


class FoldColumns(GroupColumns):
    def __init__(self, folds: object, repeats: object) -> None:
        if folds is None:
            raise InputError(f"name each row's fold with {option('folds')}.")
        if isinstance(folds, list | Iterator) and (folds := list(folds)) and isinstance(folds[0], tuple):
            folds = _of_splits([test for _, test in folds])
        super().__init__({"folds": folds} if repeats is None else {"repeat": repeats, "fold": folds})

    def folds(self, design: Design) -> Split:
        """The design gains any remarks."""
        grouping, codes = self.split(design, nouns="folds")
        named = [label[0] if self.by else _REPEAT_IN_NAME.findall(str(label))[:1] for label in grouping.labels]
        sizes = Counter(keys := [*map(str, named)])
        if min(sizes.values()) < 2 or len(set(sizes.values())) > 1:
            found = listing(sorted(set(sizes.values())))
            where = f"each repeat needs the same number of folds, from 2, but they have {found}"
            raise InputError(f"{where}." if len(sizes) > 1 else f"{self.columns[-1].name} names only one fold.")
        repeat_of_fold = np.array([*map([*sizes].index, keys)])
        split = Split(grouping._replace(in_order=False), codes, repeat_of_fold, len(keys) // len(sizes), len(sizes))
        if design.cluster is not None:
            in_repeat = design.cluster * split.repeats + repeat_of_fold[codes]
            folds_of = np.bincount(np.unique(in_repeat * len(keys) + codes) // len(keys))
            if spread := len(np.unique(np.flatnonzero(folds_of > 1) // split.repeats)):
                design.remarks += (
                    f"The folds split {plural(spread, 'cluster')}, so models were tested on clusters that they were "
                    "trained on, and will do worse on new ones. Split by cluster.",
                )
        return split


def _of_splits(tests: list[Array]) -> Array:
    """Each row's fold, from the test rows of a splitter."""
    rows = np.concatenate(tests)
    if not np.array_equal(np.sort(rows), np.arange(len(rows))):
        raise InputError("these splits do not test each row once. Stack the test rows, and name the fold of each.")
    return np.repeat(np.arange(len(tests)), [*map(len, tests)])[np.argsort(rows)]
