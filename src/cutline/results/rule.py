"""Decisions apart from the rows that chose them, and the small JSON files that keep them."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any

import numpy as np

from cutline.arrays import Array, namespace, to_host
from cutline.errors import InputError, listing
from cutline.inputs.columns import Column, as_numbers, read_numbers, unwrap
from cutline.inputs.gate import Direction, check_direction
from cutline.inputs.tables import paired_by_name, read_table
from cutline.results.fingerprint import Fingerprint
from cutline.stats.thresholds import Threshold, flags, read_threshold

FORMAT = 2  # a single cut is still written as 1, which every version reads
LARGEST_FILE = 1 << 26
OUTCOMES = ("clear", "review", "flag")


class _Saved:
    def as_saved(self) -> dict[str, Any]:
        """The keys of its file."""
        raise NotImplementedError

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it for `load_cut`, whole or not at all."""
        import json

        from cutline.sources.output import write_text

        write_text(path, json.dumps({"format": 1} | self.as_saved(), indent=2, ensure_ascii=False) + "\n")


@dataclass(frozen=True)
class Rule(_Saved):
    """Flag a row as `pos_label` when its score is at or beyond `threshold`. A threshold of None flags nobody."""

    threshold: float | None
    direction: Direction
    pos_label: Any
    floors: tuple[str, ...] = field(default=(), init=False, compare=False, repr=False)  # such as "recall >= 0.9"
    in_each_group: bool = field(default=False, init=False, compare=False, repr=False)  # where the floors are to hold
    chosen_on: Fingerprint | None = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_direction(self.direction)
        vars(self)["threshold"] = read_threshold(self.threshold)

    def chosen(self, on: Fingerprint | None, floors: Iterable[str] = (), in_each_group: bool = False) -> "Rule":
        """The same rule, knowing which rows chose it and what it was to meet."""
        rule = replace(self)
        vars(rule).update(chosen_on=on, floors=tuple(floors), in_each_group=in_each_group)
        return rule

    def predict(self, scores: object) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """Whether each score is flagged, as booleans. One score gives one boolean, and a batch of masks its shape."""
        shape = () if isinstance(scores, Number) else getattr(scores, "shape", None)
        if flattened := shape is not None and len(shape) not in (1, 2):
            column = unwrap(scores, "scores")
            column.flatten()
        column = _complete(as_numbers(column) if flattened else read_numbers(scores, "scores"))
        flagged = flags(column.values, self.threshold, column.type_name, self.direction)
        return namespace(flagged).reshape(flagged, shape)[()] if flattened else flagged

    def as_saved(self) -> dict[str, Any]:
        threshold: Threshold = self.threshold
        if threshold is not None and not isinstance(threshold, int):
            if float(threshold) != threshold:
                raise InputError(f"the threshold {threshold!r} has more digits than a cut file holds.")
            threshold = float(threshold) if math.isfinite(threshold) else str(float(threshold))
        label = self.pos_label if isinstance(self.pos_label, str | int | float) else str(self.pos_label)
        known: dict[str, Any] = {"floors": self.floors, "chosen_on": self.chosen_on and self.chosen_on._asdict()}
        known["in_each_group"] = self.in_each_group
        fields = {"threshold": threshold, "direction": self.direction, "pos_label": label}
        return fields | {key: value for key, value in known.items() if value}


@dataclass(frozen=True)
class ZoneRule(_Saved):
    """A row is cleared unless `clear` flags it, and is flagged if `flag` does. The rest are for review."""

    clear: Rule
    flag: Rule

    def __post_init__(self) -> None:
        if (self.clear.direction, self.clear.pos_label) != (self.flag.direction, self.flag.pos_label):
            raise InputError("the two cuts of a grey zone must have one direction and one positive class.")
        sign = 1 if self.direction == "higher" else -1
        clear, flag = (math.inf if one.threshold is None else sign * one.threshold for one in (self.clear, self.flag))
        if clear > flag:
            raise InputError("the cut that flags is looser than the one that clears. Swap them.")

    @property
    def direction(self) -> Direction:
        return self.clear.direction

    @property
    def pos_label(self) -> Any:
        return self.clear.pos_label

    def predict(self, scores: object) -> np.ndarray[Any, np.dtype[np.str_]]:
        """`"clear"`, `"review"` or `"flag"` for each score."""
        uncleared, flagged = (rule.predict(scores) for rule in (self.clear, self.flag))
        return np.array(OUTCOMES)[np.add(to_host(uncleared), to_host(flagged), dtype=np.int8)]

    def as_saved(self) -> dict[str, Any]:
        return {"format": 2, "kind": "zone", "clear": self.clear.as_saved(), "flag": self.flag.as_saved()}


@dataclass(frozen=True)
class LabelRules(_Saved):
    """A rule for each label, which is that rule's `pos_label`."""

    rules: tuple[Rule, ...]

    def __post_init__(self) -> None:
        vars(self)["rules"] = tuple(self.rules)
        if len({rule.direction for rule in self.rules}) != 1 or len(set(self.labels)) < len(self.rules):
            raise InputError("cuts by label must have one direction, and each a label of its own.")

    @property
    def direction(self) -> Direction:
        return self.rules[0].direction

    @property
    def labels(self) -> list[Any]:
        return [rule.pos_label for rule in self.rules]

    def predict(self, scores: object) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """Booleans, with a column for each of `labels`. Named columns of scores pair up with them by name."""
        table = _complete(read_table(scores, "scores"))
        if (width := table.values.shape[1]) != len(self.rules):
            raise InputError(f"{table.name} has {width} columns, but the cuts are for {listing(self.labels)}.")
        cuts = Column(table.values, "the cuts")
        cuts.headers = self.labels
        columns: list[Array] = [
            flags(table.values[:, place], rule.threshold, table.type_name, rule.direction)
            for place, rule in zip(paired_by_name(cuts, table).tolist(), self.rules)
        ]
        return namespace(table.values).stack(columns, axis=1)

    def as_saved(self) -> dict[str, Any]:
        return {"format": 2, "kind": "labels", "cuts": [rule.as_saved() for rule in self.rules]}


AnyRule = Rule | ZoneRule | LabelRules


def _complete(scores: Column) -> Column:
    if scores.missing is not None:
        raise InputError(f"{scores.name} has {scores.where(scores.missing, 'missing value')}. Fill them in.")
    return scores


def load_cut(path: str | os.PathLike[str]) -> Any:
    """Read a saved `Rule`, `ZoneRule` or `LabelRules`, to `predict` with it or to recheck it with `at`."""
    import json

    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load_cut takes the path of a saved cut, not {path!r}.")

    def damaged(cause: str) -> InputError:
        return InputError(f"{path} is damaged or is not a cut file: {cause}. Choose the cut and save it again.")

    try:
        with open(os.path.expanduser(path), "rb") as file:
            fields = json.loads(file.read(LARGEST_FILE))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise damaged("it is not JSON") from None
    if not isinstance(fields, dict) or type(fields.get("format")) is not int or fields["format"] < 1:
        raise damaged("it has no format number")
    if fields["format"] > FORMAT:
        raise InputError(f"{path} has format {fields['format']}, but this cutline reads up to {FORMAT}. Upgrade it.")
    try:
        return _read_rule(fields) if fields["format"] == 1 else _read_several(fields)
    except InputError as error:
        raise damaged(str(error).partition(".")[0]) from None


def _read_several(fields: dict[str, Any]) -> ZoneRule | LabelRules:
    if fields.get("kind") == "zone":
        return ZoneRule(_read_rule(fields.get("clear")), _read_rule(fields.get("flag")))
    if fields.get("kind") == "labels" and isinstance(fields.get("cuts"), list):
        return LabelRules(tuple(map(_read_rule, fields["cuts"])))
    raise InputError("it holds neither a grey zone nor cuts by label")


def _read_rule(fields: object) -> Rule:
    if not isinstance(fields, dict):
        raise InputError("one of its cuts is missing")
    threshold = fields.get("threshold", math.nan)
    threshold = float(threshold) if threshold in ("inf", "-inf") else threshold
    if threshold is not None and (type(threshold) not in (int, float) or threshold != threshold):
        raise InputError("its threshold is not a number")
    if fields.get("direction") not in ("higher", "lower"):
        raise InputError("its direction is not 'higher' or 'lower'")
    label = fields.get("pos_label")
    if not isinstance(label, str | int | float) or label != label:
        raise InputError("it names no positive class")
    floors, on = fields.get("floors", []), fields.get("chosen_on")
    if not (isinstance(floors, list) and all(isinstance(floor, str) for floor in floors)):
        raise InputError("its floors are not a list of conditions")
    if on is not None and not (isinstance(on, dict) and on.keys() >= {*Fingerprint._fields}):
        raise InputError("its chosen_on is not a fingerprint")
    chosen_on = None if on is None else Fingerprint(on["rows"], on["digest"])
    return Rule(threshold, fields["direction"], label).chosen(chosen_on, floors, fields.get("in_each_group") is True)
