"""What a page is made of, beside the blocks of a summary. Every string is plain text."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cutline.render import numbers
from cutline.render.blocks import Table
from cutline.stats.estimate import Estimate
from cutline.stats.metric import MetricLike, resolve


class Headline(NamedTuple):
    """One of the main figures."""

    title: str
    value: str
    interval: str = ""
    remark: str = ""


def headline(title: str, estimate: Estimate, remark: str = "") -> Headline:
    bounds = numbers.bounds(estimate)
    interval = f"{numbers.percent(estimate.level)} interval {bounds}" if bounds else ""
    return Headline(title, numbers.value(estimate), interval, remark)


class Picture(NamedTuple):
    name: str
    address: str  # the SVG itself, as a data address
    caption: str


class Pictures(NamedTuple):
    pictures: list[Picture]


class Sortable(NamedTuple):
    """A table whose rows a reader can reorder. The `totals` stay below them."""

    table: Table
    totals: Sequence[list[str]] = ()


class Section(NamedTuple):
    title: str
    blocks: list[Any]


class Page(NamedTuple):
    """`lead` is the finding, if there is one to put first. `metrics` are explained at the end."""

    title: str
    facts: list[tuple[str, str]]
    notes: list[str]
    headlines: list[Headline]
    sections: list[Section]
    metrics: Sequence[MetricLike]
    lead: str = ""
    terms: Sequence[tuple[str, str]] = ()

    @property
    def glossary(self) -> list[tuple[str, str]]:
        explained = {metric.title: metric.description for metric in map(resolve, self.metrics) if metric.description}
        return [*explained.items(), *self.terms]
