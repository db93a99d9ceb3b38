"""`cutline compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cutline.cli.options import Data, Files, Fold, Logits, Outputs, Repeat, choice, flag, repeated

if TYPE_CHECKING:
    from cutline.cli.inputs import FileColumn, Model

EACH = "Once for all models, or once for each."


def compare(
    files: Files,
    data: Data,
    outputs: Outputs,
    predicted: Annotated[Sequence[str], repeated("COLUMN", "Predicted classes, in place of scores.")] = (),
    metric: Annotated[str | None, flag("METRIC", "Default: auc; f1 with --at; accuracy for classes.")] = None,
    at: Annotated[Sequence[str], repeated("NUMBER|FILE", f"A threshold or a saved cut. {EACH}")] = (),
    direction: Annotated[
        Sequence[str], choice(["higher", "lower"], f"Which scores mean positive. {EACH}", many=True)
    ] = (),
    method: Annotated[str | None, flag("NAME", "The test, such as delong or bootstrap.")] = None,
    logits: Logits = False,
    fold: Fold = None,
    repeat: Repeat = None,
) -> None:
    """Rank models, and say whether the lead is real.

    \b
    cutline compare preds.csv --label y --score old --score new
    cutline compare preds.csv --score a --score b --metric recall --at 2 --at 11
    cutline compare f.csv --score a --score b --table table.xlsx --methods
    cutline compare preds.csv --label digit --score 'old_*' --score 'new_*'
    cutline compare a.csv b.csv c.csv --truth solution.csv --id id
    """
    from cutline.cli import evaluating, writing
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import direction_of, one_each, read_cut, with_positive
    from cutline.errors import InputError, option
    from cutline.render.view import View
    from cutline.stats.count_metric import CountMetric
    from cutline.stats.keys import resolve_any

    cuts = [read_cut(text) for text in at]
    data = with_positive(data, *cuts)
    if twice := [file for file in files if files.count(file) > 1]:
        raise InputError(f"{twice[0]} is named twice. Name each model's file once.")
    apart = len(data.score) > 1 and not predicted  # a pattern or a column of lists may be one model's classes
    scores = [[name] for name in data.score] if apart else [data.score]
    models = [Model(file, some, predicted) for file in files for some in scores]
    with open_inputs(models, data, evaluating.fold_columns(fold, repeat), rivals=True) as inputs:
        places = _by_name(models, inputs.predictions, evaluating.kind_of(inputs) in ("multiclass", "multilabel"))
        if len(places) < 2:
            raise InputError("a comparison needs two models or more: repeat --score, or name a file for each.")
        if "confidence" in inputs.extras:
            raise InputError(f"a comparison takes {option('score')} or {option('predicted')}, not both.")
        evaluating.refuse_unused(inputs, at=bool(at), direction="lower" in direction, logits=logits)
        each = zip(places.items(), one_each(cuts, [*places], "at"), one_each(direction, [*places], "direction"))
        rivals = {name: evaluating.Rival(place, cut, way or direction_of(cut)) for (name, place), cut, way in each}
        chosen = resolve_any(metric or ("accuracy" if inputs.hard else "f1" if at else "auc"))
        evaluating.require_fitting(inputs, chosen, cuts or None)
        for_reading = Path(outputs.table or "").suffix.lower() in (".md", ".xlsx")
        only_for_table = at and not isinstance(getattr(chosen, "of", chosen), CountMetric)
        if only_for_table and not (
            (for_reading or outputs.html) and evaluating.kind_of(inputs) == "binary" and not fold
        ):
            raise InputError(
                f"{chosen.name} describes all thresholds at once. Leave out --at, or change --metric. "
                "For the table of markers at these cuts, add --table table.md and leave out any --fold."
            )
        evaluating.require_memory(inputs, "the rows of a comparison")
        writer = writing.Writer(outputs, inputs, at)
        comparison = evaluating.compare_inputs(inputs, rivals, chosen, method, logits)
        used = {name: evaluating.cut_for(chosen, rival.cut) for name, rival in rivals.items()}
        view, facts = (
            View(at=used if only_for_table else None),
            evaluating.decision_facts(inputs, comparison.models, used),
        )
        markers = comparison.markers(view.at) if for_reading and (only_for_table or comparison.of_markers) else None
        text = writer.write(comparison, view, facts, tabled=markers)
    writing.show(text)


def _by_name(
    models: "Sequence[Model]", predictions: "list[dict[str, FileColumn]]", of_classes: bool
) -> "dict[str, dict[str, FileColumn]]":
    """A model is named after its column or pattern, its file, or both: whatever tells it from the others."""
    by_file: dict[str, dict[str, dict[str, FileColumn]]] = {}
    for model, places in zip(models, predictions):
        own = {"".join(model.score[:1]).replace("*", "").strip("_-. "): places}
        by_file.setdefault(model.file, {}).update(
            own if of_classes else {one.column: {"": one} for one in places.values()}
        )
    if len(by_file) == 1:
        return by_file[models[0].file]
    stems = [Path(file.removesuffix(".gz")).stem for file in by_file]
    names = stems if len(set(stems)) == len(stems) else by_file
    return {
        name if len(own) == 1 else f"{name}:{column}": places
        for name, own in zip(names, by_file.values())
        for column, places in own.items()
    }
