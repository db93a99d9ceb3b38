"""`cutline counts`."""

from typing import Annotated

from cutline.cli.options import Figures, Prevalence, flag


def counts(
    tp: Annotated[str, flag("COUNT", "Positives that were flagged.", required=True)],
    fp: Annotated[str, flag("COUNT", "Negatives that were flagged.", required=True)],
    fn: Annotated[str, flag("COUNT", "Positives that were missed.", required=True)],
    tn: Annotated[str, flag("COUNT", "Negatives that were left alone.", required=True)],
    prevalence: Prevalence,
    figures: Figures,
) -> None:
    """Give the metrics of a 2x2 table, with their intervals.

    \b
    cutline counts --tp 26 --fp 14 --fn 15 --tn 58 --prevalence 5%
    """
    from cutline.cli import writing
    from cutline.cli.values import read_share
    from cutline.render.view import View
    from cutline.results.counts import Counts

    table = Counts(tp=_rows(tp, "tp"), fp=_rows(fp, "fp"), fn=_rows(fn, "fn"), tn=_rows(tn, "tn"))
    writing.show(writing.Writer(figures).write(table, View(prevalence=read_share(prevalence, "prevalence"))))


def _rows(text: str, name: str) -> int:
    """Shares in place of counts would give the intervals of one row."""
    from cutline.errors import InputError, option
    from cutline.formatting import as_number

    if "%" in text or (rows := as_number(text)) is None or not 0 <= rows < 2**53 or rows != int(rows):
        raise InputError(f"{option(name)} needs a number of rows, such as 26 or 1200, not {text!r}.")
    return int(rows)
