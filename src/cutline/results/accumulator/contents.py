"""What an accumulator holds, and the way of a batch through the gate into it."""

from collections.abc import Hashable, Mapping
from typing import Self

from cutline.arrays import Array, to_host
from cutline.errors import InputError, option, plural
from cutline.inputs.columns import Column, Sourced
from cutline.inputs.design import EACH_IMAGE, Design
from cutline.inputs.gate import MOST_COUNTED, Missing, NoRowsLeft
from cutline.inputs.images import for_each_row
from cutline.inputs.labels import distinct, read_labels, refuse_unlisted
from cutline.inputs.tables import is_table
from cutline.results.accumulator.batches import Incoming
from cutline.results.accumulator.binary import BinaryState
from cutline.results.accumulator.clusters import Source
from cutline.results.accumulator.confusion import ConfusionState
from cutline.results.accumulator.ids import Ids
from cutline.results.accumulator.multiclass import MulticlassState
from cutline.results.accumulator.multilabel import MultilabelState
from cutline.results.accumulator.state import AnyResult, Options, State, Stored

KINDS: dict[str, type[State]] = {
    state.kind: state for state in (BinaryState, ConfusionState, MulticlassState, MultilabelState)
}


class Contents:
    """The rows by their kind, their ids, and how many were taken and left out. What is refused changes nothing."""

    def __init__(self, options: Options, ignore_index: object) -> None:
        self._options, self._ignore_index = options, ignore_index
        self.rows = self.dropped = self.ignored = 0
        self.state: State | None = None
        self.ids = Ids()

    def take(self, incoming: Incoming, predicted: bool, missing: Missing, id: object) -> None:
        given = incoming.given
        self._check_ids(id is not None)
        state = self._state_for(ConfusionState if predicted else self._kind_of(given.outputs))
        columns = state.read(given, self._ignore_index)
        rows = columns[0].values.shape[0]
        if given.cluster is not None:
            columns.append(read_labels(for_each_row(given.cluster, rows), "cluster"))
        try:
            design = state.admit(columns, given, missing, self._ignore_index)
        except NoRowsLeft as nothing:
            design = nothing.design
        if incoming.top_of and design.rows and not self._options.labels:
            refuse_unlisted(columns[0], range(incoming.top_of), "the columns of y_pred, which labels= can name")
        if id is None:
            self._add(state, columns, design, None)
            self._count(design.rows, *incoming.left_out(design))
            return
        names = incoming.read_ids(id, rows)
        digests, items = incoming.digests(columns, design, rows, len(names), type(state) is ConfusionState)
        ids = self.ids.planned(names, digests)
        self._add(state, columns, design, ids[items])
        self._count_ids(names, digests, ids)

    def merge(self, other: Self) -> None:
        if not other._is_used:
            return
        names, digests, repeats = list(other.ids.codes), other.ids.digests, other.ids.repeats
        self._check_ids(bool(names))
        ids = self.ids.planned(names, digests) if names else None
        if other.state:
            self._check_room(other.rows)
            state = self._state_for(type(other.state))
            state.merge(other.state, ids)
            self.state = state
        if ids is None:
            self._count(other.rows, other.dropped, other.ignored)
        else:
            self._count_ids(names, digests, ids)
            self.ids.repeats += repeats

    def result(self) -> AnyResult:
        if not self.state:
            dropped = f" ({plural(self.dropped, 'row')} had a missing value)" if self.dropped else ""
            raise InputError(f"the accumulator has no rows{dropped}; call update() first.")
        design = Design(self.rows, self.dropped)
        design.ignored, design.in_order = self.ignored, False
        if self.ids.repeats:
            design.remarks = (f"Left out {plural(self.ids.repeats, 'repeat')} of an id.",)
        return self.state.result(design)

    def stored(self) -> Stored:
        ids, state = self.ids.stored() if self.ids.codes else None, self.state.stored() if self.state else None
        return {"rows": self.rows, "dropped": self.dropped, "ignored": self.ignored, "ids": ids, "state": state}

    def restore(self, stored: Stored) -> None:
        self._count(stored["rows"], stored["dropped"], stored.get("ignored", 0))
        if ids := stored.get("ids"):
            self.ids.restore(ids)
        if state := stored["state"]:
            self.state = KINDS[state["kind"]](self._options)
            self.state.restore(state)

    def _add(self, state: State, columns: list[Column], design: Design, ids: Array | None) -> None:
        if not design.rows:
            return
        self._check_room(design.rows)
        truth, outputs, *clusters = columns
        if not clusters and self.state and state.clusters.source == "none":
            state.add(truth, outputs, design.own(), ids)
            return
        source: Source = "none" if not clusters else "images" if clusters[0].name == EACH_IMAGE else "named"
        names, codes = distinct(clusters[0]) if clusters else ([], None)
        planned = state.clusters.planned(source, names)
        design.cluster = None if codes is None else planned.take(to_host(codes))
        state.add(truth, outputs, design.own(), ids)
        state.clusters.take(source, names)
        self.state = state

    def _count(self, rows: int, dropped: int, ignored: int) -> None:
        self.rows, self.dropped, self.ignored = self.rows + rows, self.dropped + dropped, self.ignored + ignored

    def _count_ids(self, names: list[Hashable], digests: Array, ids: Array) -> None:
        fresh = self.ids.take(names, digests, ids)
        self._count(*(int(fresh[field].sum()) for field in ("rows", "dropped", "ignored")))

    @property
    def _is_used(self) -> bool:
        return bool(self.rows or self.dropped or self.ignored or self.ids.codes)

    def _check_ids(self, given: bool) -> None:
        if given != bool(self.ids.codes) and self._is_used:
            raise InputError("some batches have id= and others have none; give it with every batch.")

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
        if self.state and type(self.state) is not kind:
            raise InputError(f"this accumulator holds {self.state.holds}, and cannot take {kind.holds}; use another.")
        return self.state or kind(self._options)

    def _check_room(self, rows: int) -> None:
        if self.rows + rows >= MOST_COUNTED:
            raise InputError("the batches' counts add up to more than the limit of 2**53 rows.")
