"""`cutline report`."""

from collections.abc import Sequence
from typing import Annotated

from cutline.cli.options import (
    At,
    By,
    Curve,
    Data,
    Errors,
    Every,
    File,
    Fold,
    Logits,
    Outputs,
    Predicted,
    Prevalence,
    Repeat,
    repeated,
)


def report(
    file: File,
    data: Data,
    outputs: Outputs,
    predicted: Predicted = None,
    metric: Annotated[
        Sequence[str], repeated("KEY", "Also give this metric, such as recall@fpr=0.01. It may repeat.")
    ] = (),
    at: At = None,
    prevalence: Prevalence = None,
    by: By = (),
    every: Every = None,
    fold: Fold = None,
    repeat: Repeat = None,
    logits: Logits = False,
    curve: Curve = None,
    errors: Errors = None,
) -> None:
    """Say how good a model is, and how sure that is.

    \b
    cutline report preds.csv --label y --score p --by country --at 0.3
    cutline report preds.csv --label y --score p --at 0.3 --prevalence 5%
    cutline report preds.csv --label y --score p --by date --every 1w
    cutline report preds.csv --label y --score p --metric recall@fpr=0.01
    cutline report oof.csv --label y --score p --fold fold
    cutline report preds.csv --label y --predicted guess --errors worst.csv
    cutline report preds.csv --label y --predicted guess --score confidence
    cutline report preds.csv --label digit --score 'p_*'
    cutline report preds.csv --label 'y_*' --score 'p_*'
    cutline report submission.csv --truth solution.csv --id id
    """
    from cutline.cli import mistakes, writing
    from cutline.cli.asked import WithMetrics, read_metrics
    from cutline.cli.evaluating import (
        evaluate_inputs,
        fold_columns,
        group_columns,
        kind_of,
        positive_class,
        refuse_unused,
    )
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_at, read_share, refuse_beside
    from cutline.errors import InputError, option
    from cutline.render.view import View
    from cutline.results.rule import ZoneRule

    cut, data = read_at(at, data)
    assumed = read_share(prevalence, "prevalence")
    if of_zone := isinstance(cut, ZoneRule):
        refuse_beside(
            "a grey zone", metric=metric, by=by, fold=fold, prevalence=prevalence, errors=errors, figure=outputs.figure
        )
    model = Model(file, data.score, [predicted] if predicted else ())
    with open_inputs([model], data, {**group_columns(by, every), **fold_columns(fold, repeat)}) as inputs:
        refuse_unused(inputs, at=at, logits=logits, curve=curve)
        if errors is not None:
            mistakes.require_mistakes(inputs, kind_of(inputs), cut)
        asked = read_metrics(metric, inputs, cut)
        writer = writing.Writer(outputs, inputs, [at], curve=curve, errors=errors)
        result = evaluate_inputs(inputs, logits, every)
        positive = positive_class(inputs, result.pooled if by else result) if kind_of(inputs) == "hard" else None
        result = result.for_class(positive) if by and positive is not None else result
        if assumed and (by or fold or (positive is None and (cut is None or kind_of(inputs) != "binary"))):
            raise InputError(
                f"{option('prevalence')} rescales one 2x2 table. It needs one column of scores with {option('at')}, "
                f"or two predicted classes with {option('pos_label')}, and no --by or --fold."
            )
        shown, view = result.at(cut) if of_zone else result, View(at=cut, positive=positive, prevalence=assumed)
        text = writer.write(WithMetrics(shown, asked, inputs, view) if asked else shown, view)
        writing.write_curve(result, curve)
        if errors is not None:
            mistakes.write_mistakes(result if cut is None else result.at(cut), inputs, errors)
    writing.show(text)
