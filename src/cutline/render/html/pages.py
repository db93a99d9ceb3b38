"""Which page each kind of result gets."""

from collections.abc import Callable
from typing import Any

from cutline.render.html import binary, comparison, members
from cutline.render.html.parts import Page
from cutline.render.html.pictures import for_browser

_PAGES: dict[str, Callable[..., Page]] = {
    "Evaluation": binary.of_evaluation,
    "Cut": binary.of_cut,
    "Confusion": members.of_confusion,
    "Multiclass": members.of_multiclass,
    "Multilabel": members.of_multilabel,
    "Groups": members.of_groups,
    "Comparison": comparison.of_comparison,
}


def page_of(result: Any, **options: Any) -> Page:
    for kind in type(result).__mro__:
        if kind.__name__ in _PAGES:
            with for_browser():
                return _PAGES[kind.__name__](result, **options)
    raise TypeError(f"a {type(result).__name__} has no report")
