"""Results from rows that come batch by batch, as in a training loop."""

from collections.abc import Mapping, Sized
from typing import Any, Self

from cutline.errors import InputError, option, plural
from cutline.inputs.design import Design
from cutline.inputs.gate import MOST_COUNTED, Direction, Missing, NoRowsLeft, admit, check_direction, check_missing
from cutline.inputs.labels import read_labels, read_order
from cutline.inputs.tables import is_table
from cutline.inputs.two_classes import read_class
from cutline.results.ledgers import Ledger, PredictionLedger, ScoreLedger, Settings, TableLedger


class Accumulator:
    """Collects batches, and gives the result of all their rows at once, however they were split or ordered.

    The first batch says which result: one score a row gives that of `evaluate`, a score for each class that of
    `evaluate_multiclass`, and predicted classes that of `confusion`. The options are those functions'.

    >>> acc = Accumulator()
    >>> acc.update([0, 0], [0.1, 0.4])
    >>> acc.update([1, 1], [0.35, 0.8])
    >>> acc.evaluate().auc
    0.75
    """

    rows: int  # those taken so far, each as often as `counts` says
    dropped: int
    _ledger: Ledger | None

    def __init__(
        self,
        *,
        labels: Any = None,
        logits: bool = False,
        pos_label: Any = None,
        direction: Direction = "higher",
        missing: Missing = "raise",
    ) -> None:
        check_direction(direction)
        check_missing(missing)
        order = None if labels is None else read_order(labels)
        self._settings = Settings(order, logits, read_class(pos_label), direction)
        self._missing = missing
        self.reset()

    def reset(self) -> None:
        """Forget the rows and keep the options."""
        self.rows, self.dropped, self._ledger = 0, 0, None

    def update(
        self,
        y_true: Any,
        y_score: Any = None,
        sample_weight: Any = None,
        counts: Any = None,
        missing: Missing | None = None,
        *,
        y_pred: Any = None,
    ) -> None:
        """Take a copy of one batch of scores, or of predicted classes as `y_pred`. A refused batch changes nothing.

        With `labels`, one value a row is a predicted class. `missing` overrides the accumulator's for this batch.
        """
        if (y_score is None) == (y_pred is None):
            raise InputError("a batch has scores as y_score, or predicted classes as y_pred; pass one of the two.")
        truth, given = read_labels(y_true, "y_true"), y_score if y_pred is None else y_pred
        if not truth.values.shape[0] and _is_empty(given):
            return
        ledger = self._ledger_for(self._kind_of(y_score))
        column = ledger.read(given)
        try:
            design = admit([truth, column], sample_weight, counts, None, missing or self._missing)
        except NoRowsLeft as nothing:
            self.dropped += nothing.dropped
            return
        self._check_room(design.rows)
        ledger.add(truth, column, design.own())
        self._ledger, self.rows, self.dropped = ledger, self.rows + design.rows, self.dropped + design.dropped

    def merge(self, other: "Accumulator") -> Self:
        """Add the rows of another accumulator with the same options, which stays as it is. Returns this one."""
        if not isinstance(other, Accumulator):
            raise InputError(f"only an Accumulator can be merged, not a {type(other).__name__}.")
        for name, mine, theirs in zip(Settings._fields, self._settings, other._settings):
            if mine != theirs:
                raise InputError(f"one accumulator has {name}={mine!r} and the other {theirs!r}; make them alike.")
        if other._ledger:
            self._check_room(other.rows)
            ledger = self._ledger_for(type(other._ledger))
            ledger.merge(other._ledger)
            self._ledger = ledger
        self.rows, self.dropped = self.rows + other.rows, self.dropped + other.dropped
        return self

    def gather(self, group: Any = None) -> "Accumulator":
        """A new accumulator with the rows of every `torch.distributed` rank. Each rank of `group` must call it.

        This one is unchanged, so no row is counted twice by a later call. Without a process group it gives a copy.
        """
        import torch.distributed as distributed

        ranks = [self]
        if distributed.is_available() and distributed.is_initialized():
            ranks = [self] * distributed.get_world_size(group)
            distributed.all_gather_object(ranks, self, group)
        everyone = Accumulator(**self._settings._asdict(), missing=self._missing)
        for rank in ranks:
            everyone.merge(rank)
        return everyone

    def evaluate(self) -> Any:
        """The `Evaluation`, `Multiclass` or `Confusion` of the rows so far. Later updates do not change it."""
        if not self._ledger:
            dropped = f" ({plural(self.dropped, 'row')} had a missing value)" if self.dropped else ""
            raise InputError(f"the accumulator has no rows{dropped}; call update() first.")
        return self._ledger.result(Design(self.rows, self.dropped))

    def __repr__(self) -> str:
        return f"<Accumulator of {plural(self.rows, 'row')}{f', {self._ledger.holds}' if self._ledger else ''}>"

    def _kind_of(self, y_score: Any) -> type[Ledger]:
        if y_score is None:
            return PredictionLedger
        if is_table(y_score) or isinstance(y_score, Mapping):
            return TableLedger
        if self._settings.logits:
            raise InputError(
                f"{option('logits', True)} asks for a softmax over a column for each class, but y_score has one. "
                "Leave it out: one score a row is ranked as given."
            )
        return PredictionLedger if self._settings.labels else ScoreLedger

    def _ledger_for(self, kind: type[Ledger]) -> Ledger:
        if self._ledger and type(self._ledger) is not kind:
            raise InputError(f"this accumulator holds {self._ledger.holds}, and cannot take {kind.holds}; use another.")
        return self._ledger or kind(self._settings)

    def _check_room(self, rows: int) -> None:
        if self.rows + rows >= MOST_COUNTED:
            raise InputError("the batches' counts add up to more than the limit of 2**53 rows.")


def _is_empty(given: Any) -> bool:
    if isinstance(given, Mapping):
        return all(map(_is_empty, given.values()))
    return given.shape[:1] == (0,) if hasattr(given, "shape") else isinstance(given, Sized) and not len(given)
