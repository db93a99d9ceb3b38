"""`cutline demo`."""

from typing import Annotated

from cutline.cli.options import Data, Outputs, flag

ABOUT = (
    "Out-of-fold predictions of three models for 569 breast tumours, from Breast Cancer Wisconsin (Diagnostic): "
    "Wolberg, Mangasarian, Street and Street, UCI Machine Learning Repository, CC BY 4.0."
)
NEXT = """\
Try the other commands on these predictions, and then on your own:
  cutline demo --csv demo.csv
  cutline report demo.csv --pos-label malignant --score forest --html demo.html
  cutline threshold demo.csv --pos-label malignant --score forest --maximize f2
  cutline compare demo.csv --pos-label malignant"""


def demo(
    outputs: Outputs,
    csv: Annotated[str | None, flag("FILE", "Write the predictions, to try the other commands on.")] = None,
) -> None:
    """Show a report on real predictions of breast cancer."""
    from cutline.cli import writing
    from cutline.cli.evaluating import evaluate_inputs
    from cutline.cli.inputs import Model, open_inputs
    from cutline.render.characters import wrap
    from cutline.render.view import View
    from cutline.sources.demo import PREDICTIONS
    from cutline.sources.output import write_whole

    data = Data(label="diagnosis", pos_label="malignant")
    with open_inputs([Model(str(PREDICTIONS), ["logistic"])], data, {}) as inputs:
        inputs.tables[0].name = PREDICTIONS.name  # its folder is of no interest
        text = writing.Writer(outputs, inputs, csv=csv).write(evaluate_inputs(inputs), View())
    if csv is not None:
        write_whole(csv, lambda draft: draft.write_bytes(PREDICTIONS.read_bytes()))
    parts = ["\n".join(wrap(ABOUT)), text, *([] if outputs.markdown else [NEXT])]
    writing.show(text if outputs.json else "\n\n".join(parts))
