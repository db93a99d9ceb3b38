"""`by=` on the entry points that do not need it. Without it, nothing more is loaded."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, TypeVar, cast, overload

from cutline.errors import InputError, option
from cutline.inputs.columns import Column
from cutline.results.collection import Collection

if TYPE_CHECKING:
    from cutline.results.class_groups import ClassGroups

Parameters = ParamSpec("Parameters")
Whole = TypeVar("Whole", bound=Collection[Any])


class Groupable(Protocol[Parameters, Whole]):
    @overload
    def __call__(self, *given: Any, by: Any, **options: Any) -> "ClassGroups[Whole]": ...
    @overload
    def __call__(self, *given: Parameters.args, **options: Parameters.kwargs) -> Whole: ...


def groupable(entry_point: Callable[Parameters, Whole]) -> Groupable[Parameters, Whole]:
    """Tells type checkers that it returns groups where `by` is given."""
    return cast(Groupable[Parameters, Whole], entry_point)


class Splitter:
    """`columns` go through the gate beside the others."""

    def __init__(self, by: object, every: object) -> None:
        self.columns: list[Column] = []
        if by is not None:
            from cutline.inputs.grouping import GroupColumns

            self._groups = GroupColumns(by, every)
            self.columns = self._groups.columns
        elif every is not None:
            raise InputError(f"{option('every')} groups the dates of a column. Name it with {option('by')}.")

    def result(self, whole: Collection[Any]) -> Any:
        """The result of all rows, or its groups."""
        if not self.columns:
            return whole
        from cutline.results.class_groups import ClassGroups

        return ClassGroups(whole, *self._groups.split(whole.design))
