"""What `cutline threshold` searches for. It is checked before the file is read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cutline.cli.values import read_number, read_pairs, read_share, refuse_beside
from cutline.errors import InputError, option
from cutline.formatting import as_number
from cutline.stats.costs import cost
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS, TwoByTwo
from cutline.stats.keys import resolve

if TYPE_CHECKING:
    from cutline.cli.inputs import Inputs
    from cutline.cli.threshold import Wishes
    from cutline.sources.files import Role

COST = "cost"  # stands for the metric until the columns of prices have been read
ZONE = "sensitivity=0.95,specificity=0.95"


class Goal:
    """The objective, the bounds and the prices. `columns` are those that hold a price for each row."""

    def __init__(self, wishes: "Wishes") -> None:
        self._steady, self.zone = wishes.steady, self._read_zone(wishes)
        self._prices = read_pairs(wishes.cost, "cost", "fn=20")
        if strange := [cell for cell in self._prices if cell not in CELLS]:
            raise InputError(f"{option('cost')} has no cell {strange[0]!r}. Choose from tp, fp, fn and tn.")
        self.columns: dict[str, tuple[str | None, Role]] = {
            f"cost {cell}": (price, "number") for cell, price in self._prices.items() if as_number(price) is None
        }
        self._objective = self._read_objective(wishes)
        self._floors = self._read_bounds(wishes.at_least, "at_least", "precision=0.9")
        self._ceilings = self._read_bounds(wishes.at_most, "at_most", "flagged=300")
        self._confidence = read_share(wishes.confidence, "confidence")
        if self._prices and COST not in (self._objective, *self._floors, *self._ceilings):
            raise InputError(
                f"{option('cost')} has no effect beside another goal. Leave one out, or add --at-most cost=NUMBER."
            )

    @staticmethod
    def _read_zone(wishes: "Wishes") -> list[float]:
        """The sensitivity and the specificity, or nothing."""
        if wishes.grey_zone is None:
            return []
        others = {name: given for name, given in vars(wishes).items() if name not in ("grey_zone", "confidence")}
        refuse_beside("a grey zone, whose two floors decide its cuts", **others)
        pairs = read_pairs(wishes.grey_zone.split(","), "grey_zone", ZONE)
        floors = {resolve(name, CountMetric): read_number(bound, "grey_zone") for name, bound in pairs.items()}
        if len(pairs) != 2 or floors.keys() != {TwoByTwo.recall, TwoByTwo.specificity}:
            raise InputError(f"a grey zone takes a sensitivity and a specificity, as in {option('grey_zone', ZONE)}.")
        return [floors[TwoByTwo.recall], floors[TwoByTwo.specificity]]

    def _read_metric(self, name: str) -> CountMetric | str:
        if name.lower() != COST:
            return resolve(name, CountMetric)
        if not self._prices:
            raise InputError("a cost needs its prices, as in --cost fn=20 --cost fp=1.")
        return COST

    def _read_objective(self, wishes: "Wishes") -> CountMetric | str:
        if wishes.maximize is not None and wishes.minimize is not None:
            raise InputError("pass --maximize or --minimize, not both. Bound the other with --at-least or --at-most.")
        if (name := wishes.minimize if wishes.maximize is None else wishes.maximize) is None:
            return COST if self._prices else "youden"
        metric = self._read_metric(name)
        best = "low" if isinstance(metric, str) else metric.best
        if best == ("high" if wishes.maximize is None else "low"):
            right = option("maximize" if best == "high" else "minimize", name)
            raise InputError(f"a {best}er {name} is better. Did you mean {right}?")
        return metric

    def _read_bounds(self, texts: Sequence[str], flag: str, example: str) -> dict[Any, float]:
        pairs = read_pairs(texts, flag, example)
        bounds = {self._read_metric(name): read_number(bound, flag) for name, bound in pairs.items()}
        if len(bounds) < len(pairs):
            raise InputError(f"{option(flag)} names one metric twice, under two names. Keep one.")
        return bounds

    def choose(self, result: Any, inputs: "Inputs") -> Any:
        """The cut, the grey zone or the cuts of an evaluation, of groups or of several labels."""
        if self.zone:
            return result.grey_zone(*self.zone, self._confidence)
        prices = {
            cell: inputs.read(inputs.extras[f"cost {cell}"]) if f"cost {cell}" in self.columns else as_number(price)
            for cell, price in self._prices.items()
        }
        priced: dict[Any, Any] = {COST: cost(**prices)} if prices else {}
        floors, ceilings = ({priced.get(m, m): b for m, b in each.items()} for each in (self._floors, self._ceilings))
        objective = priced.get(self._objective, self._objective)
        return result.best_threshold(objective, floors, ceilings, self._confidence, steady=self._steady)
