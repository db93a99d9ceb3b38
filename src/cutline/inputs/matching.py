"""The one way in which a label, a header or a typed name is matched with a class."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from enum import Enum
from itertools import count
from os.path import commonprefix

import numpy as np

from cutline.arrays import Array
from cutline.objects import lazy

MISSING_WORDS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", "?", ".")  # in any letter case
NUMBER = r"-?[0-9]+(\.[0-9]+)?"  # the classes of a file that are put in order by their value
MASKS = {255: 200, 999: 99, 9999: 999, 65535: 6553}  # usual marks of unlabelled rows, and the highest class beside one


def spelling(label: object) -> str:
    """What the ways of typing one label share: `Yes` is `yes`, and `+1` and `1.0` are `1`."""
    text = str(label).casefold()
    whole = re.fullmatch(r"\+?(-?[0-9]+)(?:\.0*|,0)?", text)
    return whole[1] if whole else text


class ClassIndex(dict[Hashable, int]):
    """Where a label stands in `order`, or -1.

    A label matches the class that it equals, or else the only one that prints as it does: the text '1' of a file
    matches the number 1. With `loosely`, which is for names that people type, the same `spelling` is enough.
    A member of an Enum also goes by its name.
    """

    def __init__(self, order: Iterable[Hashable], loosely: bool = False) -> None:
        super().__init__(zip(order, count()))
        self._as_text = spelling if loosely else str

    def __missing__(self, label: Hashable) -> int:
        return next((self._by_text[text] for text in self._texts(label) if text in self._by_text), -1)

    def _texts(self, label: Hashable) -> list[str]:
        text = self._as_text(label)
        return [*dict.fromkeys([text, self._as_text(label.name)])] if isinstance(label, Enum) else [text]

    @lazy
    def _by_text(self) -> dict[str, int]:
        found: dict[str, int] = {}
        for label, position in self.items():
            for text in self._texts(label):
                found[text] = -1 if text in found else position
        return found


def positions(labels: Iterable[Hashable], order: Iterable[Hashable]) -> Array:
    """Where each label stands in `order`, or -1."""
    index = ClassIndex(order)
    return np.array([index[label] for label in labels], np.int64)


def columns_for(classes: Sequence[Hashable], headers: Iterable[Hashable]) -> Array:
    """The column that is named after each class, or -1. Of `a` and `A`, a header names only the one that it equals."""
    headers = list(headers)
    index, exact = ClassIndex(headers, loosely=True), positions(classes, headers)
    loose = np.array([index[label] for label in classes], np.int64)
    claims = np.bincount(loose + 1)[loose + 1]
    return np.where((exact < 0) & (claims == 1), loose, exact)


def columns_about(names: Sequence[Hashable], headers: Sequence[Hashable]) -> Array:
    """The one column whose header has each name in it, as `Dog_prob` and `P(dog)` have the dog of `is_dog`; or -1."""
    if ((found := positions(stems(names), stems(headers))) >= 0).all():
        return found
    wanted, offered, holders = _own_words(names), _own_words(headers), defaultdict(set)
    found = positions(wanted, offered)
    for place in set(range(len(offered))) - set(found.tolist()):
        for word in offered[place].split():
            holders[word].add(place)
    for at in np.flatnonzero(found < 0):
        candidates = min((holders[word] for word in wanted[at].split()), key=len, default=set())
        holding = [place for place in candidates if wanted[at] in offered[place]]
        found[at] = holding[0] if len(holding) == 1 else -1
    return np.where(np.bincount(found + 1)[found + 1] == 1, found, -1)


def stems(names: Sequence[Hashable]) -> list[str]:
    """The names without the words that all begin with: 'cat' and 'cow' of 'p_cat' and 'p_cow', '1' of 'p1'."""
    texts = [*map(str, names)]
    shared = commonprefix(texts)  # noqa: RUF071 (these are not paths)
    numbers = [text.removeprefix(shared.rstrip("0123456789")) for text in texts]
    words = re.sub(r"[^\W_]+$", "", shared)
    return numbers if all(map(str.isdecimal, numbers)) else [text.removeprefix(words) for text in texts]


def _own_words(names: Sequence[Hashable]) -> list[str]:
    """The words of each name, between spaces, without those that all begin or end with."""
    spaced = (re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(name)).casefold() for name in names)
    words = [re.findall(r"[0-9]+|[^\W_0-9]+", text) for text in spaced]
    for _ in ("from the start", "from the end"):
        shared = min(len(commonprefix(words)), min(map(len, words)) - 1)  # noqa: RUF071 (these are not paths)
        words = [own[max(shared, 0) :][::-1] for own in words]
    return [f" {' '.join(own)} " for own in words]


def whole_number(label: Hashable) -> int | None:
    """Also of one that a file gave as text."""
    if type(label) is int:
        return label
    return int(text) if re.fullmatch(r"-?[0-9]{1,20}", text := spelling(label)) else None


def padding_among(classes: Sequence[Hashable]) -> Hashable:
    """The class that stands apart as padding does: -100 below classes from 0, or 255 far above. Else None."""
    if len(classes) < 2 or whole_number(classes[0]) is None:
        return None
    numbers = [*map(whole_number, classes)]
    if len(ranked := sorted(n for n in numbers if n is not None)) < len(numbers):
        return None
    low, high = ranked[0], ranked[-1]
    if ranked[1] >= 0 and ((low <= -9 and -low != high) or ranked[:4] == [-1, 0, 1, 2]):
        return classes[numbers.index(low)]
    return classes[numbers.index(high)] if len(ranked) > 2 and 0 <= ranked[-2] <= MASKS.get(high, -1) else None


def is_fraction(label: Hashable, as_text: bool = True) -> bool:
    """With `as_text`, also text that is written as one."""
    if isinstance(label, str):
        return as_text and re.fullmatch(r"-?\d*[.,]\d+([eE].+|%)?", label.strip()) is not None
    return not label.is_integer() if isinstance(label, float) else type(label).__name__ == "Decimal"


def like_scores(classes: Iterable[Hashable], as_text: bool) -> list[Hashable]:
    return [label for label in classes if is_fraction(label, as_text)]


def missing_words(classes: Iterable[Hashable]) -> list[str]:
    """R writes a missing label as NA, which may also be Namibia or North America."""
    return [label for label in classes if isinstance(label, str) and label.casefold() in MISSING_WORDS]
