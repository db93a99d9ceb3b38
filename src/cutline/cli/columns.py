"""Which column is which: as the flags say, or else the only one that it can be."""

import shlex
from collections.abc import Sequence
from typing import IO, Any

import click

from cutline.errors import InputError, listing
from cutline.render.characters import visible
from cutline.sources.files import Table
from cutline.sources.files.guessing import MOST_READINGS, Reading
from cutline.sources.files.names import fold, hint

OF_SCORES = ("score", "at", "baseline_at", "curve", "direction")  # flags that predicted classes alone refuse


class SeveralReadings(click.UsageError):
    """A refusal of several lines: the command that was typed, completed in each way that the file allows."""

    def __init__(self, table: Table, readings: Sequence[Reading], otherwise: str) -> None:
        lines = [f"Error: {table.name} leaves open which column is which. Run the command that you mean:"]
        lines += [f"  {_command(reading)}" for reading in readings[:MOST_READINGS]]
        if len(readings) > MOST_READINGS:
            lines.append(f"Or name others of its columns: {listing(table.columns, 12)}.")
        super().__init__("\n".join(map(visible, filter(None, [*lines, otherwise]))))

    def show(self, file: IO[Any] | None = None) -> None:
        click.echo(self.message, file, err=True)


def can_run(reading: Reading) -> bool:
    """Whether the running command has these flags, and a score if it is to choose a cut."""
    context = click.get_current_context()
    return reading.keys() <= context.params.keys() and ("score" in reading or context.info_name != "threshold")


def typed_direction() -> str | None:
    """`compare` takes one for each model, and so has them outside its `Data`."""
    return next(iter(click.get_current_context().params.get("direction") or ()), None)


def _command(reading: Reading) -> str:
    context = click.get_current_context()
    words = ["cutline", str(context.info_name)]
    for parameter in context.command.params:
        name = str(parameter.name)
        typed = context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE
        given = context.params[name] if typed else ()
        if name in reading or (name in OF_SCORES and "predicted" in reading and "score" not in reading):
            given = reading.get(name, ())
        flag = parameter.opts[:1] if isinstance(parameter, click.Option) else []
        for value in given if isinstance(given, list | tuple) else [given]:
            words += flag if value is True else [*flag, str(value)]
    return shlex.join(words)


def is_pattern(name: str, table: Table) -> bool:
    return "*" in name and name not in table.columns


def named(table: Table, names: Sequence[str], taken: Sequence[str] = ()) -> dict[str, str]:
    """The real names of columns, keyed by what the `*` of a pattern matched, or else by themselves."""
    found: dict[str, str] = {}
    others = set(taken)
    for name in names:
        if is_pattern(name, table):
            matches = {key: column for key, column in table.matching(name).items() if column not in others}
        else:
            matches = {table.find(name): table.find(name)}
        if twice := [column for key, column in matches.items() if key in found or column in found.values()]:
            raise InputError(f"column {twice[0]!r} is named twice, or stands for the same thing as another.")
        found |= matches
    if not found:
        raise InputError(f"{listing(names)} matches only columns of {table.name} that have another use.")
    return found


def without_verdict(scores: dict[str, str]) -> dict[str, str]:
    """`.pred_*` also matches the `.pred_class` that tidymodels writes beside its probabilities."""
    kept = {key: name for key, name in scores.items() if not (key in ("class", "label") and hint(name) == "predicted")}
    return kept or scores


def guess_id(tables: Sequence[Table]) -> str | None:
    """The one column that every table has and whose name marks an id. Row numbers are not ids."""
    marked = [name for name in tables[0].columns if hint(name) == "id" and not fold(name).startswith("unnamed")]
    shared = [name for name in marked if all(table.has(name) for table in tables)]
    return shared[0] if len(shared) == 1 else None
