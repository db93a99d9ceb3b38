"""The `cutline` command. Its modules import the library inside their functions, so that `--help` is instant."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from contextlib import AbstractContextManager, suppress
from typing import NoReturn

import click

from cutline import __version__
from cutline.cli.check import check
from cutline.cli.compare import compare
from cutline.cli.counts import counts
from cutline.cli.demo import demo
from cutline.cli.options import as_command
from cutline.cli.report import report
from cutline.cli.size import size
from cutline.cli.threshold import threshold
from cutline.errors import ON_COMMAND_LINE, InputError
from cutline.render.characters import visible

BAD_INPUT, FAULT, INTERRUPTED, CLOSED_PIPE = 2, 3, 130, 141
ABOUT = """Evaluate classifiers and choose their thresholds. Start with: cutline demo

Exit status: 0 done, 1 a check failed, 2 bad input or usage, 3 a fault in cutline."""


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


def _convention(*groups: object) -> AbstractContextManager[None]:
    from cutline.cli.values import read_convention

    return read_convention(groups)


def run(arguments: list[str] | None = None) -> NoReturn:
    """Run one command, and exit with its status."""
    commands = [
        as_command(function, _convention) for function in (demo, report, threshold, compare, check, counts, size)
    ]
    program = _InOrder(commands=commands, help=ABOUT, context_settings={"help_option_names": ["-h", "--help"]})
    click.version_option(__version__, message="cutline %(version)s")(program)
    token = ON_COMMAND_LINE.set(True)
    try:
        # Not Click's `main`, which exits with 1 on a closed pipe, and on Windows takes 'p_*' for a glob of files.
        with program.make_context("cutline", sys.argv[1:] if arguments is None else arguments) as context:
            program.invoke(context)
    except click.exceptions.Exit as ending:
        sys.exit(ending.exit_code)
    except click.UsageError as error:
        error.show(said := io.StringIO())
        if error.message.startswith("Got unexpected extra"):
            said.write("Put quotes around a glob or a name with spaces, and repeat a flag for each value.")
        _end(BAD_INPUT, said.getvalue().rstrip())
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("out of memory. A smaller --memory-limit makes report, threshold and check count on disk.")
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        sys.exit(CLOSED_PIPE)
    except SystemExit:
        raise
    except BaseException:  # a panic in Polars is no Exception. Python's own status, 1, would mean a failed check.
        import traceback

        trace = "\n".join(map(visible, traceback.format_exc().splitlines()))
        _end(FAULT, f"{trace}\nError: this is a fault in cutline {__version__}, and says nothing of the model.")
    finally:
        ON_COMMAND_LINE.reset(token)
    sys.exit(0)


def _refuse(message: str) -> NoReturn:
    _end(BAD_INPUT, f"Error: {visible(message)}")


def _end(status: int, message: str) -> NoReturn:
    with suppress(OSError):
        print(message, file=sys.stderr)
    sys.exit(status)


def main() -> NoReturn:
    """The program: `run`, in a process of its own."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for a label that the terminal cannot encode
    warnings.formatwarning = lambda message, *_: f"Note: {visible(str(message))}\n"
    for ending in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if signal.getsignal(ending) is signal.SIG_DFL:  # nohup has one ignored
            signal.signal(ending, lambda number, _: sys.exit(128 + number))  # unwinding removes temporary files
    # A small report is mostly imports. BLAS's idle threads, and looking for garbage among modules, add half again.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    run()
