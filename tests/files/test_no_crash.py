"""Inputs and surroundings that must give an answer or a refusal, and never a hang or a traceback."""

import os
import subprocess
import sys
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from files.saving import lists, read, save

from cutline import InputError, open_table

COLUMNS = {"label": ["0", "1", "1"], "score": [0.25, 0.5, 0.125]}
FORKING = """
import multiprocessing, sys, cutline, polars
evaluate = cutline.evaluate

def auc(path):
    try:
        return evaluate("label", "score", data=path).auc
    except cutline.InputError as error:
        return error

if __name__ == "__main__":
    eval(sys.argv[1])
    with multiprocessing.get_context(sys.argv[2]).Pool(1) as pool:
        print(pool.apply_async(auc, ["t.csv"]).get(30))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks by default")
@pytest.mark.parametrize(
    ("before", "start", "said"),
    [
        ("auc('t.csv')", "fork", "get_context('spawn')"),
        ("polars.read_csv('t.csv')", "fork", "get_context('spawn')"),
        ("auc('t.csv')", "spawn", "0.5\n"),
        ("None", "fork", "0.5\n"),
    ],
)
def test_a_forked_worker_reads_or_refuses_at_once(before, start, said):
    pd.DataFrame(COLUMNS).to_csv("t.csv", index=False)
    ran = subprocess.run([sys.executable, save(FORKING, "pool.py"), before, start], capture_output=True, text=True)
    assert said in ran.stdout


def test_one_far_cell_is_named_and_not_loaded():
    with xlsxwriter.Workbook("t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["label", "score"])
        sheet.write("M900000", " ")
    with pytest.raises(InputError, match=r"M900000.*stray cell"):
        open_table("t.xlsx")


@pytest.mark.parametrize(
    "odd",
    [
        {"when": pa.array([1, 2, 3], pa.timestamp("us", "+05:45"))},
        {"score": pa.array(map(Decimal, COLUMNS["score"]), pa.decimal256(60, 20))},
        {"month": pa.array(pd.Series(pd.period_range("2024-01", periods=3, freq="M")))},
    ],
)
def test_parquet_with_unusual_types(odd):
    pq.write_table(pa.table(COLUMNS | odd), "t[1].parquet")
    assert lists(read("t[1].parquet")) == COLUMNS
    assert open_table("t[1].parquet").sample[1][:2] == ["1", "0.5"]


@pytest.mark.skipif(sys.platform == "win32", reason="no ulimit")
@pytest.mark.parametrize("flags", ["--figure r.pdf", "--figure r.png", "--html r.html", "--table r.xlsx"])
def test_a_limit_on_file_size_is_a_refusal(flags):
    pd.DataFrame(COLUMNS).to_csv("t.csv", index=False)
    command = f'ulimit -f 4; "$0" -B -m cutline report t.csv {flags}'
    ran = subprocess.run(["sh", "-c", command, sys.executable], capture_output=True, text=True)
    assert ran.returncode == 2 and "Cannot write" in ran.stderr and "Traceback" not in ran.stderr
    assert os.listdir() == ["t.csv"]
