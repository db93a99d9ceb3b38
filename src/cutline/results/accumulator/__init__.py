"""Results from rows that come batch by batch, as in a training loop."""

from collections.abc import Callable, Hashable, Mapping, Sized
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Self, cast

from cutline.arrays import Array, to_host
from cutline.errors import InputError, option, plural
from cutline.inputs.columns import Column, Sourced, unwrap
from cutline.inputs.design import EACH_IMAGE, Design
from cutline.inputs.gate import MOST_COUNTED, Direction, Missing, NoRowsLeft, check_direction, check_missing
from cutline.inputs.images import Arguments, Images, OpenAxis, are_images, flat, for_each_row, label_axis
from cutline.inputs.labels import distinct, read_ignored, read_labels, read_order, refuse_unlisted
from cutline.inputs.tables import is_table
from cutline.inputs.two_classes import read_class
from cutline.inputs.wrong_rows import WrongRows
from cutline.results.accumulator.batches import Incoming, cells_of, top_classes
from cutline.results.accumulator.binary import BinaryState
from cutline.results.accumulator.clusters import Source
from cutline.results.accumulator.confusion import ConfusionState
from cutline.results.accumulator.ids import Ids
from cutline.results.accumulator.migration import as_format_1
from cutline.results.accumulator.multiclass import MulticlassState
from cutline.results.accumulator.multilabel import MultilabelState
from cutline.results.accumulator.state import AnyResult, Options, State, Stored
from cutline.results.evaluation import Evaluation

FORMAT = 2  # of a pickle. Raise it with any change that an earlier version would misread.
KINDS: dict[str, type[State]] = {
    state.kind: state for state in (BinaryState, ConfusionState, MulticlassState, MultilabelState)
}

if TYPE_CHECKING:
    from typing_extensions import TypeVar  # whose `default` Python has from 3.13

    Evaluated = TypeVar("Evaluated", bound=AnyResult, default=Evaluation)
else:
    from typing import TypeVar

    Evaluated = TypeVar("Evaluated")
Read = TypeVar("Read")


class Accumulator(Generic[Evaluated]):
    """Collects batches, and gives the result of all their rows at once, however they were split or ordered.

    The first batch says which result: one score a row gives that of `evaluate`, a score for each class that of
    `evaluate_multiclass`, and predicted classes that of `confusion`. With `multilabel=True` it is that of
    `evaluate_multilabel`. The options are those functions'. `class_axis`, 1 or -1, says where a batch of images or
    sequences has its classes, if the shapes do not. A type checker expects an `Evaluation`; tell it otherwise with
    `Accumulator[Multiclass]()` and the like.

    >>> acc = Accumulator()
    >>> acc.update([0, 0], [0.1, 0.4])
    >>> acc.update([1, 1], [0.35, 0.8])
    >>> acc.evaluate().auc
    0.75
    """

    rows: int  # those taken so far, each as often as `counts` says
    dropped: int
    _ignored: int
    _axis_seen: int | None  # where the earlier batches of images had their classes
    _ids: Ids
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
        multilabel: bool = False,
        class_axis: int | None = None,
    ) -> None:
        if class_axis not in (None, 1, -1):
            raise InputError(f"class_axis is {class_axis!r}; choose 1 for the second axis, or -1 for the last.")
        check_direction(direction)
        check_missing(missing)
        order = None if labels is None else read_order(labels)
        self._options = Options(order, logits, read_class(pos_label), direction, multilabel)
        self._missing, self._ignore_index, self._class_axis = missing, read_ignored(ignore_index), class_axis
        self.reset()

    def reset(self) -> None:
        """Forget the rows and keep the options."""
        self.rows = self.dropped = self._ignored = 0
        self._state = self._axis_seen = None
        self._ids = Ids()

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
        id: object = None,
    ) -> None:
        """Take a copy of one batch of scores, or of predicted classes as `y_pred`. A refused batch changes nothing.

        With `labels`, one value a row is a predicted class. `missing` overrides the accumulator's for this batch.
        An id in `cluster` means the same cluster in every batch. Labels with more axes are images or sequences:
        each pixel or token is a row, and without `cluster` each image or sequence is a cluster. Their `y_pred` may
        hold a score for each class, of which only the top class is kept. `id` names each row, image or sequence:
        one that comes again, as from a `DistributedSampler`, counts once.
        """
        if (y_score is None) == (y_pred is None):
            raise InputError("a batch has scores as y_score, or predicted classes as y_pred; pass one of the two.")
        if (predicted := y_pred is not None) and self._options.multilabel:
            raise InputError("with multilabel=True, pass the predicted 0 and 1 as y_score, and read evaluate().at(1).")
        given = Arguments(y_true, y_pred if predicted else y_score, sample_weight, counts, cluster)
        if _is_empty(given.outputs) and _is_empty(y_true):
            return
        if getattr(y_true, "ndim", None) != 1 and (images := self._images_in(given)):
            self._take_images(images, given, predicted, missing, id)
        else:
            self._take(Incoming(given), predicted, missing, id)

    def merge(self, other: "Accumulator[Any]") -> Self:
        """Add the rows of another accumulator with the same options, which stays as it is. Returns this one."""
        if not isinstance(other, Accumulator):
            raise InputError(f"only an Accumulator can be merged, not a {type(other).__name__}.")
        for name, mine, theirs in zip(Options._fields, self._options, other._options):
            if mine != theirs:
                raise InputError(f"one accumulator has {name}={mine!r} and the other {theirs!r}; make them alike.")
        if not other._is_used:
            return self
        names, digests, repeats = list(other._ids.codes), other._ids.digests, other._ids.repeats
        self._check_ids(bool(names))
        ids = self._ids.planned(names, digests) if names else None
        if other._state:
            self._check_room(other.rows)
            state = self._state_for(type(other._state))
            state.merge(other._state, ids)
            self._state = state
        if ids is None:
            self._count(other.rows, other.dropped, other._ignored)
        else:
            self._count_ids(names, digests, ids)
            self._ids.repeats += repeats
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
        """The result of the rows so far. Later updates do not change it."""
        if not self._state:
            dropped = f" ({plural(self.dropped, 'row')} had a missing value)" if self.dropped else ""
            raise InputError(f"the accumulator has no rows{dropped}; call update() first.")
        design = Design(self.rows, self.dropped)
        design.ignored = self._ignored
        if self._ids.repeats:
            design.remarks = (f"Left out {plural(self._ids.repeats, 'repeat')} of an id.",)
        return cast(Evaluated, self._state.result(design))

    def __repr__(self) -> str:
        return f"<Accumulator of {plural(self.rows, 'row')}{f', {self._state.holds}' if self._state else ''}>"

    def __getstate__(self) -> Stored:
        """Plain data on the host: whoever loads it may lack the device, or have a later version."""
        state = self._state.stored() if self._state else None
        rows = {"rows": self.rows, "dropped": self.dropped, "ignored": self._ignored, "class_axis": self._axis_seen}
        ids = self._ids.stored() if self._ids.codes else None
        return {"format": FORMAT, "options": self._arguments(), **rows, "ids": ids, "state": state}

    def __setstate__(self, stored: Stored) -> None:
        stored = stored if "format" in stored else as_format_1(stored)
        if stored["format"] > FORMAT:
            raise InputError(
                f"this accumulator was pickled in format {stored['format']}, but this version of cutline reads "
                f"formats up to {FORMAT}. Upgrade cutline."
            )
        Accumulator.__init__(self, **stored["options"])
        self.rows, self.dropped = stored["rows"], stored["dropped"]
        self._ignored, self._axis_seen = stored.get("ignored", 0), stored.get("class_axis")
        if stored.get("ids"):
            self._ids.restore(stored["ids"])
        if state := stored["state"]:
            self._state = KINDS[state["kind"]](self._options)
            self._state.restore(state)

    def _images_in(self, given: Arguments) -> Images | None:
        if self._options.multilabel:
            if not are_images(given.y_true) or (truth := unwrap(given.y_true, "y_true")).values.ndim < 3:
                return None
            return Images(truth, self._along_axes(partial(label_axis, truth, self._options.labels)))
        held = self._state is not None and self._state.clusters.source == "images"
        one_token = getattr(given.y_true, "ndim", 0) > 1 and (held or getattr(given.outputs, "ndim", 0) > 2)
        return Images(unwrap(given.y_true, "y_true")) if one_token or are_images(given.y_true) else None

    def _along_axes(self, read: Callable[[tuple[int, ...]], Read]) -> Read:
        """Read a batch with the axes that may hold its classes. Where both do, the earlier batches decide."""
        try:
            return read((self._class_axis,) if self._class_axis else (1, -1))
        except OpenAxis as open_axis:
            if self._axis_seen is None:
                raise open_axis.advising("Say which with Accumulator(class_axis=1) or class_axis=-1.") from None
            return read((self._axis_seen,))

    def _take_images(
        self, images: Images, given: Arguments, predicted: bool, missing: Missing | None, id: object
    ) -> None:
        column, axis = self._along_axes(partial(images.outputs, given.outputs, "y_pred" if predicted else "y_score"))
        if axis is None and given.cluster is None and not self._state:
            images.refuse_indicators("use Accumulator(multilabel=True) or evaluate_multilabel")
        if predicted and axis:
            outputs, top_of = flat(top_classes(column, axis, self._options.labels)), column.values.shape[axis]
        else:
            outputs, top_of = flat(column, axis), 0
        taken = False
        if predicted and (cells := cells_of(images, outputs, given)):
            with suppress(WrongRows):  # the pixels will say how many are wrong, and where
                self._take(cells._replace(top_of=top_of), predicted, missing, id)
                taken = True
        if not taken:
            self._take(Incoming(images.rows(outputs, given), images, None, top_of), predicted, missing, id)
        self._axis_seen = axis or self._axis_seen

    def _take(self, incoming: Incoming, predicted: bool, missing: Missing | None, id: object) -> None:
        given = incoming.given
        self._check_ids(id is not None)
        state = self._state_for(ConfusionState if predicted else self._kind_of(given.outputs))
        columns = state.read(given, self._ignore_index)
        rows = columns[0].values.shape[0]
        if given.cluster is not None:
            columns.append(read_labels(for_each_row(given.cluster, rows), "cluster"))
        try:
            design = state.admit(columns, given, missing or self._missing, self._ignore_index)
        except NoRowsLeft as nothing:
            design = nothing.design
        if incoming.top_of and design.rows and not self._options.labels:
            refuse_unlisted(columns[0], range(incoming.top_of), "the columns of y_pred")
        if id is None:
            self._add(state, columns, design, None)
            self._count(design.rows, *incoming.left_out(design))
            return
        names = incoming.read_ids(id, rows)
        digests, items = incoming.digests(columns, design, rows, len(names), type(state) is ConfusionState)
        ids = self._ids.planned(names, digests)
        self._add(state, columns, design, ids[items])
        self._count_ids(names, digests, ids)

    def _add(self, state: State, columns: list[Column], design: Design, ids: Array | None) -> None:
        if not design.rows:
            return
        self._check_room(design.rows)
        truth, outputs, *clusters = columns
        if not clusters and self._state and state.clusters.source == "none":
            state.add(truth, outputs, design.own(), ids)
            return
        source: Source = "none" if not clusters else "images" if clusters[0].name == EACH_IMAGE else "named"
        names, codes = distinct(clusters[0]) if clusters else ([], None)
        planned = state.clusters.planned(source, names)
        design.cluster = None if codes is None else planned.take(to_host(codes))
        state.add(truth, outputs, design.own(), ids)
        state.clusters.take(source, names)
        self._state = state

    def _count(self, rows: int, dropped: int, ignored: int) -> None:
        self.rows, self.dropped, self._ignored = self.rows + rows, self.dropped + dropped, self._ignored + ignored

    def _count_ids(self, names: list[Hashable], digests: Array, ids: Array) -> None:
        fresh = self._ids.take(names, digests, ids)
        self._count(*(int(fresh[field].sum()) for field in ("rows", "dropped", "ignored")))

    @property
    def _is_used(self) -> bool:
        return bool(self.rows or self.dropped or self._ignored or self._ids.codes)

    def _check_ids(self, given: bool) -> None:
        if given != bool(self._ids.codes) and self._is_used:
            raise InputError("some batches have id= and others have none; give it with every batch.")

    def _arguments(self) -> dict[str, Any]:
        own = {"missing": self._missing, "ignore_index": self._ignore_index, "class_axis": self._class_axis}
        return self._options._asdict() | own

    def _kind_of(self, y_score: object) -> type[State]:
        if self._options.multilabel:
            return MultilabelState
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
