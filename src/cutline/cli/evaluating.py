"""From a sample to the kind of result that its columns call for."""

from typing import TYPE_CHECKING, Any

import cutline
from cutline.cli.sample import Place, Sample
from cutline.errors import InputError, listing, option
from cutline.inputs.two_classes import implied_classes
from cutline.render.summary.words import condition, quoted
from cutline.sources.memory import fits
from cutline.stats.metric import CountMetric, Metric

if TYPE_CHECKING:
    from cutline.results.confusion import Confusion

_PARAMETERS = {"weight": "sample_weight", "counts": "counts", "cluster": "cluster", "by": "by"}


def kind_of(sample: Sample) -> str:
    """`hard`, `multilabel`, `multiclass` or `binary`."""
    if sample.hard:
        return "hard"
    if sample.multilabel:
        return "multilabel"
    return "multiclass" if len(sample.predictions[0]) > 1 and not sample.rivals else "binary"


def refuse_unused(sample: Sample, **given: object) -> None:
    """Refuse a flag that this kind of input has no use for, rather than ignore it."""
    what, unused = {
        "binary": ("one column of scores", ("logits",)),
        "hard": ("predicted classes", ("at", "by", "curve", "logits", "direction")),
        "multiclass": ("a score for each class", ("at", "by", "pos_label", "direction")),
        "multilabel": ("several labels a row", ("by", "logits", "pos_label")),
    }[kind_of(sample)]
    given |= {"pos_label": sample.data.pos_label, "direction": sample.data.direction == "lower"}
    for name in unused:
        if given.get(name) is not None and given[name] is not False:
            raise InputError(f"{option(name)} does not apply to {what}. Leave it out.")


def evaluate_sample(sample: Sample, logits: bool = False) -> Any:
    """The result for the first model."""
    kind, predictions = kind_of(sample), sample.predictions[0]
    if kind in ("binary", "hard"):
        return _of_one_column(sample, only(predictions, "predicted"))
    require_memory(sample, "several columns of scores")
    scores = sample.read_all(predictions)
    if kind == "multilabel":
        labels = sample.read_all(sample.labels)
        if labels.keys() != scores.keys():
            raise InputError(
                f"the columns of labels are for {listing(list(labels))}, but those of scores for "
                f"{listing(list(scores))}. Give a pattern for each, as in --label 'y_*' --score 'p_*'."
            )
        return cutline.evaluate_multilabel(labels, scores, direction=direction(sample), **row_options(sample))
    return cutline.evaluate_multiclass(sample.read(sample.label), scores, logits=logits, **row_options(sample))


def only(predictions: dict[str, Place], flag: str) -> Place:
    first, *others = predictions.values()
    if others:
        columns = listing([place.column for place in predictions.values()])
        raise InputError(f"this takes one column, but {option(flag)} names {columns}. To rank them: cutline compare.")
    return first


def _of_one_column(sample: Sample, prediction: Place) -> Any:
    needs_rows = _why_rows_are_needed(sample)
    on_disk = not needs_rows and not _fits(sample)
    options: dict[str, Any]
    if on_disk:
        columns: list[Any] = [sample.label.column, prediction.column]
        options = {_PARAMETERS[flag]: place.column for flag, place in sample.extras.items() if flag in _PARAMETERS}
        options |= {"missing": sample.data.missing, "data": sample.tables[0], "memory_limit": sample.data.memory_limit}
    else:
        require_memory(sample, needs_rows)
        if by := sample.extras.get("by"):
            by.table.refuse_ids(by.column)
        columns, options = [sample.read(sample.label), sample.read(prediction)], row_options(sample)
    if sample.hard:
        return cutline.confusion(*columns, **options)
    options |= {"pos_label": sample.pos_label([] if on_disk else sample.classes), "direction": direction(sample)}
    return (cutline.evaluate_groups if "by" in options else cutline.evaluate)(*columns, **options)


def _why_rows_are_needed(sample: Sample) -> str:
    """What keeps the sample from being counted on disk, if anything does."""
    if len(sample.tables) > 1 or len(sample.predictions) > 1:
        return "rows that are paired with others"
    flags = [flag for flag in sample.extras if flag not in ("weight", "counts", "by")]
    return f"the rows, for --{flags[0]}," if flags else ""


def direction(sample: Sample) -> Any:
    return sample.data.direction or "higher"


def row_options(sample: Sample) -> dict[str, Any]:
    """The weights, clusters and groups, as the library's functions take them."""
    columns = {_PARAMETERS[flag]: sample.read(place) for flag, place in sample.extras.items() if flag in _PARAMETERS}
    return {**columns, "missing": sample.data.missing}


def _fits(sample: Sample) -> bool:
    return fits(sample.tables[0].estimated_rows, sample.width, sample.data.memory_limit)


def require_memory(sample: Sample, what: str) -> None:
    """A limit that the user set is kept. Without one, it is worth trying."""
    if not _fits(sample) and sample.data.memory_limit is not None:
        raise InputError(
            f"{what} must be held in memory, and about {sample.tables[0].estimated_rows:,} rows would pass "
            f"{option('memory_limit', sample.data.memory_limit)}. Raise the limit, or use fewer rows."
        )


def positive_class(sample: Sample, confusion: "Confusion") -> Any:
    """Of two predicted classes, the one that was named or that the labels imply. Else None."""
    labels, typed = confusion.labels, sample.pos_label(confusion.labels)
    if typed is not None and typed not in labels:
        raise InputError(f"{option('pos_label', typed)} is not among the classes, {listing(labels)}.")
    implied = implied_classes(labels)
    return typed if typed is not None else implied.positive if implied and implied.positive in labels else None


def decision_facts(result: Any, sample: Sample, cut: Any) -> list[tuple[str, str]]:
    """What metrics such as recall refer to: the cut, or the positive one of the predicted classes."""
    if sample.hard and (positive := positive_class(sample, result)) is not None:
        return [("Positive", quoted(positive))]
    return [("Cut", f"flag {condition(result.at(cut))}")] if cut is not None and kind_of(sample) == "binary" else []


def require_fitting(sample: Sample, metric: Metric, average: str | None, cut: Any) -> None:
    """Refuse, before the rows are read, a metric that these columns cannot give."""
    kind, counted = kind_of(sample), isinstance(metric, CountMetric)
    if kind == "hard" and not counted:
        raise InputError(f"{metric.name} needs scores, and these are predicted classes. Pass {option('score')}.")
    if kind in ("binary", "multilabel") and counted and cut is None:
        raise InputError(f"{metric.name} needs a threshold. Add {option('at', 0.5)}, or a saved cut.")
    if kind == "binary" and average:
        raise InputError(f"one column of scores has no {average} average. Name {metric.name} itself.")


def compare_sample(sample: Sample, models: dict[str, Place], metric: Metric, cut: Any, **options: Any) -> Any:
    """`models` are columns of the sample, by name."""
    options |= {"at": cut if isinstance(metric, CountMetric) else None, **row_options(sample)}
    options |= {"pos_label": sample.pos_label(sample.classes), "direction": direction(sample)}
    return cutline.compare(sample.read(sample.label), sample.read_all(models), metric, **options)
