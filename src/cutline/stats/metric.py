"""What a metric is, and how a name, an alias or a user's function becomes one."""

import inspect
import math
import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar

import numpy as np

from cutline.arrays import Values, beside, on_device
from cutline.errors import InputError, suggestion
from cutline.stats.arithmetic import ratio

if TYPE_CHECKING:
    from cutline.counting.tally import Tally
    from cutline.stats.counts import Counts

Kind = TypeVar("Kind", bound="Metric")
Best = Literal["high", "low"] | None
UNBOUNDED = (-math.inf, math.inf)
METRICS: dict[str, "Metric"] = {}  # every declared metric, in the order declared
_NAMES: dict[str, "Metric"] = {}


class Metric:
    """A formula with its name, the end of its range that is best, and a line that explains it."""

    def __init__(
        self,
        formula: Callable[[Any], Any],
        title: str,
        best: Best = "high",
        bounds: tuple[float, float] = (0, 1),
        aliases: tuple[str, ...] = (),
        name: str | None = None,
    ) -> None:
        self.formula = formula
        self.name: str = name or formula.__name__
        self.title, self.best, self.bounds, self.aliases = title, best, bounds, aliases
        self.description = self.__doc__ = (formula.__doc__ or "").strip().partition("\n")[0]

    def declare(self) -> None:
        METRICS[self.name] = self
        _NAMES.update(dict.fromkeys((self.name, *self.aliases), self))

    def __repr__(self) -> str:
        return f"<metric {self.name}>"

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (resolve, (self.name,)) if METRICS.get(self.name) is self else super().__reduce_ex__(protocol)


class Share(NamedTuple):
    """What the formula of a proportion returns. That alone gives the metric Wilson's and the exact interval."""

    part: Values
    whole: Values


class CountMetric(Metric):
    """A function of the four counts at a threshold."""

    exact = True  # whether the formula also runs on fractions

    def __call__(self, counts: "Counts") -> Values:
        value = self.formula(counts.real)
        return ratio(*value) if isinstance(value, Share) else value


class MetricAttribute:
    """On a table, the value of a metric; on the class `Counts`, the metric itself."""

    def __init__(self, metric: CountMetric) -> None:
        self.metric, self.__doc__ = metric, metric.description

    def __get__(self, counts: "Counts | None", owner: type | None = None) -> Values:
        return self.metric if counts is None else counts._read(self.metric)

    def __set_name__(self, owner: type, name: str) -> None:
        self.metric.declare()
        for alias in filter(str.isidentifier, self.metric.aliases):
            setattr(owner, alias, self)


class UserMetric(CountMetric):
    """A user's function of counts. Higher is taken to be better."""

    exact = False

    def __init__(self, function: Callable[[Any], Any]) -> None:
        name = getattr(function, "__name__", "<lambda>").replace("<lambda>", "custom")
        try:
            with suppress(ValueError):  # a built-in may have no signature to check
                inspect.signature(function).bind(None)
        except TypeError:
            raise InputError(
                f"a metric of your own takes one argument, the counts, as in lambda c: c.tp - c.fp, but {name} does "
                "not. For a usual metric pass its name, such as 'f1'."
            ) from None
        super().__init__(function, name, bounds=UNBOUNDED, name=name)

    def __call__(self, counts: "Counts") -> Values:
        shape = getattr(counts.tp, "shape", ())
        with np.errstate(all="ignore"):
            if not shape:
                return self._of_numbers(counts)
            try:
                return self.formula(counts.real) + 0.0 * counts.real.tp
            except (TypeError, ValueError, RuntimeError):  # written for numbers, with `if` or `math`
                if on_device(counts.tp):  # or for NumPy. One copy spares a wait for the device at every threshold.
                    return beside(counts.tp, self(counts.on_host()))
                return np.reshape([self._of_numbers(counts._entry(index)) for index in np.ndindex(*shape)], shape)

    def _of_numbers(self, counts: "Counts") -> float:
        try:
            return float(self.formula(counts))
        except ZeroDivisionError:
            return math.nan
        except ValueError as error:  # such as math.log(0), which is worded anew from Python 3.14
            if not str(error).startswith(("math domain error", "expected a ")):
                raise
            return math.nan


class ScoreMetric(Metric):
    """A function of the whole tally, such as an area."""

    def __call__(self, tally: "Tally") -> float:
        return self.formula(tally)


MetricLike: TypeAlias = str | Metric | Callable[["Counts"], Values]


def metric(title: str, **traits: Any) -> Callable[[Callable[[Any], Any]], MetricAttribute]:
    """Declare a metric of counts, inside the class `Counts`."""
    return lambda formula: MetricAttribute(CountMetric(formula, title, **traits))


def score_metric(title: str, **traits: Any) -> Callable[[Callable[["Tally"], float]], ScoreMetric]:
    """Declare a metric of the whole tally."""

    def declare(formula: Callable[["Tally"], float]) -> ScoreMetric:
        made = ScoreMetric(formula, title, **traits)
        made.declare()
        return made

    return declare


def declared(kind: type[Kind]) -> list[Kind]:
    """Every metric of this kind that has a name."""
    from cutline.stats import areas, counts, probabilities  # noqa: F401 (importing them declares their metrics)

    return [found for found in METRICS.values() if isinstance(found, kind)]


def resolve(given: MetricLike) -> Metric:
    """The metric that a name, an alias or a function stands for."""
    if isinstance(given, Metric):
        return given
    if callable(given):
        return UserMetric(given)
    if not isinstance(given, str):
        raise InputError(f"a metric is a name such as 'recall', or a function of counts, not {given!r}.")
    if given in _NAMES:
        return _NAMES[given]
    from cutline.stats.counts import fbeta

    declared(Metric)
    name = re.sub(r"[\s-]+", "_", given.strip().lower())
    if found := _NAMES.get(given.strip().lower()) or _NAMES.get(name):
        return found
    if beta := re.fullmatch(r"f(\d*\.?\d+)", name):
        return fbeta(float(beta[1]))
    raise InputError(f"there is no metric {given!r}. {suggestion(given, _NAMES)}")


def resolve_counted(given: MetricLike) -> CountMetric:
    """As `resolve`, where only a metric at a threshold will do."""
    found = resolve(given)
    if not isinstance(found, CountMetric):
        raise InputError(f"{found.name} describes all thresholds at once; choose a metric at one, such as 'f1'.")
    return found


def resolve_ranking(given: MetricLike) -> ScoreMetric:
    """As `resolve`, where only a metric of all thresholds at once will do."""
    found = resolve(given)
    if not isinstance(found, ScoreMetric):
        raise InputError(f"{found.name} needs a threshold: read it from a cut, such as .at(0.5).")
    return found
