"""Columns of labels and of other text. Labels are tidied on their distinct spellings, never row by row."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache

import polars as pl

from cutline.errors import InputError
from cutline.inputs.coder import ClassCoder
from cutline.inputs.matching import MISSING_WORDS, ClassIndex
from cutline.inputs.two_classes import same_class
from cutline.sources.files.limits import MOST_LABELS
from cutline.sources.files.names import PADDING, natural_order, trim

# 1, +1, 1.0, 1,0, 1.0e+00 and 0E-18, but not the codes 007 and 1e3, nor 1,000.
_NUMBER = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,19})(?:(?:\.|,(?!000$))[0-9]{1,30}|\.)?(?:[eE][+-][0-9]{1,2})?")
_PLAIN = str.maketrans("０１２３４５６７８９−", "0123456789-")


def tidy(spelling: str) -> str:
    """One way to write a label: trimmed, and a whole number without its decimals."""
    text = trim(spelling)
    if _NUMBER.fullmatch(plain := text.translate(_PLAIN)):
        value = Decimal(plain.replace(",", "."))
        if value == int(value):
            return str(int(value))
    return text


def find_class(typed: object, classes: Sequence[str]) -> str:
    """The class that the user means by `typed`, under the rules that the file was read by; else `typed`, tidied."""
    text = tidy(str(typed))
    found = ClassIndex(classes, loosely=len(classes) <= 2)[text]
    if found < 0 and len(classes) <= 2:  # a cut that was saved for True, on a file of 0 and 1
        return next((label for label in classes if same_class(label, text)), text)
    return classes[found] if found >= 0 else text


def as_text(raw: pl.Series) -> pl.Series:
    """Typed values as a CSV file would hold them."""
    if raw.dtype.is_float():
        return raw.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return raw.cast(pl.String)


def read_text(raw: pl.Series) -> pl.Series:
    text = as_text(raw).str.strip_chars(PADDING)
    if text.str.len_bytes().sum() != text.str.len_chars().sum():
        text = text.str.normalize("NFC")
    return text.set(blank, None) if (blank := text == "").any() else text


class LabelReader:
    """Reads the label columns of one call. It codes their spellings, and then says which class each spells."""

    def __init__(self) -> None:
        self._spellings = ClassCoder()
        self._known = pl.Enum([])  # the same, for Polars to look up
        self._tidy = cache(tidy)
        self._promised: dict[str, str | None] = {}  # the classes that earlier batches were given

    def encode(self, raw: pl.Series, name: str) -> pl.Series:
        """A piece as the codes of its spellings, which take a byte a row where text takes sixteen."""
        if raw.dtype == pl.String and self._spellings.codes:  # those of earlier pieces usually serve again
            encoded = raw.cast(self._known, strict=False)
            if encoded.null_count() == raw.null_count():
                return encoded.to_physical()
        raw = raw if raw.dtype.is_integer() else as_text(raw)
        distinct = raw.unique().drop_nulls()
        spellings = as_text(distinct)
        fresh = self._spellings.unseen(spellings.head(MOST_LABELS + 1))
        if len(self._spellings.codes) + len(fresh) > MOST_LABELS:
            raise InputError(
                f"{name} has over {MOST_LABELS:,} different values, which is the limit for labels. "
                "It may hold ids or scores: name the column of classes instead."
            )
        if raw.dtype.is_integer():
            spelled = raw.replace_strict(distinct, spellings, default=None, return_dtype=pl.Enum(spellings))
        else:
            spelled = raw.cast(pl.Enum(spellings))
        if fresh:
            self._spellings.add(_commonest_first(spelled))
            self._known = pl.Enum(map(str, self._spellings.codes))
        return _look_up(spellings.cast(self._known).to_physical(), spelled.to_physical())

    def decode(self, columns: Iterable[Sequence[pl.Series]]) -> list[pl.Series]:
        """Whole columns from their encoded pieces, as one Enum of the classes seen so far."""
        classes = self._classes()
        dtype = pl.Enum(sorted({label for label in classes if label is not None}, key=natural_order))
        lookup = pl.Series(classes, dtype=dtype)
        return [pl.concat([_look_up(lookup, part) for part in parts]) for parts in columns]

    def _classes(self) -> list[str | None]:
        """The class of each spelling so far, or None where it is missing."""
        classes = {spelling: text for spelling in self._known.categories if (text := self._tidy(spelling))}
        present = {spelling: text for spelling, text in classes.items() if text.casefold() not in MISSING_WORDS}
        if present and all(_NUMBER.fullmatch(text) or _is_boolean(text) for text in present.values()):
            classes = present  # among numbers, R's NA is no country
        by_case = {text.casefold(): text for text in reversed(classes.values())}
        if len(by_case) <= 2:
            classes = {spelling: by_case[text.casefold()] for spelling, text in classes.items()}
            # Programs write True, TRUE or true for what a typed file holds as one value.
            classes |= {spelling: text.lower() for spelling, text in classes.items() if _is_boolean(text)}
        for spelling, promised in self._promised.items():
            if promised is None and spelling in classes:
                raise InputError(
                    f"The label {spelling!r} was read as missing among numbers, but words came later. "
                    "Leave it blank if it is missing, or else rename it."
                )
            if classes.get(spelling, promised) != promised:
                raise InputError(
                    f"The label {spelling!r} was read as {promised!r} while there were two classes, "
                    "but a third came later. Write each class in one letter case."
                )
        self._promised = {spelling: classes.get(spelling) for spelling in self._known.categories}
        return list(self._promised.values())


def _look_up(lookup: pl.Series, codes: pl.Series) -> pl.Series:
    return lookup.gather(codes) if len(lookup) else lookup.clear(len(codes))


def _is_boolean(text: str) -> bool:
    return text.lower() in ("true", "false")


def _commonest_first(spelled: pl.Series) -> list[str]:
    """Of spellings that differ only in letter case, the first names the class."""
    rows = dict(spelled.drop_nulls().rename("").value_counts().rows())
    return sorted(rows, key=lambda spelling: (-rows[spelling], spelling))
