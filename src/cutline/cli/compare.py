"""`cutline compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cutline.cli.options import At, Data, Files, Outputs, flag, repeated

if TYPE_CHECKING:
    from cutline.cli.inputs import FileColumn


def compare(
    files: Files,
    data: Data,
    outputs: Outputs,
    predicted: Annotated[Sequence[str], repeated("COLUMN", "Predicted classes, in place of scores.")] = (),
    metric: Annotated[str | None, flag("METRIC", "Default: auc; f1 with --at; accuracy for classes.")] = None,
    at: At = None,
    method: Annotated[str | None, flag("NAME", "The test, such as delong or bootstrap.")] = None,
) -> None:
    """Rank models, and say whether the lead is real.

    \b
    cutline compare preds.csv --label y --score old --score new
    cutline compare a.csv b.csv c.csv --truth solution.csv --id id
    """
    from cutline.cli import writing
    from cutline.cli.evaluating import compare_inputs, decision_facts, refuse_unused, require_fitting, require_memory
    from cutline.cli.inputs import Model, open_inputs
    from cutline.cli.values import read_at
    from cutline.errors import InputError
    from cutline.render.model import View
    from cutline.stats.count_metric import CountMetric
    from cutline.stats.keys import resolve_any

    cut, data = read_at(at, data)
    if twice := [file for file in files if files.count(file) > 1]:
        raise InputError(f"{twice[0]} is named twice. Name each model's file once.")
    with open_inputs([Model(file, data.score, predicted) for file in files], data, {}, rivals=True) as inputs:
        places = _by_name(files, inputs.predictions)
        if len(places) < 2:
            raise InputError("a comparison needs two models or more: repeat --score, or name a file for each.")
        refuse_unused(inputs, at=at)
        chosen = resolve_any(metric or ("accuracy" if inputs.hard else "auc" if at is None else "f1"))
        require_fitting(inputs, chosen, cut)
        if at is not None and not isinstance(chosen, CountMetric):
            raise InputError(f"{chosen.name} describes all thresholds at once. Leave out --at, or change --metric.")
        require_memory(inputs, "the rows of a comparison")
        writer = writing.Writer(outputs, inputs, at)
        comparison = compare_inputs(inputs, places, chosen, cut, method)
        text = writer.write(comparison, View(), decision_facts(comparison.models[comparison.ranking[0]], inputs, cut))
    writing.show(text)


def _by_name(files: Sequence[str], predictions: "list[dict[str, FileColumn]]") -> "dict[str, FileColumn]":
    """A model is named after its column, its file, or both: whatever tells it from the others."""
    if len(files) == 1:
        return {place.column: place for place in predictions[0].values()}
    stems = [Path(file.removesuffix(".gz")).stem for file in files]
    names = stems if len(set(stems)) == len(stems) else files
    return {
        name if len(places) == 1 else f"{name}:{place.column}": place
        for name, places in zip(names, predictions)
        for place in places.values()
    }
