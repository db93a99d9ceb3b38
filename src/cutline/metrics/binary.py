"""One score a row: which class is positive under each of scikit-learn's conventions, and the tally."""

from collections.abc import Callable, Hashable

from cutline.arrays import Array, namespace
from cutline.counting.build import build_tally
from cutline.counting.tally import Rows, Tally
from cutline.errors import InputError, listing, option
from cutline.inputs.columns import Column
from cutline.inputs.labels import distinct, plain
from cutline.inputs.two_classes import split_classes
from cutline.metrics.targets import line_up, read_classes, read_scores, refuse_infinite

Convention = Callable[[list[Hashable], object], object]  # the sorted classes and pos_label -> the positive class


def greater_class(classes: list[Hashable], pos_label: object) -> object:
    """As `roc_auc_score` has it: the greater of two classes."""
    _require_two(classes)
    return classes[-1]


def named_of_two(classes: list[Hashable], pos_label: object) -> object:
    """As `average_precision_score` has it: `pos_label`, among two classes."""
    _require_two(classes)
    return named_class(classes, pos_label)


def named_or_greater(classes: list[Hashable], pos_label: object) -> object:
    """As `brier_score_loss` has it: `pos_label`, or else the greater of two numbers."""
    greater = pos_label is None and not isinstance(classes[0], str)
    return (greater_class if greater else named_of_two)(classes, pos_label)


def named_class(classes: list[Hashable], pos_label: object) -> object:
    """As the curves have it: `pos_label`, against all other classes."""
    if pos_label is None:
        advice = f"say which class is positive, as in {option('pos_label', classes[-1])}"
        raise InputError(f"y_true holds {listing(classes)}; {advice}.")
    if len(classes) > 1 and pos_label not in classes:
        raise InputError(f"{option('pos_label', plain(pos_label))} is not among the classes, {listing(classes)}.")
    return pos_label


def _require_two(classes: list[Hashable]) -> None:
    if len(classes) > 2:
        raise InputError(
            f"y_true holds {len(classes):,} classes ({listing(classes)}), but one score a row needs two. "
            "Give a column of scores for each class."
        )


def positive_rows(truth: Column, pos_label: object, convention: Convention) -> Array:
    if truth.classes is None and (pos_label is None or pos_label == 1):
        try:
            return split_classes(truth, None)[0]  # on 0/1 and -1/1 every convention agrees with the gate's quick one
        except InputError:
            pass
    classes, codes = distinct(truth)
    implied = pos_label is None and (set(classes) <= {0, 1} or set(classes) <= {-1, 1})
    positive = 1 if implied else convention(classes, pos_label)
    if positive in classes:
        return codes == classes.index(positive)
    return namespace(codes).zeros_like(codes, dtype=namespace(codes).bool)


def count_scores(
    y_true: object, y_score: object, sample_weight: object, pos_label: object, convention: Convention
) -> Tally:
    columns = truth, scores = [read_classes(y_true, "y_true"), read_scores(y_score, "y_score")]
    line_up(columns)
    truth.values = positive_rows(truth, pos_label, convention)
    weights = None if sample_weight is None else line_up(columns, sample_weight).sample_weight
    refuse_infinite(scores)
    return build_tally(Rows(truth.values, scores.values, None, weights), "higher", scores.type_name, scores.ends)
