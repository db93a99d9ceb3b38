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
    cutline report preds.csv --label digit --score 'p_*'
    cutline report preds.csv --label 'y_*' --score 'p_*'
    cutline report submission.csv --truth solution.csv --id id
    """
    from cutline.cli import writing
    from cutline.cli.evaluating import evaluate_inputs, positive_class, refuse_unused
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_at
    from cutline.render.json import as_fields
    from cutline.render.summary import summarize

    cut, data = read_at(at, data)
    model = Model(file, data.score, [predicted] if predicted else ())
    with open_inputs([model], data, {"by": (by, "text")}) as inputs:
        refuse_unused(inputs, at=at, by=by, logits=logits, curve=curve)
        wrote = writing.check_outputs(outputs, [*inputs.paths, *filter(None, [at])], curve=curve)
        result = evaluate_inputs(inputs, logits)
        options = {"positive": positive_class(inputs, result)} if inputs.hard else {} if cut is None else {"at": cut}
        if outputs.json:
            text = writing.for_programs(as_fields(result, **options), inputs)
        else:
            text = writing.for_terminal([*inputs.around(summarize(result, **options)), wrote])
        writing.write_pictures(result, outputs, inputs, **options)
        writing.write_curve(result, curve)
    writing.show(text)
