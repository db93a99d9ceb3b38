"""What every result shares: it is frozen, it computes on first use, and it prints itself."""

from collections.abc import Callable
from typing import Any, Generic, NoReturn, TypeVar

from cutline.arrays import PickledOnHost

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """An attribute computed on first use. `functools.cached_property` would queue all threads on Python 3.11."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self._name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value = instance.__dict__[self._name] = self._compute(instance)
        return value


class Shown:
    """Prints as a table, in a terminal and in a notebook."""

    def __repr__(self) -> str:
        from cutline.render.text import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from cutline.render.notebook import as_html

        return as_html(self)


class Result(Shown, PickledOnHost):
    """Read-only once made. Subclasses fill `vars(self)`."""

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a {type(self).__name__} is read-only")
