"""`cutline check`."""

from collections.abc import Sequence
from typing import Annotated

from cutline.cli.options import At, By, Data, Every, Figures, File, Fold, Logits, Predicted, Repeat, flag, repeated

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
    by: By = (),
    every: Every = None,
    fold: Fold = None,
    repeat: Repeat = None,
) -> None:
    """Fail, with exit status 1, unless a model is good enough.

    \b
    cutline check new.csv --require 'auc>=0.85' --require 'recall>=0.7' --at 0.5
    cutline check new.csv --baseline old.csv --no-worse auc --margin 0.005
    cutline check new.csv --at cut.json --by country
    """
    from cutline.cli import floors, requirements, writing
    from cutline.cli.evaluating import (
        evaluate_inputs,
        fold_columns,
        group_columns,
        kind_of,
        refuse_unused,
        require_fitting,
    )
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_at, read_cut, refuse_beside, with_positive
    from cutline.render.view import View
    from cutline.results.point import refuse_several
    from cutline.results.rule import ZoneRule

    wanted = [requirements.read_requirement(text) for text in require]
    held = requirements.read_no_worse(no_worse, margin, baseline is not None or baseline_score is not None)
    (cut, data), old_cut = read_at(at, data), read_cut(baseline_at, "baseline_at")
    saved = [] if wanted or held else floors.saved_floors(cut)
    requirements.require_some([*wanted, *saved], held, cut, old_cut)
    if isinstance(cut, ZoneRule) and not saved:
        refuse_several(cut)
    models = [Model(file, data.score, [predicted] if predicted else ())]
    if held:
        refuse_beside("--no-worse", by=by)
        old = models[0]._replace(file=baseline or file)
        if baseline_score is not None:
            old = Model(old.file, predicted=[baseline_score]) if predicted else Model(old.file, [baseline_score])
        models.append(old)
    extras = {**group_columns(by, every), **fold_columns(fold, repeat)}
    with open_inputs(models, with_positive(data, old_cut), extras) as inputs:
        if kind_of(inputs) != "binary":
            refuse_beside("a check of several classes or labels", by=by)
        refuse_unused(inputs, at=at, baseline_at=baseline_at, logits=logits)
        requirements.refuse_circular(inputs, cut, old_cut)
        asked: list[requirements.Requirement] = [*wanted, *held]
        for requirement in asked:
            require_fitting(inputs, requirement.metric, cut)
        writer = writing.Writer(figures, inputs, [at, baseline_at])
        trial = requirements.Trial(evaluate_inputs(inputs, logits, every), inputs, cut, old_cut, logits)
        requirements.refuse_emptied_classes(inputs, trial.result)
        checks = floors.recheck(saved, trial) if saved else requirements.judge(asked, trial)
        text = writer.write(checks, View())
    writing.show(text)
    if not checks.passed:
        raise SystemExit(FAILED)
