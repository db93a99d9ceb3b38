"""What a metric is, and how assigning it to names in a class declares it."""

import math
from typing import Any, ClassVar, Generic, Literal, Protocol, TypeVar, overload

from cutline.stats.terms import worded

Kind = TypeVar("Kind", bound="Metric")
Value_co = TypeVar("Value_co", covariant=True)
Best = Literal["high", "low"] | None
Bounds = tuple[float, float]
UNBOUNDED = (-math.inf, math.inf)

# By name and alias. One name may have a metric of each kind: accuracy is defined for a 2x2 table and for a matrix.
NAMED: dict[str, list["Metric"]] = {}


class Metric:
    """A formula with its key, its range and the end of it that is best. Each kind is a function of something else."""

    needs: ClassVar[str]  # what a user is told who asks a result for a kind of metric that it cannot give
    name = ""  # the key, with any parameters: `auc`, `partial_auc:0.1`
    has_key = True  # if not, as for a user's function, `name` does not tell it from others of its kind
    title: str
    aliases: tuple[str, ...] = ()
    best: Best = "high"  # None if no model changes it
    ideal: float | None = None  # the best value, where that is at neither end. `best` is then None
    bounds: Bounds = (0, 1)

    @property
    def description(self) -> str:
        """A line that explains it to a reader."""
        line = (self.__doc__ or "").strip().partition("\n")[0]
        return worded(line) if self.has_key else line

    @property
    def sign(self) -> int:
        """What to multiply values by, so that higher is better."""
        return -1 if self.best == "low" else 1

    def merit(self, values: Any) -> Any:
        """Values on a scale where higher is better."""
        return self.sign * values

    @property
    def is_declared(self) -> bool:
        return self in NAMED.get(self.name, ())

    @property
    def short_title(self) -> str:
        """For a column on a screen."""
        return self.title

    def is_same(self, other: "Metric") -> bool:
        return self is other or (self.has_key and self.name == other.name)

    def __repr__(self) -> str:
        return f"<metric {self.name}>"

    def __reduce_ex__(self, protocol: Any) -> Any:
        return (_declared_as, (self.name, type(self))) if self.is_declared else super().__reduce_ex__(protocol)


def _declared_as(name: str, kind: type[Metric]) -> Metric:
    return next(metric for metric in NAMED[name] if type(metric) is kind)


def declared(kind: type[Kind]) -> list[Kind]:
    """Every metric of this kind that has a name, in the order declared."""
    return list({metric: None for metrics in NAMED.values() for metric in metrics if isinstance(metric, kind)})


class Measured(Protocol[Value_co]):
    def read(self, metric: Any) -> Value_co: ...


class Declared(Generic[Kind]):
    """A metric as an attribute. The first name that it is assigned to is its key, and the others are its aliases.

    On an instance it gives the metric's value, and on the class the metric itself.
    """

    def __init__(self, metric: Kind) -> None:
        self.metric, self.__doc__ = metric, metric.description

    def __set_name__(self, owner: type, name: str) -> None:
        metric = self.metric
        if metric.name:
            metric.aliases += (name,)
        metric.name = metric.name or name
        for key in (metric.name, *metric.aliases):
            if metric not in NAMED.setdefault(key, []):
                NAMED[key].append(metric)

    @overload
    def __get__(self, instance: None, owner: type) -> Kind: ...
    @overload
    def __get__(self, instance: Measured[Value_co], owner: type) -> Value_co: ...
    def __get__(self, instance: Any, owner: type) -> Any:
        return self.metric if instance is None else instance.read(self.metric)


def key_with(name: str, parameter: float) -> str:
    """`partial_auc:0.1`, with every digit that tells it from another."""
    return f"{name}:{shortest_number(parameter)}"


def shortest_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")
