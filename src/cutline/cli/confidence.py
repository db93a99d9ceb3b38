"""`--predicted` with `--score`: the score is the probability of the predicted class."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import polars as pl

import cutline
from cutline.cli.inputs import FileColumn, Inputs
from cutline.errors import InputError, option, plural
from cutline.formatting import number, quoted, with_bounds
from cutline.inputs.columns import Sourced
from cutline.inputs.two_classes import implied_classes, name_classes
from cutline.render.model import Fact, Statistic
from cutline.render.view import View
from cutline.results.confusion import Confusion
from cutline.results.evaluation import Evaluation
from cutline.results.result import Fields
from cutline.results.table import statistics_of
from cutline.sources.files import find_class
from cutline.sources.files.profile import high_class, ranges_of
from cutline.stats.keys import MetricLike
from cutline.stats.probabilities import ProbabilityMetrics

TYPED_DIGITS = 12


def _ignored(inputs: Inputs) -> str | None:
    typed = inputs.data.ignore_index
    return None if typed is None else find_class(typed, inputs.classes)


def real_classes(inputs: Inputs) -> list[str]:
    unreal = {_ignored(inputs), *_synonyms(inputs)}
    return [label for label in inputs.classes if label not in unreal]


def _synonyms(inputs: Inputs) -> dict[str, str]:
    """Beside the labels 0 and 1, a pipeline's `NEGATIVE` and `POSITIVE` are those classes."""
    if len(inputs.classes) != 4 or len(true := inputs.read(inputs.label).values.drop_nulls().unique().to_list()) != 2:
        return {}
    own, other = implied_classes(true), implied_classes([label for label in inputs.classes if label not in true])
    return {other.positive: own.positive, other.negative: own.negative} if own and other else {}


def _read(inputs: Inputs, predicted: FileColumn) -> tuple[pl.DataFrame, Sourced]:
    """The rows, with no score where one is not to be used; and the column of scores."""
    score = inputs.read(inputs.extras["confidence"])
    true, guess = (inputs.read(place).values.cast(pl.String) for place in (inputs.label, predicted))
    guess = guess.replace(_synonyms(inputs))
    rows = pl.DataFrame({"true": true, "guess": guess, "score": score.values.cast(pl.Float64).fill_nan(None)})
    used = pl.col("true").is_not_null() & pl.col("true").ne_missing(_ignored(inputs))
    blank = rows.select(used & pl.col("guess").is_null()).to_series().arg_true()
    if len(blank) and inputs.data.missing != "drop":
        raise InputError(
            f"column {predicted.column!r} has {plural(len(blank), 'missing value')}, first at {score.place(blank[0])}. "
            f"Fill them in, or pass {option('missing', 'drop')}."
        )
    rows = rows.with_columns(pl.when(used & pl.col("guess").is_not_null()).then("score"))
    if len(outside := (~rows["score"].is_between(0, 1)).arg_true()):
        raise InputError(
            f"beside {option('predicted')}, the score is the probability of the predicted class, but {score.name} has "
            f"{plural(len(outside), 'value')} outside 0 to 1, first at {score.place(outside[0])}. "
            f"Leave out {option('score')} to judge the predicted classes alone."
        )
    return rows, score


def of_positive_class(inputs: Inputs, predicted: FileColumn) -> Sourced:
    """With two classes, the probability of one gives that of the other."""
    rows, score = _read(inputs, predicted)
    classes = real_classes(inputs)
    positive = name_classes(classes, inputs.pos_label(classes), inputs.read(inputs.label).name).positive
    flagged, given = rows["guess"] == str(positive), rows["score"]
    # 1 - 0.7 must be the 0.3 that a person would type, and tie with it.
    rest = (1 - given).round(TYPED_DIGITS).zip_with(given.round(TYPED_DIGITS) == given, 1 - given)
    turned = given.zip_with(flagged, rest)
    note = f"{score.name.removeprefix('column ')} is the probability of the predicted class, and was turned into that "
    note += f"of {quoted(positive)}."
    if (given < 0.5).any():  # which only a model with a cut of its own can give
        if not high_class(ranges_of(turned, flagged)) or high_class(ranges_of(given, flagged)) is not None:
            raise InputError(
                f"{score.name} is not the probability of the predicted class: it is below 0.5 at "
                f"{score.place((given < 0.5).arg_true()[0])}. If it is the score of the positive class, leave out "
                f"{option('predicted')}."
            )
        note += f" The predicted classes are those of {option('at', turned.filter(flagged).min())}."
    inputs.notes.append(note)
    return score._replace(values=turned, header=None)


def with_calibration(inputs: Inputs, predicted: FileColumn, labels: object, options: dict[str, Any]) -> "Calibrated":
    """With more classes, it is the probability that the prediction is right."""
    (rows, score), label, guess = _read(inputs, predicted), inputs.read(inputs.label), inputs.read(predicted)
    if inputs.data.missing == "drop":  # both results are then of the same rows
        guess = guess._replace(values=guess.values.set(rows["score"].is_null(), None))
    counted = cutline.confusion(label, guess, labels, **options)
    right = (rows["true"] == rows["guess"]).cast(pl.Int8).set(rows["true"].eq_missing(_ignored(inputs)), -1)
    options = options | {"ignore_index": -1}
    return Calibrated(counted, cutline.evaluate(right, score._replace(values=rows["score"]), **options))


class Calibrated(Confusion):
    """`top` evaluates the score as the probability that the predicted class is the true one."""

    top: Evaluation

    def __init__(self, counted: Confusion, top: Evaluation) -> None:
        vars(self).update(vars(counted), top=top)

    def statistics(self, metrics: Sequence[MetricLike] | None, view: View) -> Iterator[Statistic]:
        return chain(super().statistics(metrics, view), statistics_of(self.top, {"ece": ProbabilityMetrics.ece}))

    def fields(self, view: View) -> Fields:
        return super().fields(view) | {"ece": self.top.estimate("ece"), "mean_confidence": self._mean}

    def facts(self, view: View, remark: str = "") -> list[Fact]:
        error = with_bounds(self.top.estimate("ece"))
        said = f"{number(self._mean)} on average; calibration error {error}"
        return [*super().facts(view, remark), ("Confidence", said)]

    @property
    def _mean(self) -> float:
        return float(self.top.calibration(1).predicted[0])
