"""The kind of metric that is a function of the four counts at a threshold."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from cutline.arrays import Values
from cutline.stats.arithmetic import ratio
from cutline.stats.metric import Best, Bounds, Declared, Metric
from cutline.stats.terms import CLINICAL, is_clinical, worded

if TYPE_CHECKING:
    from cutline.counting.samples import Sample
    from cutline.stats.counts import TwoByTwo


class Share(NamedTuple):
    """What the formula of a proportion returns. That alone gives the metric Wilson's and the exact interval."""

    part: Values
    whole: Values


class Through(NamedTuple):
    """A metric that rises with the one named `source` takes its interval from that one's, and calls it `method`."""

    source: str
    function: Callable[[float, float], float]  # of the source's value, and of all the rows
    method: str


class CountMetric(Metric):
    needs = "needs a threshold: read it from a cut, such as .at(0.5)"
    exact = True  # whether the formula also runs on fractions
    takes_arrays = True  # if not, it may have to be called once for each table

    def __init__(
        self,
        formula: Callable[[Any], Any],
        title: str,
        *,
        name: str = "",
        description: str = "",
        best: Best = "high",
        bounds: Bounds = (0, 1),
        aliases: tuple[str, ...] = (),
        clinical_title: str = "",
        chance: float | None = None,
        is_total: bool = False,
        within_classes: bool = False,
        through: Through | None = None,
        difference_of: tuple[str, str] | None = None,
        default_threshold: float | None = None,
    ) -> None:
        self.formula, self.name, self.__doc__ = formula, name, description or formula.__doc__
        self.standard_title = title
        if clinical_title:
            CLINICAL[title.lower()] = clinical_title
        self.best, self.bounds, self.aliases, self.clinical_title = best, bounds, aliases, clinical_title
        self.chance = chance  # its value for random calls, where that is the same at every cut
        self.is_total = is_total  # whether it grows with the rows
        self.within_classes = within_classes  # whether it stays the same at another prevalence
        self.through = through
        self.difference_of = difference_of  # two proportions of different rows, whose intervals give its own
        self.default_threshold = default_threshold  # a probability, where the metric itself implies one

    @property
    def stand_in(self) -> float:
        """What an average counts for a model that leaves the metric undefined, so that doing so never helps."""
        return self.bounds[1] if self.best == "low" else 0.0

    @property
    def title(self) -> str:  # type: ignore[override]
        return worded(self.standard_title) if self.clinical_title else self.standard_title

    @property
    def called(self) -> str:
        """In a goal or a floor that a person reads: its key, or its clinical term."""
        return self.clinical_title if self.clinical_title and is_clinical() else self.name

    @property
    def both_titles(self) -> str:
        """With the word that clinicians have for it, unless that is its title already."""
        has_another = self.clinical_title.isalpha() and not is_clinical()
        return f"{self.title} ({self.clinical_title})" if has_another else self.title

    def __call__(self, counts: "TwoByTwo[Any]") -> Values:
        value = self.formula(counts.in_floats)
        return ratio(*value) if isinstance(value, Share) else value

    def on(self, sample: "Sample") -> "CountMetric":
        """The metric for the cuts of this sample. Only one that depends on the rows themselves differs."""
        return self

    def magnitude(self, counts: "TwoByTwo[Any]") -> Values | None:
        """The size of the terms of a formula that adds unbounded ones of both signs, and so of its rounding error."""
        return None


def metric(title: str, **traits: Any) -> Callable[[Callable[[Any], Any]], Declared[CountMetric]]:
    """Declare a metric of counts, inside the class `TwoByTwo`. The `traits` are the keywords of `CountMetric`."""
    return lambda formula: Declared(CountMetric(formula, title, **traits))
