"""`cutline check`."""

from collections.abc import Sequence
from typing import Annotated

from cutline.cli.options import At, Data, Figures, File, Fold, Logits, Predicted, Repeat, flag, repeated

FAILED = 1


def check(
    file: File,
    data: Data,
    figures: Figures,
    require: Annotated[Sequence[str], repeated("CONDITION", "Such as 'auc>=0.85', in quotes. Repeat it.")] = (),
    at: At = None,
    baseline: Annotated[str | None, flag("FILE", "The old model's predictions for the same rows.")] = None,
    baseline_score: Annotated[str | None, flag("COLUMN", "The old model's column, in that file or in FILE.")] = None,
    baseline_at: Annotated[str | None, flag("NUMBER|FILE", "The old model's own cut. Default: that of --at.")] = None,
    no_worse: Annotated[Sequence[str], repeated("METRIC", "Pass only if shown no worse than the baseline.")] = (),
    margin: Annotated[
        Sequence[str], repeated("NUMBER", "How much worse is acceptable, for all or each. Default: 0.")
    ] = (),
    predicted: Predicted = None,
    logits: Logits = False,
    fold: Fold = None,
    repeat: Repeat = None,
) -> None:
    """Fail, with exit status 1, unless a model is good enough.

    \b
    cutline check new.csv --require 'auc>=0.85' --require 'recall>=0.7' --at 0.5
    cutline check new.csv --baseline old.csv --no-worse auc --margin 0.005
    """
    from cutline.cli import requirements, writing
    from cutline.cli.evaluating import evaluate_inputs, fold_columns, refuse_unused, require_fitting
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_at, read_cut, with_positive
    from cutline.render.view import View

    wanted = [requirements.read_requirement(text) for text in require]
    held = requirements.read_no_worse(no_worse, margin, baseline is not None or baseline_score is not None)
    (cut, data), old_cut = read_at(at, data), read_cut(baseline_at, "baseline_at")
    requirements.require_some(wanted, held, cut, old_cut)
    models = [Model(file, data.score, [predicted] if predicted else ())]
    if held:
        old = models[0]._replace(file=baseline or file)
        if baseline_score is not None:
            old = Model(old.file, predicted=[baseline_score]) if predicted else Model(old.file, [baseline_score])
        models.append(old)
    with open_inputs(models, with_positive(data, old_cut), fold_columns(fold, repeat)) as inputs:
        refuse_unused(inputs, at=at, baseline_at=baseline_at, logits=logits)
        requirements.refuse_circular(inputs, cut, old_cut)
        every: list[requirements.Requirement] = [*wanted, *held]
        for requirement in every:
            require_fitting(inputs, requirement.metric, cut)
        writer = writing.Writer(figures, inputs, [at, baseline_at])
        checks = requirements.Checks(
            every, requirements.Trial(evaluate_inputs(inputs, logits), inputs, cut, old_cut, logits)
        )
        text = writer.write(checks, View())
    writing.show(text)
    if not checks.passed:
        raise SystemExit(FAILED)
