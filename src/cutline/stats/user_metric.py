"""A user's function of counts, as a metric."""

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from cutline.arrays import Values, beside, on_device
from cutline.errors import InputError
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import TwoByTwo
from cutline.stats.metric import UNBOUNDED


class UserMetric(CountMetric):
    """Higher is taken to be better. `public` turns a table into the class that the function expects."""

    exact = takes_arrays = has_key = False

    def __init__(self, function: Callable[[Any], Any], public: Callable[[TwoByTwo[Any]], object]) -> None:
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "custom")
        try:
            with suppress(ValueError):  # a built-in may have no signature to check
                inspect.signature(function).bind(None)
        except TypeError:
            raise InputError(
                f"a metric of your own takes one argument, the counts, as in lambda c: c.tp - c.fp, but {name} does "
                "not. For a usual metric pass its name, such as 'f1'."
            ) from None
        super().__init__(function, name, name=name, bounds=UNBOUNDED)
        self._public = public

    def __call__(self, counts: TwoByTwo[Any]) -> Values:
        shape = getattr(counts.tp, "shape", ())
        if on_device(counts.tp):  # it may be written for NumPy or for numbers. One copy spares many waits.
            return beside(counts.tp, self(counts.on_host()))
        with np.errstate(all="ignore"):
            if not shape:
                return self._of_numbers(counts)
            try:
                return self.formula(self._public(counts.in_floats)) + 0.0 * counts.in_floats.tp
            except (TypeError, ValueError, RuntimeError):  # written for numbers, with `if` or `math`
                return np.reshape([self._of_numbers(counts.entry(index)) for index in np.ndindex(*shape)], shape)

    def _of_numbers(self, counts: TwoByTwo[Any]) -> float:
        try:
            return float(self.formula(self._public(counts)))
        except ZeroDivisionError:
            return math.nan
        except ValueError as error:  # such as math.log(0), which is worded anew from Python 3.14
            if not str(error).startswith(("math domain error", "expected a ")):
                raise
            return math.nan
