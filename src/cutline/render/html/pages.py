"""Which page each kind of result gets."""

from collections.abc import Callable
from typing import Any

from cutline.render.html import binary, comparison, members
from cutline.render.html.parts import Page
from cutline.render.html.pictures import for_browser
from cutline.render.kinds import entry_for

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
    with for_browser():
        return entry_for(result, _PAGES, "report")(result, **options)
