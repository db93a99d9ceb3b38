"""The `cutline` command. Its modules import the library inside their functions, so that `--help` is instant."""

import io
import signal
import sys
from typing import Annotated, NoReturn

import typer

from cutline import __version__
from cutline.cli.check import check
from cutline.cli.compare import compare
from cutline.cli.demo import demo
from cutline.cli.options import flattened
from cutline.cli.report import report
from cutline.cli.threshold import threshold
from cutline.errors import ON_COMMAND_LINE, InputError

BAD_INPUT = 2
INTERRUPTED = 130

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,  # plain help and usage errors, which load nothing and treat no text as markup
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (demo, report, threshold, compare, check):
    app.command()(flattened(command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"cutline {__version__}")
        raise typer.Exit


@app.callback()
def _cutline(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Evaluate classifiers and choose their thresholds. Start with: cutline demo

    Exit status: 0 done, 1 a check failed, 2 bad input or usage.
    """


def run(arguments: list[str] | None = None) -> NoReturn:
    """Run one command, and exit with its status."""
    token = ON_COMMAND_LINE.set(True)
    try:
        app(arguments, prog_name="cutline", windows_expand_args=False)  # 'p_*' names columns, not files
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("out of memory. A smaller --memory-limit makes report, threshold and check count on disk.")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        ON_COMMAND_LINE.reset(token)
    sys.exit(0)


def _refuse(message: str) -> NoReturn:
    from cutline.render.characters import visible

    print(f"Error: {visible(message)}", file=sys.stderr)
    sys.exit(BAD_INPUT)


def main() -> NoReturn:
    """The program: `run`, in a process of its own."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a label that the terminal cannot encode
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinding removes temporary files
    run()
