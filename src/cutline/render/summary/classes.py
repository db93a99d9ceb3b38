"""Summaries of rows that each have one class of several."""

from typing import TYPE_CHECKING, Any

from cutline.render.blocks import Block, Facts, Notes, Paragraph, Table
from cutline.render.numbers import count, number, percent, with_bounds
from cutline.render.summary.counts import metric_table
from cutline.render.summary.members import AVERAGES, MOST_LISTED, counted, member_table
from cutline.render.summary.words import quoted

if TYPE_CHECKING:
    from cutline.results.confusion import Confusion
    from cutline.results.multiclass import Multiclass

MOST_CONFUSED = 4
MATRIX_COLUMNS = 60  # of the terminal's, for the counts


def of_confusion(confusion: "Confusion", positive: Any = None) -> list[Block]:
    """With a `positive` class, its metrics against the rest take the place of the table of classes."""
    facts = [("Rows", f"{confusion.rows:,}, in {counted(confusion)}"), _accuracy(confusion)]
    if positive is None:
        details: list[Block] = [member_table(confusion, confusion.shown, 3, AVERAGES[:2], by="f1")]
    else:
        facts.append(positive_fact(confusion, positive))
        details = metric_table(confusion[positive])
    return [Facts(facts), Notes(confusion.notes), matrix_table(confusion), *details]


def positive_fact(confusion: "Confusion", positive: Any) -> tuple[str, str]:
    counts = confusion[positive]
    return "Positive", f"{quoted(positive)}, {count(counts.positives)} ({percent(counts.prevalence)})"


def of_multiclass(classes: "Multiclass") -> list[Block]:
    facts = [("Rows", f"{classes.rows:,}, in {counted(classes)}; the highest score is the prediction")]
    facts.append(_accuracy(classes.confusion))
    overall = [f"top-{k} accuracy {number(classes.top_k(k))}" for k in reported_tops(classes)]
    if classes.has_probabilities:
        overall += [f"log loss {number(classes.log_loss)}", f"Brier score {number(classes.brier)}"]
    if overall:
        facts.append(("Scores", ", ".join(overall)))
    table = member_table(classes, classes.shown, 1, AVERAGES[:2])
    return [Facts(facts), Notes(classes.notes), table, matrix_table(classes.confusion)]


def reported_tops(classes: "Multiclass") -> list[int]:
    """The k of top-k accuracy that says something with this many classes."""
    return [5] if len(classes) >= 10 else [2] if len(classes) > 2 else []


def _accuracy(confusion: "Confusion") -> tuple[str, str]:
    others = f"balanced {number(confusion.balanced_accuracy)}, kappa {number(confusion.kappa)}"
    return "Accuracy", f"{with_bounds(confusion.estimate('accuracy'))}; {others}, MCC {number(confusion.mcc)}"


def matrix_table(confusion: "Confusion") -> Block:
    """The matrix, with numbered columns where the names would not fit; or for many classes its worst cells."""
    if len(confusion) > MOST_LISTED:
        worst = confusion.most_confused(MOST_CONFUSED)
        rows = [[str(true), str(predicted), count(rows)] for true, predicted, rows in worst]
        return (
            Table(["Most confused", "Predicted as", "Rows"], rows, names=2) if rows else Paragraph("No row is wrong.")
        )
    names = columns = [str(label) for label in confusion.labels]
    if sum(len(name.encode(errors="replace")) + 2 for name in names) > MATRIX_COLUMNS:
        columns = [f"({place})" for place in range(1, len(names) + 1)]
        names = [f"{column} {name}" for column, name in zip(columns, names)]
    rows = [[name, *map(count, cells)] for name, cells in zip(names, confusion.matrix.tolist())]
    return Table(["True \\ predicted", *columns], rows)
