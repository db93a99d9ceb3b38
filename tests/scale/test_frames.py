"""`data=` as a frame of each library."""

import narwhals as nw
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import cutline

COLUMNS = [[0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], [1, 2, 3, 4], [4, 3, 2, 1]]
NAMES = ["y", "p", "twin", "twin"]


@pytest.mark.parametrize("frame", [pd.DataFrame(zip(*COLUMNS), columns=NAMES), pa.table(COLUMNS, NAMES)])
def test_a_repeated_name_matters_only_if_it_is_used(frame):
    assert cutline.evaluate("y", "p", data=frame).auc == 0.75
    with pytest.raises(cutline.InputError, match="more than one column called 'twin'"):
        cutline.evaluate("y", "twin", data=frame)


def test_a_query_wrapped_by_narwhals_keeps_to_the_limit(scratch):
    query = pl.LazyFrame({"y": COLUMNS[0] * 500, "p": COLUMNS[1] * 500})
    ev = cutline.evaluate("y", "p", data=nw.from_native(query), memory_limit="10kB")
    assert ev.auc == 0.75 and ev.tally.most_gathered
