"""How the adapter checks an option, and how it warns."""

import sys
import warnings
from typing import Any

from cutline.errors import InputError


class UndefinedMetricWarning(UserWarning):
    """A metric divides by zero. A program that has imported scikit-learn gets its class of this name instead."""


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    if not (isinstance(value, str | bool | None) and value in choices):
        raise InputError(f"{name} is {value!r}; choose {', '.join(map(repr, choices[:-1]))} or {choices[-1]!r}.")


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the caller's line, however deep in the adapter the cause was found."""
    message = message.replace("with ignore_index=", "first, or use cutline.confusion with ignore_index=")
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") in (__package__, "cutline.inputs"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def warn_undefined(message: str) -> None:
    """Use the class that the program's warning filters are likely to name."""
    warn(message, getattr(sys.modules.get("sklearn.exceptions"), "UndefinedMetricWarning", UndefinedMetricWarning))
