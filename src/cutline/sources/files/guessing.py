"""Every reading of a table's columns that its first rows allow. The rules are those of docs/files.md."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import polars as pl

from cutline.errors import InputError, listing, option
from cutline.inputs.matching import MISSING_WORDS, spelling
from cutline.inputs.two_classes import implied_classes
from cutline.sources.files.labels import tidy
from cutline.sources.files.lists import as_lists, list_width
from cutline.sources.files.names import fold, pattern, standard, words
from cutline.sources.files.numbers import roughly
from cutline.sources.files.table import Table

Reading = Mapping[str, Sequence[str]]  # the values of each flag
MOST_READINGS = 8  # that are worth listing


class Profile:
    """What a column's name and first values show. The values are looked at only when the names leave a question."""

    def __init__(self, table: Table, at: int) -> None:
        self.name, self._table, self._at = table.columns[at], table, at
        self.role = standard(self.name)

    @cached_property
    def listed(self) -> bool:
        return list_width(row[self._at] for row in self._table.sample) > 0

    @cached_property
    def cells(self) -> list[str]:
        """A list of scores is judged by its last entry."""
        texts = [row[self._at] for row in self._table.sample]
        if self.listed:
            texts = as_lists(pl.Series(texts)).list.last().fill_null("").to_list()
        cells = (tidy(text).casefold() for text in texts)
        return ["" if cell in MISSING_WORDS else cell for cell in cells]

    @cached_property
    def classes(self) -> set[str]:
        return set(self.cells) - {""}

    @cached_property
    def numbers(self) -> dict[str, float]:
        """By cell. Empty unless most cells are numbers."""
        found = {cell: number for cell in self.classes if (number := roughly(cell)) is not None}
        return found if 2 * sum(cell in found for cell in self.cells) > sum(map(bool, self.cells)) else {}

    @cached_property
    def fractional(self) -> bool:
        """Apart from a cell or two, which may be in a row of totals."""
        fractions = sum(cell in self.numbers and bool(re.search("[.,%e]", cell)) for cell in self.cells)
        return fractions > min(len(self.cells) / 6, 2)

    @property
    def repeats(self) -> bool:
        return len(self.classes) < max(sum(map(bool, self.cells)), 3)

    @property
    def idle(self) -> bool:
        """An id, a fold, row numbers, or one value throughout."""
        numbers = [self.numbers.get(cell, math.nan) for cell in self.cells]
        serial = len(numbers) > 2 and all(after == before + 1 for before, after in pairwise(numbers))
        constant = len(self.classes) <= (len(self.cells) >= self._table.estimated_rows)
        return self.role == "id" or fold(self.name) in ("fold", "split") or constant or (serial and not self.fractional)

    def within(self, low: float, high: float) -> bool:
        return bool(self.numbers) and all(low <= number <= high for number in self.numbers.values())

    def shares_classes(self, label: "Profile") -> bool:
        shared = len(self.classes & label.classes)
        return not self.fractional and 3 * shared > (2 if self.numbers else 1) * len(self.classes)

    def high_class(self, predicted: "Profile") -> str | None:
        """The one of two classes that lies above a threshold on this score, if any threshold parts them."""
        scores: dict[str, list[float]] = {}
        for cell, label in zip(self.cells, predicted.cells):
            if label and cell in self.numbers:
                scores.setdefault(label, []).append(self.numbers[cell])
        if len(scores) != 2:
            return None
        low, high = sorted(scores, key=lambda label: (min(scores[label]), max(scores[label])))
        return high if max(scores[low]) <= min(scores[high]) else None

    def like_confidence(self, predicted: "Profile") -> bool:
        """The probability of the likeliest of k classes is never below 1/k."""
        least = 1 / max(len(predicted.classes), 2)
        in_range = self.fractional and (self.within(least, 1) or self.within(100 * least, 100))
        return in_range and self.high_class(predicted) is None


class Guesser:
    """For the predictions in `table` and the labels in `truth`, which may be the same. `used` have other roles."""

    def __init__(self, truth: Table, table: Table, used: Sequence[str], positive: str | None, lower: bool) -> None:
        self._truth, self._table, self._positive, self._lower = truth, table, positive, lower
        self._of_truth = [Profile(truth, at) for at in range(len(truth.columns))]
        columns = self._of_truth if table is truth else [Profile(table, at) for at in range(len(table.columns))]
        self._free = _without(columns, used)
        self._labels = _without(self._of_truth, used)

    def readings(self, label: str | None, typed: Reading, several: bool) -> list[Reading]:
        """`typed` are the predictions that were named. With `several`, each column of predictions is a model."""
        names = [name for each in typed.values() for name in each]
        free = _without(self._free, names)
        given = [one for one in self._of_truth if one.name == label]
        labels = given or self._label_columns(names if self._table is self._truth else [], typed)
        found: list[Reading] = []
        for column in labels:
            others = [one for one in free if one is not column]
            options = self._beside(column, others, typed) if typed else self._predictions(column, others, several)
            plausible = given or column.role or len(column.classes) <= 10 or len(labels) == 1  # beside one score
            for each in options:
                if len(found) <= MOST_READINGS and (plausible or "predicted" in each or _by_class(column, others)):
                    reading = {"label": [column.name], **each}
                    found += [*({**reading, **more} for more in self._weights(column, others, each)), reading]
        if not found:
            role, table = ("score", self._table) if labels and not typed else ("label", self._truth)
            elsewhere = f", or the file that has them with {option('truth')}" if role == "label" else ""
            raise InputError(
                f"No column of {table.name} looks like {role}s. It has {listing(table.columns, 12)}. "
                f"Name one with {option(role)}{elsewhere}."
            )
        return found

    def _label_columns(self, taken: Sequence[str], typed: Reading) -> list[Profile]:
        columns = [one for one in _without(self._labels, taken) if one.role in ("label", None)]
        named = [one for one in columns if one.role and not one.fractional]
        if len(named) != 1:
            found = named or [one for one in columns if one.repeats and not one.fractional and not one.idle]
            return sorted(found, key=lambda one: len(one.classes))
        # A column that follows from the score is a prediction, even if it is called `Label`.
        scores = [one for one in self._free if one.role == "score" or one.name in typed.get("score", ())]
        follows = any(one.high_class(named[0]) or one.like_confidence(named[0]) for one in scores)
        if not follows or self._table is not self._truth or any(one.role == "predicted" for one in self._free):
            return named
        return [*(one for one in columns if not one.role and one.classes == named[0].classes), *named]

    def _predictions(self, label: Profile, others: list[Profile], several: bool) -> list[Reading]:
        scores = [one for one in others if one.role == "score" or (one.role == "predicted" and one.fractional)]
        hard = [one for one in others if one.role == "predicted" and not one.fractional]
        if len(scores) == 1 and not several:
            return self._beside(label, others, {"score": [scores[0].name]}, guessed=True)
        unnamed = [one for one in others if one.role in (None, "label") and not one.idle and not _weighs(one.name)]
        twins = [one for one in unnamed if one.shares_classes(label)]
        measures = [one for one in unnamed if one.numbers and one not in twins and "id" not in words(one.name)]
        measures = [one for one in measures if one.fractional or len(one.classes) >= min(len(label.classes), 3)]
        if several:
            shares = [one for one in others if one in scores or (one in measures and one.within(0, 1))]
            models = shares if len(shares) > 1 else scores + measures
            groups = {"score": models, "predicted": hard + twins}
            enough = min(max(map(len, groups.values())), 2) or 1
            return [_named(flag, columns) for flag, columns in groups.items() if len(columns) >= enough]
        if not scores and len(hard) == 1:
            own = [one for one in measures if one.fractional and self._explains(one, hard[0])]
            return [_named("score", own)] if len(own) == 1 else [_named("predicted", hard)]
        if not scores and not hard:
            scores, hard = measures, twins
        by_class = _by_class(label, measures)
        return (by_class or [_named("score", [one]) for one in scores]) + [_named("predicted", [one]) for one in hard]

    def _beside(self, label: Profile, others: list[Profile], chosen: Reading, guessed: bool = False) -> list[Reading]:
        """One score, and the other readings that the predicted classes beside it call for."""
        score = next((one for one in self._free if [one.name] == list(chosen.get("score", ()))), None)
        if score is None or score.listed or "predicted" in chosen:
            return [chosen]
        hard = [one for one in others if one.role == "predicted" and not one.fractional]
        twins = hard or [
            one for one in (others if score.like_confidence(label) else ()) if one.classes == label.classes
        ]
        found: list[Reading] = []
        for one in twins:
            if score.like_confidence(one):
                found.append({"predicted": [one.name], **chosen})
                if score.role and one.role and len(one.classes) > 1:
                    return [*found, _named("predicted", [one])]
            elif guessed and hard and len(one.classes) > 1 and not self._explains(score, one):
                turned = score.high_class(one) and not self._lower
                found.append({**chosen, "direction": ["lower"]} if turned else _named("predicted", [one]))
        return [*found, chosen]

    def _explains(self, score: Profile, predicted: Profile) -> bool:
        """Whether a threshold on the score, in the direction asked for, gives the predicted classes."""
        if (high := score.high_class(predicted)) is None:
            return False
        implied = implied_classes(sorted(predicted.classes))
        positive = self._positive or (implied and implied.positive)
        return not positive or (spelling(positive) == spelling(high)) != self._lower

    def _weights(self, label: Profile, others: list[Profile], reading: Reading) -> Iterator[Reading]:
        """Columns that are named as counts or weights, or whole numbers beside each combination of the others."""
        names = [name for each in reading.values() for name in each]
        others = _without(others + ([] if self._table is self._truth else _without(self._labels, [label.name])), names)
        keys = [label, *(one for one in self._free if one.name in names)]
        whole_table = self._table is self._truth and len(keys) > 1 and len(label.cells) >= self._table.estimated_rows
        tabulated = whole_table and len(label.cells) > 2 and len(others) < 10
        if tabulated:
            keys += [one for one in others if not one.numbers and one.repeats]
            rows = list(zip(*(one.cells for one in keys)))
            sizes = [len(one.classes) for one in keys]
            tabulated = len(set(rows)) == len(rows) >= max(math.prod(sizes) / 4, 1.4 * max(sizes))
        for one in others:
            counting = tabulated and not (one.role or one.fractional or one.idle or one.classes <= label.classes)
            flag = _weighs(one.name) or ("counts" if counting else None)
            if flag and one.within(0, math.inf) and one.classes != {"1"}:
                yield {"weight" if one.fractional else flag: [one.name]}


def _weighs(name: str) -> str | None:
    rest = words(name) - {"of", "row", "rows", "sample", "samples", "case", "cases", "obs"}
    if rest in ({"n"}, {"num"}, {"count"}, {"counts"}, {"freq"}, {"frequency"}):
        return "counts"
    return "weight" if fold(name) == "w" or words(name) & {"weight", "weights", "wt"} else None


def _by_class(label: Profile, measures: list[Profile]) -> list[Reading]:
    """A score for each of three classes or more, in columns such as `p_cat`."""
    names = {one.name.casefold(): one.name for one in measures}
    last = max(label.classes, default="")
    starts = [names[name][: -len(last)] for name in names if len(label.classes) > 2 and name.endswith(last)]
    return [
        {"score": [start + "*"] if start else [names[name] for name in names if name in label.classes]}
        for start in starts
        if all(start.casefold() + each in names for each in label.classes)
    ]


def _named(flag: str, columns: Sequence[Profile]) -> Reading:
    return {flag: [one.name for one in columns]}


def _without(columns: Sequence[Profile], names: Sequence[str]) -> list[Profile]:
    taken, patterns = set(map(fold, names)), [pattern(name) for name in names if "*" in name]
    return [one for one in columns if fold(one.name) not in taken and not any(p.fullmatch(one.name) for p in patterns)]
