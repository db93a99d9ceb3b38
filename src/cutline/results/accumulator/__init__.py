"""Results from rows that come batch by batch, as in a training loop."""

from collections.abc import Mapping, Sized
from typing import TYPE_CHECKING, Any, Generic, Self, cast

from cutline.arrays import to_host
from cutline.errors import InputError, option, plural
from cutline.inputs.columns import Sourced
from cutline.inputs.design import Design
from cutline.inputs.gate import MOST_COUNTED, Direction, Missing, NoRowsLeft, admit, check_direction, check_missing
from cutline.inputs.images import Images, are_images, for_each_row
from cutline.inputs.labels import distinct, read_ignored, read_labels, read_order
from cutline.inputs.tables import is_table
from cutline.inputs.two_classes import read_class
from cutline.results.accumulator.clusters import Source
from cutline.results.accumulator.migration import as_format_1
from cutline.results.accumulator.states import (
    KINDS,
    BinaryState,
    ConfusionState,
    MulticlassState,
    Options,
    State,
    Stored,
)
from cutline.results.confusion import Confusion
from cutline.results.evaluation import Evaluation
from cutline.results.multiclass import Multiclass

FORMAT = 2  # of a pickle. Raise it with any change that an earlier version would misread.

if TYPE_CHECKING:
    from typing_extensions import TypeVar  # whose `default` Python has from 3.13

    Evaluated = TypeVar("Evaluated", bound=Evaluation | Confusion | Multiclass, default=Evaluation)
else:
    from typing import TypeVar

    Evaluated = TypeVar("Evaluated")


class Accumulator(Generic[Evaluated]):
    """Collects batches, and gives the result of all their rows at once, however they were split or ordered.

    The first batch says which result: one score a row gives that of `evaluate`, a score for each class that of
    `evaluate_multiclass`, and predicted classes that of `confusion`. The options are those functions'.
    A type checker expects the first; tell it otherwise with `Accumulator[Multiclass]()` or `Accumulator[Confusion]()`.

    >>> acc = Accumulator()
    >>> acc.update([0, 0], [0.1, 0.4])
    >>> acc.update([1, 1], [0.35, 0.8])
    >>> acc.evaluate().auc
    0.75
    """

    rows: int  # those taken so far, each as often as `counts` says
    dropped: int
    _ignored: int
    _class_axis: int | None  # of the earlier batches of images
    _state: State | None

    def __init__(
        self,
        *,
        labels: object = None,
        logits: bool = False,
        pos_label: object = None,
        direction: Direction = "higher",
        missing: Missing = "raise",
        ignore_index: object = None,
    ) -> None:
        check_direction(direction)
        check_missing(missing)
        order = None if labels is None else read_order(labels)
        self._options = Options(order, logits, read_class(pos_label), direction)
        self._missing, self._ignore_index = missing, read_ignored(ignore_index)
        self.reset()

    def reset(self) -> None:
        """Forget the rows and keep the options."""
        self.rows = self.dropped = self._ignored = 0
        self._state = self._class_axis = None

    def update(
        self,
        y_true: object,
        y_score: object = None,
        sample_weight: object = None,
        counts: object = None,
        missing: Missing | None = None,
        *,
        y_pred: object = None,
        cluster: object = None,
    ) -> None:
        """Take a copy of one batch of scores, or of predicted classes as `y_pred`. A refused batch changes nothing.

        With `labels`, one value a row is a predicted class. `missing` overrides the accumulator's for this batch.
        An id in `cluster` means the same cluster in every batch. Labels with more axes are images or sequences:
        each pixel or token is a row, and without `cluster` each image or sequence is a cluster.
        """
        if (y_score is None) == (y_pred is None):
            raise InputError("a batch has scores as y_score, or predicted classes as y_pred; pass one of the two.")
        given, class_axis = y_score if y_pred is None else y_pred, self._class_axis
        source: Source = "none" if cluster is None else "named"
        if (axes := getattr(y_true, "ndim", None)) != 1 and (are_images(y_true) or (axes and self._holds_images)):
            images = Images(y_true)
            if not images.shape[0] and _is_empty(given):
                return
            given, class_axis = images.outputs(given, "y_score" if y_pred is None else "y_pred", class_axis)
            if class_axis is None and cluster is None and not self._state:
                images.refuse_indicators()
            y_true, source = images.truth, "images" if cluster is None else source
            sample_weight, counts = images.by_pixel(sample_weight, "sample_weight"), images.by_pixel(counts, "counts")
            cluster = images.numbers() if cluster is None else images.by_pixel(cluster, "cluster")
        truth = read_labels(y_true, "y_true")
        if not truth.values.shape[0] and _is_empty(given):
            return
        state = self._state_for(self._kind_of(given) if y_pred is None else ConfusionState)
        columns = [truth, state.read(given)]
        if cluster is not None:
            columns.append(read_labels(for_each_row(cluster, truth.values.shape[0]), "cluster"))
        try:
            design = admit(columns, sample_weight, counts, None, missing or self._missing, True, self._ignore_index)
        except NoRowsLeft as nothing:
            self.dropped, self._ignored = self.dropped + nothing.dropped, self._ignored + nothing.ignored
            return
        self._check_room(design.rows)
        if cluster is None and self._state and state.clusters.source == source:
            state.add(truth, columns[1], design.own())
        else:
            names, codes = ([], None) if cluster is None else distinct(columns[2])
            planned = state.clusters.planned(source, names)
            design.cluster = None if codes is None else planned.take(to_host(codes))
            state.add(truth, columns[1], design.own())
            state.clusters.take(source, names)
        self._state, self._class_axis, self._ignored = state, class_axis, self._ignored + design.ignored
        self.rows, self.dropped = self.rows + design.rows, self.dropped + design.dropped

    def merge(self, other: "Accumulator[Any]") -> Self:
        """Add the rows of another accumulator with the same options, which stays as it is. Returns this one."""
        if not isinstance(other, Accumulator):
            raise InputError(f"only an Accumulator can be merged, not a {type(other).__name__}.")
        for name, mine, theirs in zip(Options._fields, self._options, other._options):
            if mine != theirs:
                raise InputError(f"one accumulator has {name}={mine!r} and the other {theirs!r}; make them alike.")
        if other._state:
            self._check_room(other.rows)
            state = self._state_for(type(other._state))
            state.merge(other._state)
            self._state = state
        self.rows, self.dropped = self.rows + other.rows, self.dropped + other.dropped
        self._ignored += other._ignored
        return self

    def gather(self, group: Any = None) -> "Accumulator[Evaluated]":
        """A new accumulator with the rows of every `torch.distributed` rank. Each rank of `group` must call it.

        This one is unchanged, so no row is counted twice by a later call. Without a process group it gives a copy.
        """
        import torch.distributed as distributed

        ranks = [self]
        if distributed.is_available() and distributed.is_initialized():
            ranks = [self] * distributed.get_world_size(group)
            distributed.all_gather_object(ranks, self, group)
        everyone: Accumulator[Evaluated] = Accumulator(**self._arguments())
        for rank in ranks:
            everyone.merge(rank)
        return everyone

    def evaluate(self) -> Evaluated:
        """The `Evaluation`, `Multiclass` or `Confusion` of the rows so far. Later updates do not change it."""
        if not self._state:
            dropped = f" ({plural(self.dropped, 'row')} had a missing value)" if self.dropped else ""
            raise InputError(f"the accumulator has no rows{dropped}; call update() first.")
        design = Design(self.rows, self.dropped)
        design.ignored = self._ignored
        if self._holds_images:
            images = len(self._state.clusters.codes)
            design.remarks = (f"The intervals take each of {images:,} images or sequences as a cluster.",)
        return cast(Evaluated, self._state.result(design))

    def __repr__(self) -> str:
        return f"<Accumulator of {plural(self.rows, 'row')}{f', {self._state.holds}' if self._state else ''}>"

    def __getstate__(self) -> Stored:
        """Plain data on the host: whoever loads it may lack the device, or have a later version."""
        state = self._state.stored() if self._state else None
        rows = {"rows": self.rows, "dropped": self.dropped, "ignored": self._ignored, "class_axis": self._class_axis}
        return {"format": FORMAT, "options": self._arguments(), **rows, "state": state}

    def __setstate__(self, stored: Stored) -> None:
        stored = stored if "format" in stored else as_format_1(stored)
        if stored["format"] > FORMAT:
            raise InputError(
                f"this accumulator was pickled in format {stored['format']}, but this version of cutline reads "
                f"formats up to {FORMAT}. Upgrade cutline."
            )
        Accumulator.__init__(self, **stored["options"])
        self.rows, self.dropped = stored["rows"], stored["dropped"]
        self._ignored, self._class_axis = stored.get("ignored", 0), stored.get("class_axis")
        if state := stored["state"]:
            self._state = KINDS[state["kind"]](self._options)
            self._state.restore(state)

    @property
    def _holds_images(self) -> bool:
        return self._state is not None and self._state.clusters.source == "images"

    def _arguments(self) -> dict[str, Any]:
        return self._options._asdict() | {"missing": self._missing, "ignore_index": self._ignore_index}

    def _kind_of(self, y_score: object) -> type[State]:
        y_score = y_score.values if type(y_score) is Sourced else y_score
        if is_table(y_score) or isinstance(y_score, Mapping):
            return MulticlassState
        if self._options.logits:
            raise InputError(
                f"{option('logits', True)} asks for a softmax over a column for each class, but y_score has one. "
                "Leave it out: one score a row is ranked as given."
            )
        return ConfusionState if self._options.labels else BinaryState

    def _state_for(self, kind: type[State]) -> State:
        if self._state and type(self._state) is not kind:
            raise InputError(f"this accumulator holds {self._state.holds}, and cannot take {kind.holds}; use another.")
        return self._state or kind(self._options)

    def _check_room(self, rows: int) -> None:
        if self.rows + rows >= MOST_COUNTED:
            raise InputError("the batches' counts add up to more than the limit of 2**53 rows.")


def _is_empty(given: object) -> bool:
    if isinstance(given, Mapping):
        return all(map(_is_empty, given.values()))
    return given.shape[:1] == (0,) if hasattr(given, "shape") else isinstance(given, Sized) and not len(given)
