"""Each engine, for real, as a function from a Polars frame to the keywords that evaluate it there."""

import gc
import os
import shutil
import sys
import tempfile
from itertools import count, pairwise

import duckdb
import pytest

TINY = "10kB"  # batches of a thousand rows


def uneven(frame):
    """Skewed partitions, some of them empty."""
    ends = [round(share * len(frame)) for share in (0, 0, 0.01, 0.75, 0.75, 0.9, 1)]
    return [frame[start:stop] for start, stop in pairwise(ends)]


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder for temporary files. Its name would break a query or a glob."""
    folder = tmp_path / "it's [a] key=value"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.fixture
def parquet(tmp_path, scratch):
    numbers = count()

    def source(frame):
        stem = f"rows{next(numbers)}"
        for number, part in enumerate(uneven(frame)):
            part.write_parquet(tmp_path / f"{stem}-{number}.parquet")
        return {"data": tmp_path / f"{stem}-*.parquet", "memory_limit": TINY}

    return source


@pytest.fixture
def lazy_frame(scratch):
    return lambda frame: {"data": frame.lazy(), "memory_limit": TINY}


@pytest.fixture
def relation(tmp_path, scratch):
    def source(frame):
        frame.write_parquet(tmp_path / "table.parquet")
        return {"data": connection.read_parquet(str(tmp_path / "table.parquet")), "memory_limit": TINY}

    with duckdb.connect() as connection:
        yield source


@pytest.fixture(scope="session")
def dask_client(tmp_path_factory):
    distributed = pytest.importorskip("distributed", reason="the dask extra is not installed")
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(tmp_path_factory.mktemp("dask")),
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def dask_frame(dask_client):
    import dask
    import dask.dataframe as dd

    def source(frame):
        parts = [dask.delayed(part.to_pandas(use_pyarrow_extension_array=True)) for part in uneven(frame)]
        return {"data": dd.from_delayed(parts, frame[:0].to_pandas(use_pyarrow_extension_array=True))}

    return source


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    sql = pytest.importorskip("pyspark.sql", reason="the spark extra is not installed")
    if not (shutil.which("java") or os.environ.get("JAVA_HOME")):
        pytest.skip("Spark needs Java")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        settings = {
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",  # starts quicker
            "spark.sql.unionOutputPartitioning": "false",  # or a union of single partitions is one partition
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.local.dir": str(tmp_path_factory.mktemp("spark")),
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    gc.collect()
    session.stop()


@pytest.fixture
def spark_frame(spark):
    def source(frame):
        skewed = len(frame) * 9 // 10
        first, second = (spark.createDataFrame(p.to_arrow()).coalesce(1) for p in (frame[:skewed], frame[skewed:]))
        return {"data": first.union(first.where("rand() > rand() + 1")).union(second)}

    return source


@pytest.fixture(params=["parquet", "lazy_frame", "relation", "dask_frame", "spark_frame"])
def source(request):
    return request.getfixturevalue(request.param)
