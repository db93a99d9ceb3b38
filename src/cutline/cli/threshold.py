"""`cutline threshold`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from cutline.cli.options import (
    By,
    Curve,
    Data,
    Errors,
    Every,
    File,
    Outputs,
    Predicted,
    Prevalence,
    flag,
    repeated,
    switch,
)


@dataclass(frozen=True)
class Wishes:
    """What the cut is to be chosen for, as typed."""

    maximize: Annotated[str | None, flag("METRIC", "Such as f1, f2, mcc or recall. Default: youden.")] = None
    minimize: Annotated[str | None, flag("METRIC", "Such as error_rate or distance.")] = None
    cost: Annotated[
        Sequence[str], repeated("CELL=PRICE", "Minimize cost. CELL is tp, fp, fn or tn; PRICE a number or a column.")
    ] = ()
    at_least: Annotated[Sequence[str], repeated("METRIC=NUMBER", "A floor, such as precision=0.9.")] = ()
    at_most: Annotated[Sequence[str], repeated("METRIC=NUMBER", "A ceiling, such as flagged=300.")] = ()
    confidence: Annotated[str | None, flag("SHARE", "Make the floors hold on new data with this probability.")] = None
    steady: Annotated[bool, switch("Take the median cut of resamples, which does better on new data.")] = False
    grey_zone: Annotated[str | None, flag("FLOORS", "Two cuts, as in sensitivity=0.95,specificity=0.95.")] = None


def threshold(
    file: File,
    wishes: Wishes,
    data: Data,
    outputs: Outputs,
    save: Annotated[str | None, flag("FILE", "Save the cut, for --at and for cutline.load_cut.")] = None,
    by: By = (),
    every: Every = None,
    prevalence: Prevalence = None,
    predicted: Predicted = None,
    curve: Curve = None,
    errors: Errors = None,
) -> None:
    """Choose a cut, and say what it will give on new data.

    \b
    cutline threshold jan.csv --maximize f1 --save cut.json
    cutline threshold jan.csv --maximize recall --at-least precision=0.9
    cutline threshold jan.csv --cost fn=amount --cost fp=5 --at-most flagged=900
    cutline threshold jan.csv --maximize recall --at-most fpr=0.01 --by country
    cutline threshold jan.csv --grey-zone sensitivity=0.95,specificity=0.95
    cutline threshold tags.csv --label 'y_*' --score 'p_*' --maximize f1 --steady
    """
    from cutline.cli import writing
    from cutline.cli.evaluating import evaluate_inputs, group_columns, kind_of, only, refuse_unused
    from cutline.cli.goal import Goal
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_share, refuse_beside
    from cutline.errors import InputError, option
    from cutline.render.view import View

    goal, assumed = Goal(wishes), read_share(prevalence, "prevalence")
    model = Model(file, data.score, [predicted] if predicted else ())
    with open_inputs([model], data, {**goal.columns, **group_columns(by, every)}) as inputs:
        if kind_of(inputs) == "hard":
            raise InputError(f"a cut needs one column of labels and one of scores. Name that with {option('score')}.")
        if kind_of(inputs) == "multilabel":
            refuse_beside("several labels a row", by=by, prevalence=prevalence, errors=errors, grey_zone=goal.zone)
        else:
            only(inputs.predictions[0], "score")
        if goal.zone:
            refuse_beside("a grey zone", by=by, prevalence=prevalence, errors=errors, figure=outputs.figure)
        if by:
            refuse_beside("a cut for groups", errors=errors)
        refuse_unused(inputs)
        writer = writing.Writer(outputs, inputs, save=save, curve=curve, errors=errors)
        cut = goal.choose(result := evaluate_inputs(inputs, every=every), inputs)
        text = writer.write(cut, View(prevalence=assumed))
        writing.write_curve(result, curve)
        if errors is not None:
            from cutline.cli.mistakes import write_mistakes

            write_mistakes(cut, inputs, errors)
        if save is not None:
            cut.save(save)
    writing.show(text)
