"""When rows go to disk, and that their files go away."""

import gc
import os
import signal
import subprocess
import sys
import textwrap
import time

import duckdb
import numpy as np
import polars as pl
import pytest

import cutline
from cutline.sources.memory import limit_in_bytes

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def sample(rows):
    random = np.random.default_rng(2)
    return pl.DataFrame({"y": random.random(rows) < 0.4, "p": random.random(rows)})


def start(script, scratch):
    command = [sys.executable, "-c", textwrap.dedent(script)]
    environment = os.environ | {"TMPDIR": str(scratch)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def leftovers(scratch):
    return list(scratch.glob("cutline-*"))


@pytest.mark.parametrize(
    ("given", "size"), [("2GB", 2 * 10**9), ("1.5 gib", 3 * 2**29), ("512M", 512 * 10**6), (2e9, 2 * 10**9)]
)
def test_amounts_of_memory(given, size):
    assert limit_in_bytes(given) == size


@pytest.mark.parametrize("given", ["2", "2000", "lots", "-1GB", "0GB", "2GB; SELECT 1", 2, True, float("nan")])
def test_what_is_no_amount_of_memory_is_refused(given):
    with pytest.raises(cutline.InputError, match=r"is not an amount of memory.*memory_limit='2GB'"):
        cutline.evaluate("y", "p", data=sample(5), memory_limit=given)


@posix
def test_the_default_limit_is_at_most_half_the_machine():
    assert 10**8 < limit_in_bytes(None) <= 0.51 * os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


@pytest.mark.parametrize("source", ["parquet", "lazy_frame", "relation"], indirect=True)
@pytest.mark.parametrize("limit", [None, "1GB"])
def test_what_fits_keeps_its_rows(source, limit, scratch):
    frame = sample(3000)
    ev = cutline.evaluate("y", "p", **source(frame) | {"memory_limit": limit})
    np.testing.assert_array_equal(ev.tally.rows("a test").scores, frame["p"])
    assert not leftovers(scratch)


def test_an_empty_query_is_refused():
    for query in (sample(0).lazy(), duckdb.sql("SELECT true AS y, 0.5::DOUBLE AS p WHERE false")):
        with pytest.raises(cutline.InputError, match="column 'y' has no rows"):
            cutline.evaluate("y", "p", data=query)


def test_the_file_rules_hold_across_batches(tmp_path, scratch):
    lines = [f"{('Yes', ' no', 'YES', 'No', 'no')[row % 5]};0,{row * 7 % 1013}5" for row in range(3500)] + ["yes;NA"]
    path = tmp_path / "export.csv"
    path.write_text("\n".join(["Résultat;Score", *lines]), "cp1252")
    ev, expected = (
        cutline.evaluate("résultat", "score", missing="drop", data=path, memory_limit=m) for m in ("1kB", None)
    )
    assert (ev.auc, ev.pos_label, ev.dropped) == (expected.auc, expected.pos_label, 1)
    with pytest.raises(cutline.InputError, match=r"1 missing value, at line 3502 of .*export\.csv"):
        cutline.evaluate("résultat", "score", data=path, memory_limit="1kB")


@pytest.mark.parametrize(
    "scores",
    [
        (pl.Series([2**60 + n for n in range(2000)]), pl.Series([float(n) for n in range(2000)])),
        (pl.Series([2**60 + n for n in range(2000)]), pl.Series([n / 4 for n in range(2000)])),
        (pl.Series([n / 7 for n in range(2000)], dtype=pl.Float32), pl.Series([n / 7 for n in range(2000)])),
        (pl.Series([n / 7 for n in range(2000)]).cast(pl.Float16),) * 2,
        (pl.Series([2**64 - 1 - n for n in range(2000)], dtype=pl.UInt64),) * 2,
    ],
)
def test_files_of_different_types_are_joined_as_in_memory(tmp_path, scratch, scores):
    for number, column in enumerate(scores):
        sample(2000).with_columns(p=column).write_parquet(tmp_path / f"{number}.parquet")
    curve, expected = (
        cutline.evaluate("y", "p", data=tmp_path / "*.parquet", memory_limit=m).curve() for m in ("1kB", None)
    )
    np.testing.assert_array_equal(curve.threshold, expected.threshold, strict=True)
    np.testing.assert_array_equal(curve.tp, expected.tp)


def test_the_files_go_with_the_last_result_that_needs_them(lazy_frame, scratch):
    cut = cutline.evaluate("y", "p", **lazy_frame(sample(3000))).best_threshold()
    gc.collect()
    assert len(leftovers(scratch)) == 1 and cut.threshold_text
    del cut
    gc.collect()
    assert not leftovers(scratch)


def test_the_files_go_after_an_error_whose_traceback_is_kept(lazy_frame, scratch):
    frame = pl.concat([sample(3000), pl.DataFrame({"y": [True], "p": [np.nan]})])
    with pytest.raises(cutline.InputError, match="at position 3000") as kept:
        cutline.evaluate("y", "p", **lazy_frame(frame))
    assert kept.traceback and not leftovers(scratch)


@posix
def test_ctrl_c_during_the_sort_leaves_no_files(tmp_path, scratch):
    sample(5_000_000).write_parquet(tmp_path / "rows.parquet")
    script = (
        f"import cutline; cutline.evaluate('y', 'p', data={str(tmp_path / 'rows.parquet')!r}, memory_limit='100MB')"
    )
    with start(script, scratch) as process:
        while len(leftovers(scratch)) < 2 and process.poll() is None:  # the second folder is made for the sort
            time.sleep(0.01)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=60)[1].endswith("KeyboardInterrupt\n")
    assert not leftovers(scratch)


@posix
@pytest.mark.parametrize("largest_file", [10_000, 2_000_000], ids=["a batch", "the sort"])
def test_a_disk_that_takes_no_more_gets_a_clear_message(tmp_path, scratch, largest_file):
    sample(6_000_000).write_parquet(tmp_path / "rows.parquet")
    script = f"""
        import resource, cutline
        resource.setrlimit(resource.RLIMIT_FSIZE, ({largest_file}, {largest_file}))
        try:
            cutline.evaluate('y', 'p', data={str(tmp_path / "rows.parquet")!r}, memory_limit='100MB')
        except cutline.InputError as refusal:
            print(refusal)
    """
    said = start(script, scratch).communicate(timeout=120)[0]
    assert f"the temporary files in {scratch} could not be written" in said and "set TMPDIR" in said
    assert "File too large" in said, "the system's own reason is lost"
    assert not leftovers(scratch)


def test_neither_pyarrow_nor_pandas_is_needed(scratch):
    script = """
        import sys
        sys.modules["pyarrow"] = sys.modules["pandas"] = None
        import cutline, duckdb
        for limit in (None, "10kB"):
            rows = duckdb.sql("SELECT i >= 1500 AS y, i AS p FROM range(3000) t(i)")
            print(cutline.evaluate("y", "p", data=rows, memory_limit=limit).auc)
    """
    assert start(script, scratch).communicate(timeout=60) == ("1.0\n1.0\n", "")
    assert not leftovers(scratch)
