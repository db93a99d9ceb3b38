"""The options that commands share, each declared once."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from typing import Annotated, Any, Literal

import typer

FILE_HELP = "CSV, TSV, Excel, Parquet or JSON Lines; a glob in quotes; or - for standard input."


def flag(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def switch(name: str, help: str) -> Any:
    return typer.Option(name, help=help)


File = Annotated[str, typer.Argument(metavar="FILE", help=FILE_HELP, show_default=False)]
Predicted = Annotated[str | None, flag("COLUMN", "Predicted classes, in place of scores.")]
Logits = Annotated[bool, switch("--logits", "Apply a softmax to the scores of several classes.")]
At = Annotated[str | None, flag("NUMBER|FILE", "A threshold, or a cut saved by 'threshold --save'.")]
Curve = Annotated[str | None, flag("FILE", "Write the table of all thresholds, as .csv or .parquet.")]
Json = Annotated[bool, switch("--json", "Print one JSON object.")]


@dataclass(frozen=True)
class Data:
    """Which columns to read, what they mean, and how the file is written."""

    label: Annotated[str | None, flag("COLUMN", "The true classes.")] = None
    score: Annotated[list[str] | None, flag("COLUMN", "The scores. Repeat it, or write 'p_*', for several.")] = None
    pos_label: Annotated[str | None, flag("CLASS", "The positive class, unless the labels imply it.")] = None
    direction: Annotated[
        Literal["higher", "lower"] | None, flag("higher|lower", "Which scores mean positive. Default: higher.")
    ] = None
    weight: Annotated[str | None, flag("COLUMN", "Sampling weights.")] = None
    counts: Annotated[str | None, flag("COLUMN", "How many times each row occurs.")] = None
    cluster: Annotated[str | None, flag("COLUMN", "Marks rows that belong together, such as one patient's.")] = None
    missing: Annotated[
        Literal["raise", "drop"], flag("raise|drop", "Refuse rows with a blank (the default), or drop them.")
    ] = "raise"
    truth: Annotated[str | None, flag("FILE", "Take the labels from this file, joined by id.")] = None
    id: Annotated[str | None, flag("COLUMN", "Matches rows between files.")] = None
    sheet: Annotated[str | None, flag("NAME", "The sheet of a workbook, by name or number.")] = None
    encoding: Annotated[str | None, flag("NAME", "Such as utf-8 or cp949. Default: detected.")] = None
    separator: Annotated[str | None, flag("CHARACTER", "Between fields, or 'tab'. Default: detected.")] = None
    decimal: Annotated[str | None, flag("point|comma", "The decimal mark. Default: detected.")] = None
    memory_limit: Annotated[str | None, flag("SIZE", "Such as 2GB. A larger input is counted on disk.")] = None


@dataclass(frozen=True)
class Outputs:
    """Where the result goes."""

    json: Json = False
    html: Annotated[str | None, flag("FILE", "Write a report that opens in a browser, offline.")] = None
    figure: Annotated[str | None, flag("FILE", "Write the plots as .png, .svg or .pdf.")] = None
    plot: Annotated[str | None, flag("KIND", "Draw only this plot in --figure, such as roc or pr.")] = None


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """The command as Typer wants it: each parameter that is a group of options gives way to the group's own."""
    parameters = inspect.signature(command).parameters
    groups = {name: inspect.signature(p.annotation) for name, p in parameters.items() if is_dataclass(p.annotation)}

    def regrouped(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = parameters[name].annotation(**{field: given.pop(field) for field in group.parameters})
        command(**given)

    own = [parameter for name, parameter in parameters.items() if name not in groups]
    shared = [parameter for group in groups.values() for parameter in group.parameters.values()]
    flat = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in own + shared]
    vars(regrouped).update(__signature__=inspect.Signature(flat))
    regrouped.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    regrouped.__name__, regrouped.__doc__ = command.__name__, command.__doc__
    return regrouped
