"""The command that reads the same rows again, for a page's reader to copy."""

import shlex

import click

from cutline.cli.inputs import Inputs
from cutline.cli.options import Data


def report_command(inputs: Inputs) -> str:
    """`cutline report` with the columns named, guessed or not. It is empty unless one file was typed."""
    file = click.get_current_context().params.get("file")
    if file is None:
        return ""
    columns = {name: inputs.chosen.get(name, ()) for name in ("label", "score", "predicted")}
    usual = vars(Data())
    words = ["cutline", "report", file]
    for name, given in (vars(inputs.data) | columns).items():
        if given != usual.get(name):
            for value in [given] if isinstance(given, str) else given:
                words += [f"--{name.replace('_', '-')}", value]
    return shlex.join(words)
