"""What an accumulator keeps for each kind of batch, and how that becomes the ordinary result.

Every check comes before any change, so a batch that is refused leaves a state as it was.
"""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, NamedTuple, Self

from cutline.arrays import Array, beside, namespace, unique_inverse
from cutline.counting.buffer import Batch, Buffer
from cutline.errors import InputError, option
from cutline.inputs.classes import MOST_CLASSES
from cutline.inputs.coder import ClassCoder
from cutline.inputs.columns import Column
from cutline.inputs.design import Design, remark_on_images, remark_on_levels
from cutline.inputs.gate import Direction, admit
from cutline.inputs.images import Arguments
from cutline.inputs.labels import (
    in_order,
    listed_positions,
)
from cutline.inputs.matching import whole_number
from cutline.inputs.score_types import ScoreTypes
from cutline.inputs.slips import doubt_padding
from cutline.results.accumulator.clusters import Clusters
from cutline.results.accumulator.ids import REPEAT
from cutline.results.confusion import Confusion
from cutline.results.evaluation import Evaluation
from cutline.results.multiclass import Multiclass
from cutline.results.multilabel import Multilabel

AnyResult = Evaluation | Confusion | Multiclass | Multilabel

Stored = dict[str, Any]  # builtins and NumPy arrays only


class Options(NamedTuple):
    """Those that two accumulators must share in order to merge."""

    labels: list[Hashable] | None = None
    logits: bool = False
    pos_label: Hashable = None
    direction: Direction = "higher"
    multilabel: bool = False


class State(ABC):
    """The rows so far. A new kind of batch is a subclass, listed in `KINDS`."""

    kind: ClassVar[str]  # in a pickle
    holds: ClassVar[str]  # in a message
    uses: ClassVar[tuple[str, ...]]  # the options that apply

    def __init__(self, options: Options) -> None:
        for name, value, default in zip(Options._fields, options, Options()):
            if name not in self.uses and value != default:
                raise InputError(f"{option(name)} does not apply to {self.holds}; leave it out.")
        self.options = options
        self.listed = set(options.labels or ())
        self.buffer = Buffer()
        self.coder = ClassCoder()
        self.types = ScoreTypes()
        self.clusters = Clusters()

    @abstractmethod
    def read(self, given: Arguments, ignore_index: object) -> list[Column]:
        """A batch's truth, and its scores or predictions."""

    def admit(self, columns: list[Column], given: Arguments, missing: str, ignore_index: object) -> Design:
        return admit(columns, given.sample_weight, given.counts, None, missing, True, ignore_index)

    @abstractmethod
    def add(self, truth: Column, given: Column, design: Design, ids: Array | None) -> None:
        """Take in a batch that came through the gate, but for the rows whose id is a `REPEAT`.

        Its design's clusters are in the codes of `clusters`.
        """

    @abstractmethod
    def result(self, design: Design) -> AnyResult:
        """`design` has the numbers of rows."""

    def merge(self, other: Self, ids: Array | None) -> None:
        """`ids` holds the code here of each of the other's ids."""
        names = list(other.clusters.codes)
        codes = self.clusters.planned(other.clusters.source, names)
        self._admit(other.coder, other.types)
        self.clusters.take(other.clusters.source, names)
        for batch in list(other.buffer.batches):
            cluster = None if batch.cluster is None else beside(batch.cluster, codes)[batch.cluster]
            id = None if batch.id is None else beside(batch.id, ids)[batch.id]
            self._hold(self._adopted(batch, other)._replace(cluster=cluster, id=id))

    def stored(self) -> Stored:
        return {
            "kind": self.kind,
            "classes": list(self.coder.codes),
            "orders": self.coder.orders,
            "from_file": self.coder.from_file,
            "score_types": sorted(self.types.names),
            "huge_scores": self.types.huge,
            "levels": self.types.levels,
            "clusters": {"source": self.clusters.source, "names": list(self.clusters.codes)},
            "columns": self.buffer.compact().on_host()._asdict(),
        }

    def restore(self, stored: Stored) -> None:
        self.coder.add(stored["classes"])
        self.coder.orders, self.coder.from_file = stored["orders"], stored["from_file"]
        self.types = ScoreTypes(frozenset(stored["score_types"]), stored["huge_scores"], stored.get("levels", ()))
        self.clusters.take(**stored.get("clusters", {"source": "none", "names": []}))
        self.buffer.add(Batch(**stored["columns"]))

    def _keep(self, codes: Array, values: Array, design: Design, ids: Array | None) -> None:
        cluster = None if design.cluster is None else beside(values, design.cluster)
        id = None if ids is None else beside(values, ids)
        self._hold(Batch(codes, values, design.counts, design.sample_weight, None, cluster, id))

    def _hold(self, batch: Batch) -> None:
        if batch.id is not None:
            (fresh,) = namespace(batch.id).nonzero(batch.id != REPEAT)
            if not fresh.shape[0]:
                return
            batch = batch if fresh.shape[0] == batch.id.shape[0] else batch.take(fresh)
        self.buffer.add(batch)

    def _whole(self, design: Design) -> Batch:
        """All the rows, whose clusters and remarks are given to `design`."""
        batch = self.buffer.whole()
        if self.types.levels:
            design.remarks += (remark_on_levels(self.types.levels),)
        if batch.cluster is not None:
            used, design.cluster = unique_inverse(self.clusters.ranks(batch.cluster))  # a repeat's cluster is empty
            design.remarks += (remark_on_images(len(used)),) * (self.clusters.source == "images")
        return batch

    def _refuse_padding(self, truth: Column, classes: list[Hashable]) -> None:
        """-100 is known at once, and not after an epoch. Whether 255 stands apart shows only among all classes."""
        if not self.listed and -100 in map(whole_number, self.coder.unseen(classes)):
            doubt_padding(truth, list(dict.fromkeys([*self.coder.codes, *classes])))

    def _admit(self, found: ClassCoder, types: ScoreTypes) -> None:
        """Take in the classes and the dtypes of some rows, unless they cannot stand beside those seen so far."""
        types = self.types.together(types)
        if fresh := self.coder.unseen(found.codes):
            self._check_classes(fresh)
        self.coder.merge(found)
        self.types = types

    def _check_classes(self, fresh: list[Hashable]) -> None:
        if self.options.labels is None:
            in_order([*fresh, next(iter(self.coder.codes), fresh[0])], "the batches")
        if (classes := len(self.coder.codes) + len(fresh)) > MOST_CLASSES:
            raise InputError(f"the batches have {classes:,} classes, past the limit of {MOST_CLASSES:,}. Are they ids?")

    def _as_listed(self, column: Column, classes: list[Hashable]) -> list[Hashable]:
        """Each class as `labels` spell it, so that the '1' of one batch is the 1 of another."""
        if not (labels := self.options.labels) or self.listed.issuperset(classes):
            return classes
        return [labels[place] for place in listed_positions(column, classes, labels, option("labels"))]

    def _adopted(self, batch: Batch, other: Self) -> Batch:
        """A batch of another state, in this one's codes."""
        return batch._replace(codes=self.coder.recode(batch.codes, other.coder.codes))
