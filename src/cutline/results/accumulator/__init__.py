"""Results from rows that come batch by batch, as in a training loop."""

from collections.abc import Callable, Mapping, Sized
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Generic, Self, cast

from cutline.errors import InputError, plural
from cutline.inputs.columns import unwrap
from cutline.inputs.gate import Direction, Missing, check_direction, check_missing
from cutline.inputs.images import Arguments, Images, OpenAxis, are_images, flat, label_axis
from cutline.inputs.labels import read_ignored, read_order
from cutline.inputs.two_classes import read_class
from cutline.inputs.wrong_rows import WrongRows
from cutline.results.accumulator.batches import Incoming, cells_of
from cutline.results.accumulator.contents import Contents
from cutline.results.accumulator.migration import as_format_1
from cutline.results.accumulator.state import AnyResult, Options, Stored
from cutline.results.accumulator.top_classes import top_classes
from cutline.results.evaluation import Evaluation

FORMAT = 2  # of a pickle. Raise it with any change that an earlier version would misread.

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
        self._contents = Contents(self._options, self._ignore_index)
        self._axis_seen: int | None = None  # where the earlier batches of images had their classes

    @property
    def rows(self) -> int:
        """Those taken so far, each as often as `counts` says."""
        return self._contents.rows

    @property
    def dropped(self) -> int:
        """The rows that had a missing value."""
        return self._contents.dropped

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
            axis = self._take_images(images, given, predicted, missing or self._missing, id)
            self._axis_seen = axis or self._axis_seen
        else:
            self._contents.take(Incoming(given), predicted, missing or self._missing, id)

    def merge(self, other: "Accumulator[Any]") -> Self:
        """Add the rows of another accumulator with the same options, which stays as it is. Returns this one."""
        if not isinstance(other, Accumulator):
            raise InputError(f"only an Accumulator can be merged, not a {type(other).__name__}.")
        for name, mine, theirs in zip(Options._fields, self._options, other._options):
            if mine != theirs:
                raise InputError(f"one accumulator has {name}={mine!r} and the other {theirs!r}; make them alike.")
        self._contents.merge(other._contents)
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
        return cast(Evaluated, self._contents.result())

    def __repr__(self) -> str:
        state = self._contents.state
        return f"<Accumulator of {plural(self.rows, 'row')}{f', {state.holds}' if state else ''}>"

    def __getstate__(self) -> Stored:
        """Plain data on the host: whoever loads it may lack the device, or have a later version."""
        return {"format": FORMAT, "options": self._arguments(), "class_axis": self._axis_seen} | self._contents.stored()

    def __setstate__(self, stored: Stored) -> None:
        stored = stored if "format" in stored else as_format_1(stored)
        if stored["format"] > FORMAT:
            raise InputError(
                f"this accumulator was pickled in format {stored['format']}, but this version of cutline reads "
                f"formats up to {FORMAT}. Upgrade cutline."
            )
        Accumulator.__init__(self, **stored["options"])
        self._axis_seen = stored.get("class_axis")
        self._contents.restore(stored)

    def _images_in(self, given: Arguments) -> Images | None:
        if self._options.multilabel:
            if not are_images(given.y_true) or (truth := unwrap(given.y_true, "y_true")).values.ndim < 3:
                return None
            return Images(truth, self._along_axes(partial(label_axis, truth, self._options.labels)))
        held = (state := self._contents.state) is not None and state.clusters.source == "images"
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
        self, images: Images, given: Arguments, predicted: bool, missing: Missing, id: object
    ) -> int | None:
        """Returns the axis of the classes, if the batch has one."""
        if not images.pixels:
            return None
        column, axis = self._along_axes(partial(images.outputs, given.outputs, "y_pred" if predicted else "y_score"))
        if axis is None and given.cluster is None and not self._contents.state:
            images.refuse_indicators("use Accumulator(multilabel=True) or evaluate_multilabel")
        if predicted and axis:
            outputs, top_of = flat(top_classes(column, axis, self._options.labels)), column.values.shape[axis]
        else:
            outputs, top_of = flat(column, axis), 0
        if predicted and (cells := cells_of(images, outputs, given)):
            with suppress(WrongRows):  # the pixels will say how many are wrong, and where
                self._contents.take(cells._replace(top_of=top_of), predicted, missing, id)
                return axis
        self._contents.take(Incoming(images.rows(outputs, given), images, None, top_of), predicted, missing, id)
        return axis

    def _arguments(self) -> dict[str, Any]:
        own = {"missing": self._missing, "ignore_index": self._ignore_index, "class_axis": self._class_axis}
        return self._options._asdict() | own


def _is_empty(given: object) -> bool:
    if isinstance(given, Mapping):
        return all(map(_is_empty, given.values()))
    return given.shape[:1] == (0,) if hasattr(given, "shape") else isinstance(given, Sized) and not len(given)
