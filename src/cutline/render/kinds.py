"""Each way of showing results has a table by class name, so that showing one kind does not import the others."""

from collections.abc import Mapping
from typing import TypeVar

Entry = TypeVar("Entry")


def entry_for(result: object, table: Mapping[str, Entry], what: str) -> Entry:
    """The entry of the result's class, or of its nearest base."""
    for kind in type(result).__mro__:
        if kind.__name__ in table:
            return table[kind.__name__]
    raise TypeError(f"a {type(result).__name__} has no {what}")
