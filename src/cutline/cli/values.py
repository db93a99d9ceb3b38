"""From what was typed after a flag to numbers and cuts."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from cutline.cli.options import Data, Figures
from cutline.errors import InputError, listing, option
from cutline.formatting import as_number
from cutline.intervals.convention import refuse_classic, reporting
from cutline.results.rule import AnyRule, Rule, ZoneRule, load_cut
from cutline.stats.terms import use_terms

Value = TypeVar("Value")


def read_number(text: str, name: str) -> float:
    if (value := as_number(text)) is None:
        raise InputError(f"{option(name)} needs a number such as 0.9, 90% or 9000, not {text!r}.")
    return value


def read_share(text: str | None, name: str) -> float | None:
    if text is not None and not 0 < read_number(text, name) < 1:
        raise InputError(f"{option(name, text)} must lie between 0 and 1. Write a share such as 0.95, or 95%.")
    return None if text is None else read_number(text, name)


@contextmanager
def read_convention(groups: Sequence[object]) -> Iterator[None]:
    """`--level`, `--intervals` and `--terms`, from a command's groups of flags. They hold for all that it does."""
    figures = next(group for group in groups if isinstance(group, Figures))
    data = next((group for group in groups if isinstance(group, Data)), Data())
    if (level := read_share(figures.level, "level")) is not None and level < 0.5:
        meant = option("level", f"{1 - level:g}")
        raise InputError(f"--level is how often an interval holds the truth. For tests at {level:g}, write {meant}.")
    with reporting(level, figures.intervals), use_terms(figures.terms or "standard"):
        refuse_classic(data.weight is not None, data.cluster is not None)
        yield


def read_pairs(texts: Sequence[str], name: str, example: str) -> dict[str, str]:
    """Each `key=value` of a repeated flag."""
    pairs: dict[str, str] = {}
    for text in texts:
        key, _, value = (part.strip() for part in text.partition("="))
        if not (key and value) or key[-1] in "<>":
            raise InputError(f"cannot read {option(name, text)}. Write it as in {option(name, example)}.")
        if key in pairs:
            raise InputError(f"{option(name)} names {key} twice. Keep one.")
        pairs[key] = value
    return pairs


def read_cut(text: str | None, name: str = "at") -> float | AnyRule | None:
    """A threshold or a saved cut."""
    if text is None:
        return None
    if (threshold := as_number(text)) is not None:
        return threshold
    if not os.path.exists(os.path.expanduser(text)):
        raise InputError(f"{option(name, text)} is neither a number, such as 0.5, nor a file that holds a saved cut.")
    return load_cut(text)


def with_positive(data: Data, *cuts: object) -> Data:
    """A saved cut brings its positive class."""
    saved = (str(cut.pos_label) for cut in cuts if isinstance(cut, Rule | ZoneRule))
    return data if "*" in (data.label or "") else replace(data, pos_label=data.pos_label or next(saved, None))


def direction_of(cut: object) -> Any:
    """A saved cut brings its direction."""
    return cut.direction if isinstance(cut, AnyRule) else None


def read_at(text: str | None, data: Data) -> tuple[float | AnyRule | None, Data]:
    cut = read_cut(text)
    return cut, replace(with_positive(data, cut), direction=data.direction or direction_of(cut))


def refuse_beside(what: str, **given: object) -> None:
    """Refuse a flag that has no meaning there, rather than ignore it."""
    if unused := [name for name, value in given.items() if value]:
        raise InputError(f"{option(unused[0])} does not apply to {what}. Leave it out.")


def one_each(values: Sequence[Value], owners: Sequence[str], name: str) -> list[Value | None]:
    """A flag that is given once for all its `owners`, once for each in their order, or not at all."""
    if len(values) not in (0, 1, len(owners)):
        raise InputError(
            f"{option(name)} is given {len(values)} times, for {listing(owners)}. "
            "Give it once for all, or once for each, in that order."
        )
    return [*values] if len(values) > 1 else [values[0] if values else None] * len(owners)
