"""`cutline threshold`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from cutline.cli.options import Curve, Data, Errors, File, Outputs, Predicted, flag, repeated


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


def threshold(
    file: File,
    wishes: Wishes,
    data: Data,
    outputs: Outputs,
    save: Annotated[str | None, flag("FILE", "Save the cut, for --at and for cutline.load_cut.")] = None,
    prevalence: Annotated[str | None, flag("SHARE", "Also give PPV and NPV where this share is positive.")] = None,
    predicted: Predicted = None,
    curve: Curve = None,
    errors: Errors = None,
) -> None:
    """Choose a cut, and say what it will give on new data.

    \b
    cutline threshold jan.csv --maximize f1 --save cut.json
    cutline threshold jan.csv --maximize recall --at-least precision=0.9
    cutline threshold jan.csv --cost fn=amount --cost fp=5 --at-most flagged=900
    """
    from cutline.cli import writing
    from cutline.cli.evaluating import evaluate_inputs, kind_of, only, refuse_unused
    from cutline.cli.goal import Goal
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_share
    from cutline.errors import InputError, option
    from cutline.render.model import Paragraph
    from cutline.render.view import View

    goal, assumed = Goal(wishes), read_share(prevalence, "prevalence")
    with open_inputs([Model(file, data.score, [predicted] if predicted else ())], data, goal.columns) as inputs:
        if kind_of(inputs) in ("hard", "multilabel"):
            raise InputError(f"a cut needs one column of labels and one of scores. Name that with {option('score')}.")
        only(inputs.predictions[0], "score")
        refuse_unused(inputs)
        writer = writing.Writer(outputs, inputs, save=save, curve=curve, errors=errors)
        cut = goal.choose(evaluate_inputs(inputs), inputs)
        text = writer.write(cut, View(prevalence=assumed), closing=[Paragraph(cut.explain())])
        writing.write_curve(cut.evaluation, curve)
        if errors is not None:
            from cutline.cli.mistakes import write_mistakes

            write_mistakes(cut, inputs, errors)
        if save is not None:
            cut.save(save)
    writing.show(text)
