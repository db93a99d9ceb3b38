"""Columns of numbers, from the ways in which people write them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence

import polars as pl

from cutline.errors import InputError, listing, option
from cutline.inputs.matching import MISSING_WORDS
from cutline.sources.files.names import PADDING
from cutline.sources.files.source import DECIMALS

AMBIGUOUS = r"^[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}$"  # 1,234 is a thousand and more, or one and a bit

_PLAIN = dict(zip("０１２３４５６７８９．，％＋－−–\xa0\u202f\u2009’", "0123456789.,%+---   '"))
_CURRENCY = "[$€£¥₩₹]"
_NUMERIC = re.compile(rf"[(+\-−]?{_CURRENCY}? ?[.,]?\d(?:[\d.,'’\s]*\d)?\.?(?:[eE][+-]?\d+)?\s?(?:[%)-]|{_CURRENCY})?")


def _grammar(mark: str) -> str:
    """A number with this decimal mark, and perhaps its thousands set apart."""
    apart = "[, ']" if mark == "." else "[. ']"
    whole = rf"[1-9][0-9]{{0,2}}(?:{apart}[0-9]{{3}})+|[1-9][0-9]?(?:{apart}[0-9]{{2}})+{apart}[0-9]{{3}}|[0-9]+"
    return rf"^[+-]?(?:(?:{whole})(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][+-]?[0-9]+)?%?$"


def looks_numeric(cell: str) -> bool:
    return _NUMERIC.fullmatch(cell) is not None


def roughly(cell: str) -> float | None:
    """The number in a cell, well enough to tell what its column holds."""
    text = cell.lstrip("<>≤≥= ").replace("−", "-")
    try:
        return float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return math.inf if looks_numeric(text) else None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that some cells prove, if none proves the other."""
    point, comma = (re.compile(_grammar(mark)).match for mark in DECIMALS)
    proved = {"." if point(cell) else "," for cell in map(str.strip, cells) if bool(point(cell)) != bool(comma(cell))}
    return proved.pop() if len(proved) == 1 else None


def may_have_thousands(cells: Sequence[str]) -> bool:
    """Whether a column has both the likes of 960 and of 2.290, as it would with points between its thousands."""
    return all(any(map(re.compile(form).match, cells)) for form in (AMBIGUOUS, r"[+-]?[1-9][0-9]{2}$"))


def may_be_rounded(values: pl.Series) -> bool:
    """From 2**53 on, a float cannot hold every whole number."""
    return any(isinstance(end, float) and abs(end) >= 2**53 for end in (values.min(), values.max()))


class Numbers:
    """Reads one column of one file, piece by piece, and remembers its decimal mark."""

    def __init__(self, name: str, given: str | None, likely: str | None) -> None:
        self.name = name
        self.mark = given
        self._likely = likely  # serves until the column itself proves a mark

    def read(self, raw: pl.Series, place: Callable[[int], str]) -> pl.Series:
        if raw.dtype.is_integer() or raw.dtype == pl.Boolean:
            return raw
        values = _without_nan(raw) if raw.dtype.is_float() else self._parse(raw, place)
        if self.mark is None and (values != values.cast(pl.Float64).floor()).any():
            self.mark = self._likely  # decimals have been read with it, so later pieces must agree
        return values

    def _parse(self, raw: pl.Series, place: Callable[[int], str]) -> pl.Series:
        text = raw.cast(pl.String)
        values = text.cast(pl.Float64, strict=False)
        plain = raw.dtype.is_decimal() or (self.mark or self._likely) == "."
        if not plain or not text.filter(values.is_null()).str.to_lowercase().is_in(MISSING_WORDS).all():
            text = self._rewrite(text, place)
            values = text.cast(pl.Float64, strict=False)
        values = _without_nan(values)
        if may_be_rounded(values):
            digits = text.str.replace(r"\.0*$", "")
            for dtype in (pl.Int64, pl.UInt64):
                if (whole := digits.cast(dtype, strict=False)).null_count() == values.null_count():
                    return whole
        return values

    def _rewrite(self, raw: pl.Series, place: Callable[[int], str]) -> pl.Series:
        """The same numbers as a program would write them. Working on the text keeps the rounding exact."""
        text = raw.str.strip_chars(PADDING)
        if len(decorated := text.str.contains(r"[^0-9.,eE%+-]|-$|[eE].*%").arg_true()):
            text = text.scatter(decorated, _undecorated(text.gather(decorated)))
        text = text.set(text == "", None)
        if self.mark is None:
            point, comma = _fits(text, "."), _fits(text, ",")
            only = {".": (point & ~comma).sum(), ",": (comma & ~point).sum()}
            self.mark = max(only, key=only.__getitem__) if any(only.values()) else None
        mark = self.mark or self._likely or "."
        if len(bad := (~_fits(text, mark)).arg_true()):
            fix = "Correct it. Leave it blank only if nothing is known of it: a score beyond a limit is written as <5."
            if any(_fits(text, other)[bad[0]] for other in DECIMALS):
                fix = f"The column is read with decimal {DECIMALS[mark]}. Correct it, or pass {option('decimal')}."
            others = f" ({len(bad) - 1:,} more below it)" if len(bad) > 1 else ""
            found = listing([raw[bad[0]]])
            raise InputError(f"{self.name} holds {found} at {place(bad[0])}, which is not a number{others}. {fix}")
        if self.mark is None:
            self._refuse_ambiguous(text, raw, place)
        apart, percent = "," if mark == "." else ".", text.str.ends_with("%")
        if text.str.contains(f"[{apart} '%]").any():
            text = text.str.replace_many([apart, " ", "'", "%"], ["", "", "", "e-2"])
        text = text.str.replace(",", ".", literal=True) if mark == "," else text
        if percent.any() and not percent.all():
            self._refuse_two_scales(text.cast(pl.Float64), percent, raw, place)
        return text

    def _refuse_two_scales(
        self, values: pl.Series, percent: pl.Series, raw: pl.Series, place: Callable[[int], str]
    ) -> None:
        """Beside `40%`, 0.5 is a half. But 50 has more likely lost its sign than stands for 5000%."""
        if len(rows := (~percent & values.is_finite() & (values.abs() > 1)).arg_true()):
            raise InputError(
                f"{self.name} holds percentages such as {raw.filter(percent)[0]!r}, but {raw[rows[0]]!r} at "
                f"{place(rows[0])}. Write all of its numbers with the % sign, or none."
            )

    def _refuse_ambiguous(self, text: pl.Series, raw: pl.Series, place: Callable[[int], str]) -> None:
        """With no proof in the column, `1,234` and `1.234` are read only if the rest of the file has that mark."""
        doubtful = text.str.strip_suffix("%").str.contains(AMBIGUOUS)
        if self._likely:
            doubtful &= ~text.str.contains(self._likely, literal=True)
        if doubtful.any():
            row = doubtful.arg_true()[0]
            raise InputError(
                f"{self.name} holds {raw[row]!r} at {place(row)}, which may have decimals or thousands. "
                f"Say which mark is the decimal one: {option('decimal', '.')} or {option('decimal', ',')}."
            )


def _fits(text: pl.Series, mark: str) -> pl.Series:
    return text.str.contains(_grammar(mark) + r"|^(?i)[+-]?(?:inf|infinity|nan)$")


def _without_nan(values: pl.Series) -> pl.Series:
    return values.fill_nan(None) if math.isnan(values.sum()) else values


def _undecorated(text: pl.Series) -> pl.Series:
    """Without currency signs and accountants' minuses, and with the words for missing as blanks."""
    cell = pl.first()
    plain = (
        cell.str.replace_many(list(_PLAIN), list(_PLAIN.values()))
        .str.replace(rf"^'?(\(?[+-]?){_CURRENCY} ?([0-9.,(-])", "${1}${2}")
        .str.replace(rf"([0-9]) ?{_CURRENCY}$", "${1}")
        .str.replace(r"^'([0-9.,+-])", "${1}")
        .str.replace(r"^\(([0-9.,' %]+)\)$|^([0-9.,' %]+)-$", "-${1}${2}")
        .str.replace(r"^([0-9.,' +-]*[0-9]) %$", "${1}%")
        .str.replace(r"[eE].*%$", "?")  # a percentage with an exponent is no number
    )
    return text.to_frame().select(pl.when(cell.str.to_lowercase().is_in(MISSING_WORDS).not_()).then(plain)).to_series()


def join_numbers(parts: Sequence[pl.Series]) -> pl.Series:
    """One column from its pieces. If one piece needed integers to stay exact, all do, unless a fraction forbids it."""
    dtypes = {part.dtype for part in parts}
    if len(dtypes) == 1:
        return pl.concat(parts)
    if dtypes & {pl.Int64(), pl.UInt64()}:
        for dtype in (pl.Int64, pl.UInt64):
            whole = [part.cast(dtype, strict=False) for part in parts]
            if all(new.cast(old.dtype).eq_missing(old).all() for new, old in zip(whole, parts)):
                return pl.concat(whole)
    return pl.concat([part.cast(pl.Float64) for part in parts])
