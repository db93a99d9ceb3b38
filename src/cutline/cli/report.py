"""`cutline report`."""

from typing import Annotated

from cutline.cli.options import At, Curve, Data, File, Logits, Outputs, Predicted, flag


def report(
    file: File,
    data: Data,
    outputs: Outputs,
    predicted: Predicted = None,
    at: At = None,
    by: Annotated[str | None, flag("COLUMN", "Report each group, such as each country.")] = None,
    logits: Logits = False,
    curve: Curve = None,
) -> None:
    """Say how good a model is, and how sure that is.

    \b
    cutline report preds.csv --label y --score p --by country --at 0.3
    cutline report preds.csv --label y --predicted guess
    cutline report preds.csv --label y --predicted guess --score confidence
    cutline report preds.csv --label digit --score 'p_*'
    cutline report preds.csv --label 'y_*' --score 'p_*'
    cutline report submission.csv --truth solution.csv --id id
    """
    from cutline.cli import writing
    from cutline.cli.evaluating import evaluate_inputs, kind_of, positive_class, refuse_unused
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_at
    from cutline.render.view import View

    cut, data = read_at(at, data)
    model = Model(file, data.score, [predicted] if predicted else ())
    with open_inputs([model], data, {"by": (by, "text")}) as inputs:
        refuse_unused(inputs, at=at, by=by, logits=logits, curve=curve)
        writer = writing.Writer(outputs, inputs, [at], curve=curve)
        result = evaluate_inputs(inputs, logits)
        positive = positive_class(inputs, result) if kind_of(inputs) == "hard" else None
        text = writer.write(result, View(at=cut, positive=positive))
        writing.write_curve(result, curve)
    writing.show(text)
