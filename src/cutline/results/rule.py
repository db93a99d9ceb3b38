"""A threshold apart from the rows that chose it, and the small JSON file that keeps it."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from numbers import Number
from typing import Any

import numpy as np

from cutline.arrays import namespace
from cutline.errors import InputError
from cutline.inputs.columns import as_numbers, read_numbers, unwrap
from cutline.inputs.gate import Direction, check_direction
from cutline.results.fingerprint import Fingerprint
from cutline.stats.thresholds import Threshold, flags, read_threshold

FORMAT = 1
LARGEST_FILE = 1 << 20


@dataclass(frozen=True)
class Rule:
    """Flag a row as `pos_label` when its score is at or beyond `threshold`. A threshold of None flags nobody."""

    threshold: float | None
    direction: Direction
    pos_label: Any
    floors: tuple[str, ...] = field(default=(), init=False, compare=False, repr=False)  # such as "recall >= 0.9"
    chosen_on: Fingerprint | None = field(default=None, init=False, compare=False, repr=False)

    def __post_init__(self) -> None:
        check_direction(self.direction)
        vars(self)["threshold"] = read_threshold(self.threshold)

    def chosen(self, on: Fingerprint | None, floors: Iterable[str] = ()) -> "Rule":
        """The same rule, knowing which rows chose it and what it was to meet."""
        rule = replace(self)
        vars(rule).update(chosen_on=on, floors=tuple(floors))
        return rule

    def predict(self, scores: object) -> np.ndarray[Any, np.dtype[np.bool_]]:
        """Whether each score is flagged, as booleans. One score gives one boolean, and a batch of masks its shape."""
        shape = () if isinstance(scores, Number) else getattr(scores, "shape", None)
        if flattened := shape is not None and len(shape) not in (1, 2):
            column = unwrap(scores, "scores")
            column.flatten()
        column = as_numbers(column) if flattened else read_numbers(scores, "scores")
        if column.missing is not None:
            raise InputError(f"{column.name} has {column.where(column.missing, 'missing value')}. Fill them in.")
        flagged = flags(column.values, self.threshold, column.type_name, self.direction)
        return namespace(flagged).reshape(flagged, shape)[()] if flattened else flagged

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the rule for `load_cut`, whole or not at all."""
        import json

        from cutline.sources.output import write_text

        threshold: Threshold = self.threshold
        if threshold is not None and not isinstance(threshold, int):
            if float(threshold) != threshold:
                raise InputError(f"the threshold {threshold!r} has more digits than a cut file holds.")
            threshold = float(threshold) if math.isfinite(threshold) else str(float(threshold))
        label = self.pos_label if isinstance(self.pos_label, str | int | float) else str(self.pos_label)
        fields: dict[str, Any] = {
            "format": FORMAT,
            "threshold": threshold,
            "direction": self.direction,
            "pos_label": label,
        }
        fields |= {"floors": self.floors} if self.floors else {}
        fields |= {"chosen_on": self.chosen_on._asdict()} if self.chosen_on else {}
        text = json.dumps(fields, indent=2, ensure_ascii=False) + "\n"
        write_text(path, text)


def load_cut(path: str | os.PathLike[str]) -> Rule:
    """Read a saved cut, to `predict` with it or to recheck it with `Evaluation.at`."""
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
    threshold = fields.get("threshold", math.nan)
    threshold = float(threshold) if threshold in ("inf", "-inf") else threshold
    if threshold is not None and (type(threshold) not in (int, float) or threshold != threshold):
        raise damaged("its threshold is not a number")
    if fields.get("direction") not in ("higher", "lower"):
        raise damaged("its direction is not 'higher' or 'lower'")
    label = fields.get("pos_label")
    if not isinstance(label, str | int | float) or label != label:
        raise damaged("it names no positive class")
    floors, on = fields.get("floors", []), fields.get("chosen_on")
    if not (isinstance(floors, list) and all(isinstance(floor, str) for floor in floors)):
        raise damaged("its floors are not a list of conditions")
    if on is not None and not (isinstance(on, dict) and on.keys() >= {*Fingerprint._fields}):
        raise damaged("its chosen_on is not a fingerprint")
    return Rule(threshold, fields["direction"], label).chosen(on and Fingerprint(on["rows"], on["digest"]), floors)
