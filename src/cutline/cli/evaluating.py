"""From the inputs to the kind of result that their columns call for."""

from typing import TYPE_CHECKING, Any

import cutline
from cutline.cli.inputs import FileColumn, Inputs
from cutline.errors import InputError, listing, option
from cutline.formatting import quoted
from cutline.inputs.two_classes import implied_classes
from cutline.sources.memory import fits
from cutline.stats.agreement import MatrixMetric
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import Averaged
from cutline.stats.metric import Metric

if TYPE_CHECKING:
    from cutline.results.comparison import Comparison
    from cutline.results.confusion import Confusion

_PARAMETERS = {"weight": "sample_weight", "counts": "counts", "cluster": "cluster", "by": "by"}


def kind_of(inputs: Inputs) -> str:
    """`hard`, `multilabel`, `multiclass` or `binary`."""
    if inputs.hard:
        return "hard"
    if inputs.multilabel:
        return "multilabel"
    return "multiclass" if len(inputs.predictions[0]) > 1 and not inputs.rivals else "binary"


def refuse_unused(inputs: Inputs, **given: object) -> None:
    """Refuse a flag that this kind of input has no use for, rather than ignore it."""
    what, unused = {
        "binary": ("one column of scores", ("logits",)),
        "hard": ("predicted classes", ("at", "by", "curve", "logits", "direction")),
        "multiclass": ("a score for each class", ("at", "by", "pos_label", "direction")),
        "multilabel": ("several labels a row", ("by", "logits", "pos_label")),
    }[kind_of(inputs)]
    given |= {"pos_label": inputs.data.pos_label, "direction": inputs.data.direction == "lower"}
    for name in unused:
        if given.get(name) is not None and given[name] is not False:
            raise InputError(f"{option(name)} does not apply to {what}. Leave it out.")


def evaluate_inputs(inputs: Inputs, logits: bool = False) -> Any:
    """The result for the first model."""
    kind, predictions = kind_of(inputs), inputs.predictions[0]
    if kind in ("binary", "hard"):
        return _of_one_column(inputs, only(predictions, "predicted"))
    require_memory(inputs, "several columns of scores")
    scores = inputs.read_all(predictions)
    if kind == "multilabel":
        labels = inputs.read_all(inputs.labels)
        if labels.keys() != scores.keys():
            raise InputError(
                f"the columns of labels are for {listing(list(labels))}, but those of scores for "
                f"{listing(list(scores))}. Give a pattern for each, as in --label 'y_*' --score 'p_*'."
            )
        return cutline.evaluate_multilabel(labels, scores, direction=direction(inputs), **row_options(inputs))
    return cutline.evaluate_multiclass(inputs.read(inputs.label), scores, logits=logits, **row_options(inputs))


def only(predictions: dict[str, FileColumn], flag: str) -> FileColumn:
    first, *others = predictions.values()
    if others:
        columns = listing([place.column for place in predictions.values()])
        raise InputError(f"this takes one column, but {option(flag)} names {columns}. To rank them: cutline compare.")
    return first


def _of_one_column(inputs: Inputs, prediction: FileColumn) -> Any:
    needs_rows = _why_rows_are_needed(inputs)
    on_disk = not needs_rows and not _fits(inputs)
    options: dict[str, Any]
    if on_disk:
        columns: list[Any] = [inputs.label.column, prediction.column]
        options = {_PARAMETERS[flag]: place.column for flag, place in inputs.extras.items() if flag in _PARAMETERS}
        options |= {"missing": inputs.data.missing, "data": inputs.tables[0], "memory_limit": inputs.data.memory_limit}
    else:
        require_memory(inputs, needs_rows)
        if by := inputs.extras.get("by"):
            by.table.refuse_ids(by.column)
        columns, options = [inputs.read(inputs.label), inputs.read(prediction)], row_options(inputs)
    if inputs.hard:
        return cutline.confusion(*columns, **options)
    options |= {"pos_label": inputs.pos_label([] if on_disk else inputs.classes), "direction": direction(inputs)}
    return (cutline.evaluate_groups if "by" in options else cutline.evaluate)(*columns, **options)


def _why_rows_are_needed(inputs: Inputs) -> str:
    """What keeps the inputs from being counted on disk, if anything does."""
    if len(inputs.tables) > 1 or len(inputs.predictions) > 1:
        return "rows that are paired with others"
    flags = [flag for flag in inputs.extras if flag not in ("weight", "counts", "by")]
    return f"the rows, for --{flags[0]}," if flags else ""


def direction(inputs: Inputs) -> Any:
    return inputs.data.direction or "higher"


def row_options(inputs: Inputs) -> dict[str, Any]:
    """The weights, clusters and groups, as the library's functions take them."""
    columns = {_PARAMETERS[flag]: inputs.read(place) for flag, place in inputs.extras.items() if flag in _PARAMETERS}
    return {**columns, "missing": inputs.data.missing}


def _fits(inputs: Inputs) -> bool:
    return fits(inputs.tables[0].estimated_rows, inputs.width, inputs.data.memory_limit)


def require_memory(inputs: Inputs, what: str) -> None:
    """A limit that the user set is kept. Without one, it is worth trying."""
    if not _fits(inputs) and inputs.data.memory_limit is not None:
        raise InputError(
            f"{what} must be held in memory, and about {inputs.tables[0].estimated_rows:,} rows would pass "
            f"{option('memory_limit', inputs.data.memory_limit)}. Raise the limit, or use fewer rows."
        )


def positive_class(inputs: Inputs, confusion: "Confusion") -> Any:
    """Of two predicted classes, the one that was named or that the labels imply. Else None."""
    labels, typed = confusion.labels, inputs.pos_label(confusion.labels)
    if typed is not None and typed not in labels:
        raise InputError(f"{option('pos_label', typed)} is not among the classes, {listing(labels)}.")
    implied = implied_classes(labels)
    return typed if typed is not None else implied.positive if implied and implied.positive in labels else None


def decision_facts(result: Any, inputs: Inputs, cut: Any) -> list[tuple[str, str]]:
    """What metrics such as recall refer to: the cut, or the positive one of the predicted classes."""
    if inputs.hard and (positive := positive_class(inputs, result)) is not None:
        return [("Positive", quoted(positive))]
    return [("Cut", f"flag {result.at(cut).condition}")] if cut is not None and kind_of(inputs) == "binary" else []


def is_of_decisions(metric: Metric) -> bool:
    """Whether it takes a threshold or predicted classes, and not scores."""
    return isinstance(metric.of if isinstance(metric, Averaged) else metric, CountMetric | MatrixMetric)


def require_fitting(inputs: Inputs, metric: Metric, cut: Any) -> None:
    """Refuse, before the rows are read, a metric that these columns cannot give."""
    kind, counted = kind_of(inputs), is_of_decisions(metric)
    if kind == "hard" and not counted:
        raise InputError(f"{metric.name} needs scores, and these are predicted classes. Pass {option('score')}.")
    if kind in ("binary", "multilabel") and counted and cut is None:
        raise InputError(f"{metric.name} needs a threshold. Add {option('at', 0.5)}, or a saved cut.")
    if kind == "binary" and isinstance(metric, Averaged):
        raise InputError(f"one column of scores has no {metric.average} average. Name {metric.of.name} itself.")


def compare_inputs(
    inputs: Inputs, models: dict[str, FileColumn], metric: Metric, cut: object, method: str | None = None
) -> "Comparison":
    """`models` are columns of the inputs, by name."""
    options = {"at": cut if is_of_decisions(metric) else None, **row_options(inputs)}
    options |= {"pos_label": inputs.pos_label(inputs.classes), "direction": direction(inputs)}
    return cutline.compare(inputs.read(inputs.label), inputs.read_all(models), metric, method, **options)
