"""Columns of labels and of other text. Labels are tidied on their distinct spellings, never row by row."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

import polars as pl

from cutline.errors import InputError
from cutline.sources.files.limits import MOST_LABELS
from cutline.sources.files.names import PADDING, natural_order, trim

# 1, +1, 1.0, 1,0 and 1.0e+00, but not the codes 007 and 1e3, nor 1,000.
_NUMBER = re.compile(r"[+-]?(?:0|[1-9][0-9]{0,19})(?:(?:\.|,(?!000$))[0-9]{1,30}(?:[eE][+-][0-9]{1,2})?|\.)?")


def tidy(spelling: str) -> str:
    """One way to write a label: trimmed, and a whole number without its decimals."""
    text = trim(spelling)
    if _NUMBER.fullmatch(plain := text.replace("−", "-")):
        value = Decimal(plain.replace(",", "."))
        if value == int(value):
            return str(int(value))
    return text


def find_class(typed: object, classes: Sequence[str]) -> str:
    """The class that the user means by `typed`, under the rules that the file was read by; else `typed`, tidied."""
    text = tidy(str(typed))
    if text in classes or len(classes) > 2:
        return text
    return next((name for name in classes if name.casefold() == text.casefold()), text)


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


class Labels:
    """The classes of all the label columns that are read together."""

    def __init__(self) -> None:
        self._tidied: dict[str, str] = {}  # by spelling, the commonest first
        self._promised: dict[str, str] = {}  # the classes that earlier batches were given
        self._latest: dict[str, pl.Enum] = {}  # by column

    def encode(self, raw: pl.Series, name: str) -> pl.Series:
        """A piece as an Enum of its own spellings, which takes a byte a row where text takes sixteen."""
        if name in self._latest and raw.dtype == pl.String:  # the spellings of the last piece usually serve again
            encoded = raw.cast(self._latest[name], strict=False)
            if encoded.null_count() == raw.null_count():
                return encoded
        distinct = raw.unique().drop_nulls()
        spellings = as_text(distinct).drop_nulls()
        if len(spellings) > MOST_LABELS or len(self._tidied.keys() | set(spellings)) > MOST_LABELS:
            raise InputError(
                f"{name} has over {MOST_LABELS:,} different values, which is the limit for labels. "
                "It may hold ids or scores: name the column of classes instead."
            )
        dtype = self._latest[name] = pl.Enum(spellings.unique())
        if raw.dtype.is_integer():
            encoded = raw.replace_strict(distinct, spellings, default=None, return_dtype=dtype)
        else:
            encoded = as_text(raw).cast(dtype)
        if not self._tidied.keys() >= set(spellings):
            for spelling, _ in sorted(encoded.drop_nulls().rename("").value_counts().rows(), key=_commonest):
                self._tidied.setdefault(spelling, tidy(spelling))
        return encoded

    def decode(self, columns: Iterable[Sequence[pl.Series]]) -> list[pl.Series]:
        """Whole columns from their encoded pieces, as one Enum of the classes seen so far."""
        classes = self._classes()
        dtype = pl.Enum(sorted(set(classes.values()), key=natural_order))

        def recode(part: pl.Series) -> pl.Series:
            assert isinstance(part.dtype, pl.Enum)
            lookup = pl.Series([classes.get(spelling) for spelling in part.dtype.categories], dtype=dtype)
            return lookup.gather(part.to_physical()) if len(lookup) else lookup.clear(len(part))

        return [pl.concat([recode(part) for part in parts]) for parts in columns]

    def _classes(self) -> dict[str, str]:
        classes = {spelling: text for spelling, text in self._tidied.items() if text}
        by_case = {text.casefold(): text for text in reversed(classes.values())}
        if len(by_case) <= 2:
            classes = {spelling: by_case[text.casefold()] for spelling, text in classes.items()}
            # Programs write True, TRUE or true for what a typed file holds as one value.
            classes |= {spelling: text.lower() for spelling, text in classes.items() if _is_boolean(text)}
        for spelling, promised in self._promised.items():
            if classes[spelling] != promised:
                raise InputError(
                    f"The label {spelling!r} was read as {promised!r} while there were two classes, "
                    "but a third came later. Write each class in one letter case."
                )
        self._promised = classes
        return classes


def _is_boolean(text: str) -> bool:
    return text.lower() in ("true", "false")


def _commonest(counted: tuple[str, int]) -> tuple[int, str]:
    return -counted[1], counted[0]
