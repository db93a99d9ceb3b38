"""What a result reports, as data. Every string is plain text and may hold anything that a user typed."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from cutline import formatting
from cutline.intervals.convention import interval_title
from cutline.intervals.interval import Estimate
from cutline.stats.count_metric import CountMetric
from cutline.stats.metric import Metric

if TYPE_CHECKING:
    from cutline.render.series import Mark, Series

Fact: TypeAlias = tuple[str, str]  # a label and a short statement


class Formatted(NamedTuple):
    """A number, or an estimate, that is not written the usual way."""

    value: Any
    write: Callable[[Any], str]


Cell: TypeAlias = str | float | Estimate | Formatted


def brackets() -> str:
    return f"Brackets hold {interval_title()}s."


def as_count(value: float) -> Formatted:
    return Formatted(value, formatting.count)


def value_and_bounds(estimate: formatting.Bounded) -> list[Cell]:
    """An estimate in two columns."""
    return [Formatted(estimate, formatting.value), Formatted(estimate, formatting.bounds_or_lack)]


def text_of(cell: Cell) -> str:
    if isinstance(cell, Formatted):
        return cell.write(cell.value)
    if isinstance(cell, Estimate):
        return f"{formatting.value(cell)} {formatting.bounds_or_lack(cell)}".rstrip()
    return cell if isinstance(cell, str) else formatting.number(cell)


class Grid(NamedTuple):
    """The first `names` columns hold names, and the others numbers. A reader may reorder the `rows` if it is long."""

    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    footnote: str = ""
    names: int = 1
    totals: Sequence[Sequence[Cell]] = ()
    sortable: bool = False

    @property
    def texts(self) -> list[list[str]]:
        """The rows and then the totals, written out."""
        return [[*map(text_of, row)] for row in (*self.rows, *self.totals)]


class Facts(NamedTuple):
    rows: Sequence[Fact]


class Paragraph(NamedTuple):
    text: str


class Notes(NamedTuple):
    """What a reader should know before trusting the numbers. There may be none."""

    notes: Sequence[str]


class Pictures(NamedTuple):
    """For a page. Each is named for its caption, and drawn by a function of `ax`, which is None for its own size."""

    drawings: dict[str, Callable[..., Any]]


class Explorer(NamedTuple):
    """For a page: a slider over the thresholds, with a button for each of the `cuts`. It starts at the first."""

    series: "Series"
    cuts: dict[str, "Mark"]
    metrics: Sequence[CountMetric]
    goal: Sequence[CountMetric] = ()  # what the first cut was chosen for: its objective, and what has a floor
    prevalence: float | None = None  # to open at, in place of the sample's


Block: TypeAlias = Facts | Grid | Paragraph | Notes | Pictures | Explorer


class Section(NamedTuple):
    title: str  # shown on a page
    blocks: Sequence[Block]


class Headline(NamedTuple):
    """One of the figures that a page opens with."""

    title: str
    figure: formatting.Bounded | str
    remark: str = ""


class Report(NamedTuple):
    """`metrics` and `terms` are what a page explains at its end."""

    title: str
    facts: Sequence[Fact]
    notes: Sequence[str]
    sections: Sequence[Section]
    headlines: Sequence[Headline] = ()
    finding: str = ""
    metrics: Sequence[Metric] = ()
    terms: Sequence[tuple[str, str]] = ()
    closing: Sequence[Block] = ()  # for a screen
    subject: str = ""  # the model or marker that it is about, where that has a name
    details: Sequence[str] = ()  # of method, for the foot. `notes` are for what a reader must know first
    command: str = ""  # that reads these rows again, for the slider to add its cut to

    @property
    def blocks(self) -> list[Block]:
        """In the order in which a screen shows them, without those that are empty."""
        body = (block for section in self.sections for block in section.blocks)
        foot = Facts([("Method", " ".join(details))] if (details := unique(self.details)) else [])
        blocks = [Facts(self.facts), Notes(unique(self.notes)), *body, Paragraph(self.finding), foot, *self.closing]
        return [block for block in blocks if block[0]]


def brief(title: str, *blocks: Block, facts: Sequence[Fact] = (), notes: Sequence[str] = ()) -> Report:
    """A report of one section."""
    return Report(title, facts, notes, [Section(title, blocks)])


def unique(texts: Sequence[str | None]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]


class Statistic(NamedTuple):
    """One row of a tidy table. Nothing is worked out until one of its two functions is called."""

    names: dict[str, Any]  # of its model, class, group or cut. An average over the classes has the class None.
    key: str
    title: str
    value: Callable[[], float]
    estimate: Callable[[float], Estimate] | None = None  # at a level
    variant: str = ""  # what tells it from others of the same title and names, such as "Macro mean"
    write: Callable[[Any], str] = formatting.number  # for a value without an estimate

    @classmethod
    def known(cls, names: dict[str, Any], key: str, title: str, figure: Estimate | float) -> "Statistic":
        """Of a figure that is at hand."""
        return cls(
            names, key, title, lambda: float(figure), (lambda level: figure) if isinstance(figure, Estimate) else None
        )
