"""Folders that look like the parts of one table, and are not."""

import polars as pl
import pytest

import cutline


@pytest.mark.parametrize(
    "names",
    [
        ["train-00000-of-00001", "test-00000-of-00001"],
        ["test-00000-of-00002"],
        ["20260101_a", "20260101_b"],
        ["data1", "data2"],
        ["part-0", "part-0 copy"],
    ],
)
def test_several_tables_or_some_parts_are_not_pooled(tmp_path, names):
    for name in names:
        pl.DataFrame({"y": [0, 1], "p": [0.2, 0.7]}).write_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(cutline.InputError, match="parts of one table"):
        cutline.evaluate("y", "p", data=tmp_path)
    assert cutline.evaluate("y", "p", data=tmp_path / "*.parquet").rows == 2 * len(names)
