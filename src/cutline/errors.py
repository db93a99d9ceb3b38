"""The one error that bad input raises, and the words that its messages share."""

from collections.abc import Iterable, Sequence
from contextvars import ContextVar
from datetime import date
from enum import Enum

ON_COMMAND_LINE: ContextVar[bool] = ContextVar("on_command_line", default=False)
_OF_FILES = ("sheet", "encoding", "separator", "decimal")
_FLAGS = {"folds": "fold", "repeats": "repeat", "sample_weight": "weight", "y_true": "label", "y_score": "score"}


class InputError(ValueError):
    """The input cannot be evaluated as it is. The message names the cause and the fix."""


def option(name: str, value: object = None) -> str:
    """Spell an option as this user would type it: `missing='drop'` in Python, `--missing drop` in a shell."""
    if not ON_COMMAND_LINE.get():
        if name in _OF_FILES:
            return f"open_table's form=Form({name}={'...' if value is None else repr(value)})"
        typed = f"{type(value).__name__}.{value.name}" if isinstance(value, Enum) else repr(value)
        return f"{name}=" if value is None else f"{name}={typed}"
    import shlex

    flag = "--" + _FLAGS.get(name, name).replace("_", "-")
    return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"


def plural(count: float, noun: str, nouns: str | None = None) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun if count == 1 else nouns or noun + 's'}"


def listing(values: Sequence[object], most: int = 6) -> str:
    """`'a', 'b' and 'c'`, cut short after `most` values."""
    shown = [
        text if len(text := str(value) if isinstance(value, date) else repr(value)) <= 60 else text[:57] + "..."
        for value in values[:most]
    ]
    if len(values) > most:
        shown.append(f"{len(values) - most:,} more")
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)


def suggestion(typed: str, known: Iterable[str]) -> str:
    """What to add to a message about an unknown name: the nearest known ones, or else the first few."""
    import difflib

    names = list(known)
    folded = {name.casefold(): name for name in names}
    near = [folded[name] for name in difflib.get_close_matches(typed.casefold(), folded)]
    return f"Did you mean {' or '.join(map(repr, near))}?" if near else f"Choose from {listing(names, 12)}."
