"""The options that commands share, each declared once."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields, is_dataclass
from typing import Annotated, Any, Literal

import click

from cutline.errors import InputError, listing

FILE_HELP = "FILE is CSV, Excel, Parquet, JSON, Feather, Stata or SPSS; a folder or a quoted glob; or - for stdin."
Declaration = Callable[[str], click.Parameter]  # from a parameter's name


def flag(metavar: str, help: str, many: bool = False, default: str | None = None, **settings: Any) -> Declaration:
    """Click keeps only the last of a flag's values, so every flag collects them all, and then counts them."""

    def taken(context: click.Context, option: click.Parameter, values: tuple[str, ...]) -> Any:
        if "" in values:
            raise InputError(f"{option.opts[0]} is empty. Is a variable of the shell unset?")
        if not many and len(set(values)) > 1:
            raise InputError(
                f"{option.opts[0]} takes one value in cutline {context.info_name}, but was given {listing(values)}. "
                "Keep one, or run the command once for each."
            )
        return values if many else values[0] if values else default

    return _option(metavar=metavar, help=help, multiple=True, callback=taken, **settings)


def _option(**settings: Any) -> Declaration:
    return lambda name: click.Option(["--" + name.replace("_", "-")], **settings)


def repeated(metavar: str, help: str) -> Declaration:
    return flag(metavar, help, many=True)


def switch(help: str) -> Declaration:
    return _option(help=help, is_flag=True)


def choice(words: Sequence[str], help: str, **settings: Any) -> Declaration:
    return flag("|".join(words), help, type=click.Choice(words, case_sensitive=False), **settings)


Files = Annotated[Sequence[str], lambda name: click.Argument([name], nargs=-1, required=True, metavar="FILE...")]
File = Annotated[str, lambda name: click.Argument([name])]
Predicted = Annotated[str | None, flag("COLUMN", "Predicted classes. Beside it, --score is their probability.")]
Logits = Annotated[bool, switch("Apply a softmax to the scores of several classes.")]
At = Annotated[str | None, flag("NUMBER|FILE", "A threshold, or a cut saved by 'threshold --save'.")]
By = Annotated[Sequence[str], repeated("COLUMN", "Take each group, such as each country. It may repeat.")]
Every = Annotated[str | None, flag("PERIOD", "Group the dates of --by: 1d, 1w, 1mo, 1q or 1y.")]
Prevalence = Annotated[str | None, flag("SHARE", "Also give PPV and NPV where this share is positive.")]
Fold = Annotated[str | None, flag("COLUMN", "Each row's fold, for the out-of-fold scores of a cross-validation.")]
Repeat = Annotated[str | None, flag("COLUMN", "Each row's repeat, if the cross-validation was repeated.")]
Errors = Annotated[str | None, flag("FILE", "Write the worst mistakes with their rows, as .csv or .parquet.")]
Curve = Annotated[str | None, flag("FILE", "Write the table of all thresholds, as .csv or .parquet.")]


@dataclass(frozen=True)
class Data:
    """Which columns to read, what they mean, and how the file is written."""

    label: Annotated[str | None, flag("COLUMN", "The true classes.")] = None
    score: Annotated[Sequence[str], repeated("COLUMN", "The scores. Repeat it, or write 'p_*', for several.")] = ()
    pos_label: Annotated[str | None, flag("CLASS", "The positive class, unless the labels imply it.")] = None
    direction: Annotated[
        Literal["higher", "lower"] | None, choice(["higher", "lower"], "Which scores mean positive. Default: higher.")
    ] = None
    weight: Annotated[str | None, flag("COLUMN", "Sampling weights.")] = None
    counts: Annotated[str | None, flag("COLUMN", "How many times each row occurs.")] = None
    cluster: Annotated[str | None, flag("COLUMN", "Marks rows that belong together, such as one patient's.")] = None
    missing: Annotated[
        Literal["raise", "drop"],
        choice(["raise", "drop"], "Refuse rows with a blank (the default), or drop them.", default="raise"),
    ] = "raise"
    classes: Annotated[str | None, flag("A,B,C", "Every class, in order, for predicted classes or several scores.")] = (
        None
    )
    ignore_index: Annotated[str | None, flag("CLASS", "Leave out the rows with this label, such as -100.")] = None
    truth: Annotated[str | None, flag("FILE", "Take the labels from this file, joined by id.")] = None
    id: Annotated[str | None, flag("COLUMN", "Matches rows between files.")] = None
    names: Annotated[str | None, flag("A,B,C", "The columns of a file that has no header.")] = None
    sheet: Annotated[str | None, flag("NAME", "The sheet of a workbook, by name or number.")] = None
    encoding: Annotated[str | None, flag("NAME", "Such as utf-8 or cp949. Default: detected.")] = None
    separator: Annotated[str | None, flag("CHARACTER", "Between fields, or 'tab'. Default: detected.")] = None
    decimal: Annotated[str | None, flag("point|comma", "The decimal mark. Default: detected.")] = None
    memory_limit: Annotated[str | None, flag("SIZE", "Such as 2GB. A larger input is counted on disk.")] = None


@dataclass(frozen=True)
class Figures:
    """How the figures are printed, and where their table goes."""

    json: Annotated[bool, switch("Print one JSON object.")] = False
    markdown: Annotated[bool, switch("Print Markdown, for a pull request or a page.")] = False
    table: Annotated[str | None, flag("FILE", "Write the figures as .csv, .md, .xlsx or .parquet.")] = None
    level: Annotated[str | None, flag("SHARE", "Of every interval and test. Default: 0.95.")] = None
    intervals: Annotated[
        Literal["default", "classic"] | None,
        choice(["default", "classic"], "Classic: DeLong's, Clopper-Pearson and the log method."),
    ] = None
    terms: Annotated[
        Literal["standard", "clinical"] | None,
        choice(["standard", "clinical"], "Clinical: Sensitivity, PPV and 1 - Specificity."),
    ] = None
    methods: Annotated[bool, switch("Add a paragraph of methods, with references, for a paper.")] = False


@dataclass(frozen=True)
class Outputs(Figures):
    """The same, for a result that can also be drawn."""

    html: Annotated[str | None, flag("FILE", "Write a report that opens in a browser, offline.")] = None
    figure: Annotated[str | None, flag("FILE", "Write the plots as .png, .tiff, .svg or .pdf.")] = None
    plot: Annotated[str | None, flag("KIND", "Draw only this plot in --figure, such as roc or pr.")] = None
    dpi: Annotated[int | None, flag("NUMBER", "Dots an inch in --figure. Default: 300.", type=int)] = None
    risks: Annotated[str | None, flag("LOW,HIGH", "The range of --plot decision, such as 5%,30%.")] = None


def as_command(function: Callable[..., None], within: Callable[..., AbstractContextManager[None]]) -> click.Command:
    """Each annotated parameter becomes a flag, and so does each field of a parameter that is a dataclass.

    A parameter with the name of such a field takes its place, and the field keeps its default. The function runs
    `within` a context, which is made from those dataclasses.
    """
    kinds: dict[str, Any] = inspect.get_annotations(function)
    del kinds["return"]
    groups: dict[str, dict[str, Any]] = {
        name: {one.name: one.type for one in fields(kind) if one.name not in kinds}
        for name, kind in kinds.items()
        if is_dataclass(kind)
    }

    def call(**given: Any) -> None:
        grouped = {name: kinds[name](**{field: given.pop(field) for field in group}) for name, group in groups.items()}
        with within(*grouped.values()):
            function(**given, **grouped)

    flat = [each for name, kind in kinds.items() for each in groups.get(name, {name: kind}).items()]
    flags = [kind.__metadata__[0](name) for name, kind in flat]
    epilog = FILE_HELP if kinds.keys() & {"file", "files"} else None
    return click.Command(function.__name__, callback=call, params=flags, help=inspect.getdoc(function), epilog=epilog)
