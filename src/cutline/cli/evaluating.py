"""From the inputs to the kind of result that their columns call for."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import cutline
from cutline.cli.inputs import Extras, FileColumn, Inputs
from cutline.errors import InputError, listing, option
from cutline.formatting import count, percent, quoted
from cutline.inputs.matching import columns_for
from cutline.render.model import Fact
from cutline.sources.memory import fits
from cutline.stats.agreement import MatrixMetric
from cutline.stats.count_metric import CountMetric
from cutline.stats.keys import Averaged
from cutline.stats.metric import Metric

if TYPE_CHECKING:
    from cutline.results.comparison import Comparison
    from cutline.results.confusion import Confusion

_PARAMETERS = {
    "weight": "sample_weight",
    "counts": "counts",
    "cluster": "cluster",
    "fold": "folds",
    "repeat": "repeats",
}


def kind_of(inputs: Inputs) -> str:
    """`hard`, `multilabel`, `multiclass` or `binary`."""
    if "confidence" in inputs.extras:
        from cutline.cli.confidence import real_classes

        require_memory(inputs, "predicted classes with their probabilities")
        return "binary" if len(real_classes(inputs)) <= 2 else "hard"
    if inputs.hard:
        return "hard"
    if inputs.multilabel:
        return "multilabel"
    if inputs.rivals and not _has_class_columns(inputs):
        return "binary"
    return "multiclass" if len(inputs.predictions[0]) > 1 else "binary"


def _has_class_columns(inputs: Inputs) -> bool:
    """Whether the several columns of each rival are its scores for the classes, and not so many models."""
    if len(inputs.predictions) < 2 or min(map(len, inputs.predictions)) < 2:
        return False
    require_memory(inputs, "the rows of a comparison")
    classes = inputs.classes
    named = all((columns_for(classes, columns) >= 0).all() for columns in inputs.predictions)
    return named or (len(classes) > 2 and inputs.data.pos_label is None)


def group_columns(by: Sequence[str], every: str | None) -> Extras:
    """The columns of `--by`, as `open_inputs` takes them."""
    if every is not None and not by:
        raise InputError(f"{option('every')} groups the dates of a column. Name it with {option('by')}.")
    return {f"by {place}" if place else "by": (name, "text") for place, name in enumerate(dict.fromkeys(by))}


def fold_columns(fold: str | None, repeat: str | None) -> Extras:
    if repeat is not None and fold is None:
        raise InputError("--repeat names the repeats of a cross-validation. Name its folds with --fold.")
    return {"fold": (fold, "text"), "repeat": (repeat, "text")}


def _groups(inputs: Inputs) -> list[FileColumn]:
    return [place for flag, place in inputs.extras.items() if flag.partition(" ")[0] == "by"]


def _group_options(inputs: Inputs, every: str | None) -> dict[str, Any]:
    if not (places := _groups(inputs)):
        return {}
    for place in places if every is None else ():
        place.table.refuse_ids(place.column)
    columns = {place.column: inputs.read(place) for place in places}
    return {"by": columns, "every": every}


def refuse_unused(inputs: Inputs, **given: object) -> None:
    """Refuse a flag that this kind of input has no use for, rather than ignore it."""
    what, unused = {
        "binary": ("one column of scores", ("logits", "classes")),
        "hard": ("predicted classes", ("at", "baseline_at", "curve", "logits", "direction")),
        "multiclass": ("a score for each class", ("at", "baseline_at", "pos_label", "direction")),
        "multilabel": ("several labels a row", ("logits", "pos_label", "classes")),
    }[kind_of(inputs)]
    given = {"pos_label": inputs.data.pos_label, "direction": inputs.data.direction == "lower"} | given
    given["classes"] = inputs.data.classes
    if "confidence" in inputs.extras and given["direction"]:
        what, unused = "the probability of the predicted class", ("direction",)
    elif _groups(inputs) and kind_of(inputs) != "binary":
        what, unused = f"groups of {what}", (*unused, "at", "curve")
    for name in unused:
        if given.get(name) is not None and given[name] is not False:
            raise InputError(f"{option(name)} does not apply to {what}. Leave it out.")


def evaluate_inputs(inputs: Inputs, logits: bool = False, every: str | None = None) -> Any:
    """The result for the first model."""
    if "fold" in inputs.extras and (kind_of(inputs) != "binary" or _groups(inputs)):
        raise InputError("here --fold takes one column of scores, and no --by. To see each fold, name it with --by.")
    kind, predictions = kind_of(inputs), inputs.predictions[0]
    if kind in ("binary", "hard"):
        return _of_one_column(inputs, only(predictions, "predicted"), every)
    require_memory(inputs, "several columns of scores")
    scores, options = _class_scores(inputs, predictions), _group_options(inputs, every) | row_options(inputs)
    if kind == "multilabel":
        return cutline.evaluate_multilabel(
            inputs.read_all(inputs.labels), scores, direction=direction(inputs), **options
        )
    return cutline.evaluate_multiclass(inputs.read(inputs.label), scores, listed_classes(inputs), logits, **options)


def _class_scores(inputs: Inputs, predictions: Mapping[str, FileColumn]) -> dict[str, Any]:
    if inputs.multilabel and inputs.labels.keys() != predictions.keys():
        raise InputError(
            f"the columns of labels are for {listing(list(inputs.labels))}, but those of scores for "
            f"{listing(list(predictions))}. Give a pattern for each, as in --label 'y_*' --score 'p_*'."
        )
    return inputs.read_all(predictions)


def only(predictions: dict[str, FileColumn], flag: str) -> FileColumn:
    first, *others = predictions.values()
    if others:
        columns = listing([place.column for place in predictions.values()])
        raise InputError(f"this takes one column, but {option(flag)} names {columns}. To rank them: cutline compare.")
    return first


def _of_one_column(inputs: Inputs, prediction: FileColumn, every: str | None) -> Any:
    needs_rows = _why_rows_are_needed(inputs)
    on_disk = not needs_rows and not _fits(inputs)
    options: dict[str, Any]
    if on_disk:
        columns: list[Any] = [inputs.label.column, prediction.column]
        options = {_PARAMETERS[flag]: place.column for flag, place in inputs.extras.items() if flag in _PARAMETERS}
        options |= {"missing": inputs.data.missing, "data": inputs.tables[0], "memory_limit": inputs.data.memory_limit}
        options |= {"by": [place.column for place in _groups(inputs)], "every": every} if _groups(inputs) else {}
    else:
        require_memory(inputs, needs_rows)
        options = _group_options(inputs, every) | row_options(inputs)
        columns = [inputs.read(inputs.label), inputs.read(prediction)]
    if "confidence" in inputs.extras:
        from cutline.cli import confidence

        if kind_of(inputs) == "hard" and "by" in options:
            raise InputError("groups of several classes take --predicted alone. Leave out --score.")
        if kind_of(inputs) == "hard":
            return confidence.with_calibration(inputs, prediction, listed_classes(inputs), options)
        columns[1] = confidence.of_positive_class(inputs, prediction)
    elif inputs.hard:
        return cutline.confusion(columns[0], columns[1], listed_classes(inputs), **options)
    options |= {"pos_label": inputs.pos_label([] if on_disk else inputs.classes), "direction": direction(inputs)}
    if "folds" in options:
        return cutline.evaluate_folds(*columns, **options)
    return (cutline.evaluate_groups if "by" in options else cutline.evaluate)(*columns, **options)


def _why_rows_are_needed(inputs: Inputs) -> str:
    """What keeps the inputs from being counted on disk, if anything does."""
    if len(inputs.tables) > 1 or len(inputs.predictions) > 1:
        return "rows that are paired with others"
    flags = [flag for flag in inputs.extras if flag not in ("weight", "counts") and (inputs.hard or flag[:2] != "by")]
    flags += ["ignore-index"] * (inputs.data.ignore_index is not None)
    return f"the rows, for --{flags[0]}," if flags else ""


def listed_classes(inputs: Inputs) -> list[str] | None:
    return None if inputs.data.classes is None else [name.strip() for name in inputs.data.classes.split(",")]


def direction(inputs: Inputs) -> Any:
    return inputs.data.direction or "higher"


def row_options(inputs: Inputs) -> dict[str, Any]:
    """The weights and clusters, as the library's functions take them."""
    columns = {_PARAMETERS[flag]: inputs.read(place) for flag, place in inputs.extras.items() if flag in _PARAMETERS}
    ignored = {} if inputs.data.ignore_index is None else {"ignore_index": inputs.data.ignore_index}
    return {**columns, **ignored, "missing": inputs.data.missing}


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
    return confusion.positive(inputs.pos_label(confusion.labels))


def decision_facts(inputs: Inputs, results: Mapping[str, Any], cuts: Mapping[str, Any]) -> list[Fact]:
    """What metrics such as recall refer to, and how many rows each model flags. A model alone has the name ''."""
    kind = kind_of(inputs)
    positive = positive_class(inputs, next(iter(results.values()))) if kind == "hard" else None
    facts = [] if positive is None else [("Positive", quoted(positive))]
    lower = [name for name, result in results.items() if kind == "binary" and result.direction == "lower"]
    for name, result in results.items():
        if kind == "binary" and cuts[name] is not None:
            counts = (result.pooled if "fold" in inputs.extras else result).at(cuts[name])
            label, said = "Cut", f"flag {counts.condition}, which is"
        elif positive is not None and positive in result.labels:
            counts, label, said = result[positive], "Flagged", ""
        else:
            continue
        rows = f"{count(counts.tp + counts.fp)} of {count(counts.positives + counts.negatives)}"
        rows += " by weight" if "weight" in inputs.extras else " rows"
        said = " ".join(filter(None, [name and f"{name}:", said, f"{rows} ({percent(counts.flagged_share)})"]))
        facts.append((label, said))
    if not facts and 0 < len(lower) < len(results):
        return [("Direction", f"lower scores mean positive for {listing(lower, len(lower))}, and higher for the rest")]
    return facts


def is_of_decisions(metric: Metric) -> bool:
    """Whether it takes a threshold or predicted classes, and not scores."""
    return isinstance(metric.of if isinstance(metric, Averaged) else metric, CountMetric | MatrixMetric)


def is_of_top_class(inputs: Inputs, metric: Metric) -> bool:
    """The one metric of scores that the probability of the predicted class gives, among several classes."""
    return metric.name == "ece" and "confidence" in inputs.extras


def cut_for(metric: Metric, cut: Any) -> Any:
    """The cut that was given, or else the metric's own, as net benefit has its risk."""
    counted = metric.of if isinstance(metric, Averaged) else metric
    return counted.default_threshold if cut is None and isinstance(counted, CountMetric) else cut


def require_fitting(inputs: Inputs, metric: Metric, cut: Any, averages: bool = False) -> None:
    """Refuse, before the rows are read, a metric that these columns cannot give. `averages` are over groups."""
    kind, counted = kind_of(inputs), is_of_decisions(metric)
    if kind == "hard" and not counted and not is_of_top_class(inputs, metric):
        wanted = "a score for each class" if "confidence" in inputs.extras else "scores"
        raise InputError(
            f"{metric.name} needs {wanted}, and these are predicted classes. "
            f"Pass {option('score')} in place of {option('predicted')}."
        )
    if kind in ("binary", "multilabel") and counted and cut_for(metric, cut) is None:
        raise InputError(f"{metric.name} needs a threshold. Add {option('at', 0.5)}, or a saved cut.")
    if kind == "binary" and isinstance(metric, Averaged) and not (averages and _groups(inputs)):
        raise InputError(f"one column of scores has no {metric.average} average. Name {metric.of.name} itself.")


class Rival(NamedTuple):
    """One model of a comparison. A cut or a direction that was not given is None."""

    places: dict[str, FileColumn]
    cut: Any
    direction: Any


def compare_inputs(
    inputs: Inputs, rivals: Mapping[str, Rival], metric: Metric, method: str | None = None, logits: bool = False
) -> "Comparison":
    kind, options = kind_of(inputs), {"labels": listed_classes(inputs), "logits": logits, **row_options(inputs)}
    if kind in ("binary", "hard"):
        options["pos_label"] = inputs.pos_label(inputs.classes)
    cuts = {name: rival.cut for name, rival in rivals.items() if is_of_decisions(metric)}
    for key, each in {"at": cuts, "direction": {name: rival.direction for name, rival in rivals.items()}}.items():
        if (given := set(each.values())) - {None}:
            options[key] = given.pop() if len(given) == 1 else each
    if kind in ("binary", "hard"):
        models: Any = {name: inputs.read(only(rival.places, "score")) for name, rival in rivals.items()}
    else:
        models = {name: _class_scores(inputs, rival.places) for name, rival in rivals.items()}
    truth = inputs.read_all(inputs.labels) if kind == "multilabel" else inputs.read(inputs.label)
    return cutline.compare(truth, models, metric, method, **options)
