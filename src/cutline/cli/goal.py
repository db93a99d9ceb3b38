"""What `cutline threshold` searches for. It is checked before the file is read."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cutline.cli.values import read_number, read_pairs, read_share
from cutline.errors import InputError, option
from cutline.formatting import as_number
from cutline.stats.costs import cost
from cutline.stats.count_metric import CountMetric
from cutline.stats.counts import CELLS
from cutline.stats.keys import resolve

if TYPE_CHECKING:
    from cutline.cli.inputs import Inputs
    from cutline.cli.threshold import Wishes
    from cutline.results.cut import Cut
    from cutline.results.evaluation import Evaluation
    from cutline.sources.files import Role

COST = "cost"  # stands for the metric until the columns of prices have been read


class Goal:
    """The objective, the bounds and the prices. `columns` are those that hold a price for each row."""

    def __init__(self, wishes: "Wishes") -> None:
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

    def choose(self, evaluation: "Evaluation", inputs: "Inputs") -> "Cut":
        prices = {
            cell: inputs.read(inputs.extras[f"cost {cell}"]) if f"cost {cell}" in self.columns else as_number(price)
            for cell, price in self._prices.items()
        }
        priced: dict[Any, Any] = {COST: cost(**prices)} if prices else {}
        floors, ceilings = ({priced.get(m, m): b for m, b in each.items()} for each in (self._floors, self._ceilings))
        objective = priced.get(self._objective, self._objective)
        return evaluation.best_threshold(objective, floors, ceilings, self._confidence)
