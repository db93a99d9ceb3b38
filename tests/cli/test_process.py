"""What only a process of its own can show."""

import json
import os
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

CUTLINE = [sys.executable, "-m", "cutline"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
ROWS = "y,p\n1,0.9\n1,0.4\n0,0.6\n0,0.1\n"
posix = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")


def imported_by(*arguments):
    ran = subprocess.run([sys.executable, "-X", "importtime", *CUTLINE[1:], *arguments], **PIPES, text=True, check=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}


def test_help_loads_nothing_heavy():
    loaded = imported_by("report", "--help")
    assert "click" in loaded and not loaded & {"numpy", "polars", "rich"}


def test_a_small_report_loads_only_what_it_needs(preds, monkeypatch):
    loaded = imported_by("report", "preds.csv", "--label", "y", "--score", "strong")
    assert "polars" in loaded and not loaded & {"scipy", "matplotlib", "narwhals", "duckdb", "pandas", "rich"}


def test_standard_input_is_read():
    ran = subprocess.run([*CUTLINE, "report", "-", "--json"], input=ROWS, **PIPES, text=True, check=True)
    assert json.loads(ran.stdout)["auc"]["value"] == 0.75


@posix
def test_redirected_input_is_not_written_over(cli):
    Path("a.csv").write_text(ROWS)
    with open("a.csv") as rows:
        ran = subprocess.run([*CUTLINE, "report", "-", "--curve", "a.csv"], stdin=rows, **PIPES)
    assert ran.returncode == 2 and Path("a.csv").read_text() == ROWS


@pytest.mark.parametrize(("bound", "status"), [(0.5, 0), (0.9, 1)])
def test_a_closed_pipe_is_quiet_and_keeps_the_verdict(bound, status):
    command = [*CUTLINE, "check", "-", "--require", f"auc>{bound}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **PIPES, text=True) as process:
        process.stdout.close()
        process.stdin.write(ROWS)
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == ("", status)


@posix
def test_a_full_output_is_reported():
    with open("/dev/full", "w") as full:
        ran = subprocess.run([*CUTLINE, "report", "-"], input=ROWS, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (ran.returncode, ran.stderr) == (2, "Error: cannot write to standard output: No space left on device.\n")


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_an_interruption_is_quiet(name):
    number = getattr(signal, name)

    def as_in_a_terminal():
        signal.signal(number, signal.SIG_DFL)

    command = [*CUTLINE, "report", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, **PIPES, preexec_fn=as_in_a_terminal) as process:
        process.stdin.write(b"y,p\n" + b"1,0.5\n" * 100_000)  # more than a pipe holds, so it has started to read
        process.stdin.flush()
        process.send_signal(number)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, out, err.strip()) == (128 + number, b"", b"")


@posix
def test_a_long_wait_shows_a_bar_on_a_terminal_and_not_among_the_results():
    screen, terminal = os.openpty()
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | {"TERM": "xterm"}}
    with subprocess.Popen([*CUTLINE, "report", "-", "--json"], stderr=terminal, **options) as process:
        os.close(terminal)
        drawn = b""
        while b"Working" not in drawn:
            assert select.select([screen], [], [], 30)[0]
            drawn += os.read(screen, 1000)
        out, _ = process.communicate(ROWS.encode(), timeout=30)
    os.close(screen)
    assert json.loads(out)["rows"] == 4


def test_a_terminal_that_cannot_encode_a_label_gets_escapes():
    rows = ROWS.replace("1,", "양성,").replace("0,", "음성,").encode()
    ran = subprocess.run([*CUTLINE, "report", "-"], input=rows, **PIPES, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (ran.returncode, ran.stderr) == (0, b"") and rb"\uc591\uc131" in ran.stdout


@posix
def test_no_room_for_piped_input_names_the_folder():
    def with_little_room():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    options = {"capture_output": True, "text": True, "env": environment, "preexec_fn": with_little_room}
    ran = subprocess.run([*CUTLINE, "report", "-"], input="y,p\n" + "1,0.5\n" * 100_000, **options)
    assert ran.returncode == 2 and "Set TMPDIR" in ran.stderr
