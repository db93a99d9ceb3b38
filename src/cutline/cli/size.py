"""`cutline size`."""

from dataclasses import dataclass
from typing import Annotated

from cutline.cli.options import Figures, flag


@dataclass(frozen=True)
class Plan:
    """The arguments of `sample_size`, as typed."""

    auc: Annotated[str | None, flag("NUMBER", "The AUC that you expect, to be told from chance.")] = None
    power: Annotated[str | None, flag("SHARE", "The chance of doing so. Default: 0.8.")] = None
    recall: Annotated[str | None, flag("SHARE", "The recall (sensitivity) that you expect.")] = None
    specificity: Annotated[str | None, flag("SHARE", "The specificity that you expect.")] = None
    width: Annotated[str | None, flag("SHARE", "Of their whole interval: 0.1 for 0.85 to 0.95.")] = None
    ratio: Annotated[str | None, flag("NUMBER", "Negatives for each positive. Default: 1.")] = None
    prevalence: Annotated[str | None, flag("SHARE", "The share of positives, in place of --ratio.")] = None


def size(plan: Plan, figures: Figures) -> None:
    """Say how many rows a study needs.

    \b
    cutline size --auc 0.8 --power 0.9
    cutline size --recall 0.9 --width 0.1 --prevalence 5%
    """
    from cutline.cli import writing
    from cutline.cli.values import read_number, refuse_beside
    from cutline.render.view import View
    from cutline.results.planning import sample_size

    refuse_beside("a sample size", intervals=figures.intervals == "classic")
    given = {name: read_number(text, name) for name, text in vars(plan).items() if text is not None}
    writing.show(writing.Writer(figures).write(sample_size(**given), View()))
