"""Which page each kind of result gets."""

from collections.abc import Callable
from typing import Any

from cutline.render.html import binary, comparison, members
from cutline.render.html.parts import Page
from cutline.render.plots.canvas import drawing_for

_PAGES: dict[str, Callable[..., Page]] = {
    "Evaluation": binary.of_evaluation,
    "Cut": binary.of_cut,
    "Confusion": members.of_confusion,
    "Multiclass": members.of_multiclass,
    "Multilabel": members.of_multilabel,
    "Groups": members.of_groups,
    "Comparison": comparison.of_comparison,
}


def page_of(result: Any, at: Any = None) -> Page:
    for kind in type(result).__mro__:
        if kind.__name__ in _PAGES:
            with drawing_for("browser"):
                return _PAGES[kind.__name__](result, *([] if at is None else [at]))
    raise TypeError(f"a {type(result).__name__} has no report")
