"""What is particular to Dask and Spark: where the work runs, lost workers, and the release of cached ranges."""

import gc
import os
import signal
import subprocess
import sys
import time
from decimal import Decimal
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import cutline


@pytest.fixture(scope="module")
def rows():
    random = np.random.default_rng(3)
    return pl.DataFrame({"y": random.random(4000) < 0.4, "p": random.random(4000).round(3)})


def eventually(holds):
    deadline = time.monotonic() + 30
    while not holds() and time.monotonic() < deadline:
        gc.collect()
        time.sleep(0.05)
    return holds()


@pytest.mark.parametrize("source", ["dask_frame", "spark_frame"], indirect=True)
def test_the_workers_fold_and_no_rows_are_collected(source, rows):
    given = source(rows)
    processes = cutline.evaluate("y", "p", **given).tally.map(lambda part: os.getpid())
    assert len(processes) > 1 and os.getpid() not in processes
    with pytest.raises(cutline.InputError, match=r"needs the rows, but they stay on the (Dask|Spark) workers"):
        cutline.evaluate_multilabel(["y"], ["p"], **given)
    with pytest.raises(cutline.InputError, match="give every column by its name"):
        cutline.evaluate(rows["y"], "p", **given)


def test_dask_releases_the_ranges_with_the_result(dask_client, dask_frame, rows):
    def held():
        return sum(map(len, dask_client.has_what().values()))

    assert eventually(lambda: not held())
    ev = cutline.evaluate("y", "p", **dask_frame(rows))
    assert held()
    del ev
    assert eventually(lambda: not held())


def test_a_dask_worker_may_die_in_the_middle_of_a_fold(dask_client, dask_frame, rows, tmp_path):
    ev, expected = cutline.evaluate("y", "p", **dask_frame(rows)), cutline.evaluate("y", "p", data=rows)
    before = ev.tally.map(lambda part: part.key)
    mark = tmp_path / "died"

    def die_once(part):
        try:
            mark.touch(exist_ok=False)
        except FileExistsError:
            return part.key
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    assert ev.tally.map(die_once) == before
    assert mark.exists()
    assert ev.estimate("average_precision") == expected.estimate("average_precision")
    dask_client.wait_for_workers(2, timeout=60)


def test_dask_needs_no_cluster(rows):
    dask, dd = pytest.importorskip("dask"), pytest.importorskip("dask.dataframe")
    with dask.config.set({"scheduler": "threads", "dataframe.shuffle.method": "tasks"}):
        for partitions in (1, 7):
            ev = cutline.evaluate("y", "p", data=dd.from_pandas(rows.to_pandas(), partitions))
            assert ev.auc == cutline.evaluate("y", "p", data=rows).auc


def test_spark_releases_only_the_ranges_of_the_result_that_is_dropped(spark, rows):
    def cached():
        return spark.sparkContext._jsc.getPersistentRDDs().size()

    assert eventually(lambda: not cached())
    frame = spark.createDataFrame(rows.to_arrow())
    first, second = cutline.evaluate("y", "p", data=frame), cutline.evaluate("y", "p", data=frame)
    assert cached() == 2
    del first
    assert eventually(lambda: cached() == 1)
    assert second.auc == cutline.evaluate("y", "p", data=rows).auc
    del second
    assert eventually(lambda: not cached())


def test_spark_decimals_that_are_one_float_are_one_tie(spark):
    values = [(row % 2, Decimal("0.5") + Decimal(row).scaleb(-25)) for row in range(40)]
    ev = cutline.evaluate("y", "p", data=spark.createDataFrame(values, "y int, p decimal(30, 28)"))
    assert ev.curve().tp.tolist() == [20]


def test_a_frame_that_changes_between_its_two_readings_is_refused(dask_client, rows, tmp_path):
    import dask.dataframe as dd

    def growing(frame):
        (tmp_path / str(time.monotonic_ns())).touch()
        return frame.head(100 * len(list(tmp_path.iterdir())))

    whole = dd.from_pandas(rows.to_pandas(), 1)
    with pytest.raises(cutline.InputError, match="other rows when it was read again"):
        cutline.evaluate("y", "p", data=whole.map_partitions(growing, meta=whole._meta))


def test_dask_partitions_may_each_list_their_own_categories(dask_client):
    import dask.dataframe as dd
    import pandas as pd

    frame = pd.DataFrame({"y": [0, 1] * 4, "p": np.arange(8.0), "g": [*"bbccaaaa"]})
    parts = [part.astype({"g": pd.CategoricalDtype(ordered=True)}) for part in (frame[:4], frame[4:])]
    data = dd.from_map(lambda number: parts[number], [0, 1], meta=parts[0][:0], enforce_metadata=False)
    groups = cutline.evaluate_groups("y", "p", "g", data=data)
    assert (groups.labels, groups.support.tolist()) == (["a", "b", "c"], [4, 2, 2])
    assert cutline.confusion("g", "g", data=data).support.tolist() == [4, 2, 2]


def test_a_dask_result_stays_with_its_own_client(dask_client, dask_frame, rows):
    import distributed

    given, expected = dask_frame(rows), cutline.evaluate("y", "p", data=rows)
    with distributed.Client(dask_client.scheduler.address):
        ev = cutline.evaluate("y", "p", **given)
        with pytest.importorskip("dask").config.set(scheduler="threads"):
            assert ev.auc == expected.auc
    with pytest.raises(cutline.InputError, match="client that held these scores is closed"):
        ev.at(0.5)


def test_a_spark_stream_is_refused(spark):
    with pytest.raises(cutline.InputError, match="is a Spark stream"):
        cutline.evaluate("value", "value", data=spark.readStream.format("rate").load())


def test_a_stopped_spark_session_is_named(spark, rows, monkeypatch):
    ev = cutline.evaluate("y", "p", data=spark.createDataFrame(rows.to_arrow()))
    monkeypatch.setattr(spark.sparkContext, "_jsc", None)  # as `stop` leaves it; the other tests need the session
    with pytest.raises(cutline.InputError, match="session that held these scores has stopped"):
        ev.at(0.5)


def test_the_probability_vector_of_mllib_gives_the_positive_class_its_entry(spark, rows, tmp_path):
    from pyspark.ml.linalg import Vectors

    vectors = [Vectors.dense(1 - p, p) if p else Vectors.sparse(2, {0: 1}) for p in rows["p"]]
    frame = spark.createDataFrame([*zip(map(float, rows["y"]), vectors), (1.0, None)], ["y", "probability"])
    auc = cutline.evaluate("y", "p", data=rows).auc
    for score, positive in (("probability", None), ("probability", 0), ("probability[1]", None)):
        assert cutline.evaluate("y", score, positive, data=frame, missing="drop").auc == auc
    with pytest.raises(cutline.InputError, match=r"entry.*probability\[1\]"):
        cutline.evaluate("y", "probability", 1, data=frame.withColumn("y", frame.y + 1))

    dense = spark.createDataFrame([(int(y), Vectors.dense(1 - p, p)) for y, p in rows.rows()], ["y", "probability"])
    for kind in ("parquet", "json"):
        dense.write.format(kind).save(str(tmp_path / kind))
        assert cutline.evaluate("y", "probability", data=tmp_path / kind).auc == auc


ON_SPARK = """
import cutline, pyspark.pandas
from pyspark.sql import SparkSession
SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
frame = pyspark.pandas.DataFrame({"y": [0, 0, 1, 0, 1, 0, 1, 1], "p": [0.1, 0.2, 0.35, 0.3, 0.45, 0.6, 0.7, 0.9]})
print(cutline.evaluate("y", "p", data=frame).auc)
"""


def test_pandas_on_spark(tmp_path):
    """pyspark.pandas does not load with pandas 3.1, so .ci/run keeps pandas 2 in a folder of the environment."""
    if not (older := Path(sys.prefix, "pandas2")).exists():
        pytest.skip("needs Spark and pandas 2, as .ci/run installs them")
    settings = {"PYTHONPATH": str(older), "PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    ran = subprocess.run(
        [sys.executable, "-c", ON_SPARK], env=os.environ | settings, cwd=tmp_path, capture_output=True, text=True
    )
    assert ran.stdout.split()[-1:] == ["0.875"], ran.stderr


def test_a_cluster_that_refuses_to_cache_has_its_counts_fetched_once(spark, rows, monkeypatch):
    from pyspark.errors import AnalysisException

    def refuse(frame):
        raise AnalysisException("PERSIST TABLE is not supported on serverless compute.")

    rows = rows.with_columns(g=pl.int_range(pl.len()) % 3)
    frame = spark.createDataFrame(rows.to_arrow()).repartition(4)
    monkeypatch.setattr(type(frame), "persist", refuse)
    found, expected = (cutline.evaluate_groups("y", "p", "g", data=data) for data in (frame, rows))
    assert found.pooled.estimate("auc") == expected.pooled.estimate("auc")
    assert found[2].estimate("average_precision") == expected[2].estimate("average_precision")
