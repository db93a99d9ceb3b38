import csv
import errno
import os
from pathlib import Path

import polars as pl
import pytest

from cutline.errors import InputError
from cutline.sources.output import check_output, write_table, write_whole


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode():
    Path("a.txt").write_text("old")
    Path("a.txt").chmod(0o600)
    Path("link.txt").symlink_to("a.txt")
    write_whole("link.txt", lambda draft: draft.write_text(draft.suffix))
    assert (Path("a.txt").read_text(), Path("a.txt").stat().st_mode & 0o777) == (".txt", 0o600)
    assert sorted(os.listdir()) == ["a.txt", "link.txt"]


@pytest.mark.parametrize(
    ("failure", "raised", "message"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt, None),
        (OSError(errno.ENOSPC, os.strerror(errno.ENOSPC)), InputError, "the disk is full"),
    ],
)
def test_a_failed_write_leaves_things_as_they_were(failure, raised, message):
    def write(draft):
        draft.write_text("half")
        raise failure

    Path("a.txt").write_text("old")
    with pytest.raises(raised, match=message):
        write_whole("a.txt", write)
    assert (os.listdir(), Path("a.txt").read_text()) == (["a.txt"], "old")


@pytest.mark.parametrize("path", ["in.csv", "./sub/../in.csv", "soft.csv", "hard.csv"])
def test_an_input_is_never_written_over(path):
    Path("in.csv").write_text("data")
    Path("sub").mkdir()
    Path("soft.csv").symlink_to("in.csv")
    Path("hard.csv").hardlink_to("in.csv")
    with pytest.raises(InputError, match=r"would replace the input in\.csv"):
        write_table(pl.DataFrame({"a": [1]}), path, inputs=[Path("in.csv")])
    assert Path("in.csv").read_text() == "data"


@pytest.mark.parametrize(("path", "message"), [("nowhere/a.csv", "no folder nowhere"), (".", "is a folder")])
def test_an_impossible_place_is_refused_early(path, message):
    with pytest.raises(InputError, match=message):
        check_output(path)


def test_text_that_a_spreadsheet_would_run_is_made_harmless():
    texts = ["=1+1", "+a", "-a", "@a", " =1", "\t1", "-1", "a=b", "a;=1", None]
    frame = pl.DataFrame({"=x": texts, "kind": pl.Series(texts, dtype=pl.Categorical), "value": -0.1})
    write_table(frame, "t.csv")
    harmless = ["'=1+1", "'+a", "'-a", "'@a", "' =1", "'\t1", "-1", "a=b", "a;=1", ""]
    saved = Path("t.csv").read_text()
    assert list(csv.reader(saved.splitlines())) == [["'=x", "kind", "value"], *([t, t, "-0.1"] for t in harmless)]
    assert '"a;=1"' in saved
    write_table(frame, "t.PARQUET")
    assert pl.read_parquet("t.PARQUET").rows() == frame.rows()
    with pytest.raises(InputError, match=r"\.csv or \.parquet"):
        write_table(frame, "t.xls")
