"""The command that reads the same rows again, for a page's reader to copy."""

import shlex

import click

from cutline.cli.inputs import Inputs
from cutline.cli.options import Data


def report_command(inputs: Inputs) -> str:
    """`cutline report` with the columns named, guessed or not. It is empty unless one file was typed."""
    typed = click.get_current_context().params
    if (file := typed.get("file")) is None:
        return ""
    columns = {name: inputs.chosen.get(name, ()) for name in ("label", "score", "predicted")}
    usual = vars(Data())
    words = ["cutline", "report", file]
    for name, given in (vars(inputs.data) | columns).items():
        if given != usual.get(name):
            for value in [given] if isinstance(given, str) else given:
                words += [f"--{name.replace('_', '-')}", value]
    for name in ("level", "intervals", "terms"):
        if typed.get(name):
            words += [f"--{name}", typed[name]]
    return shlex.join(words)
