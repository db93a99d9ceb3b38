"""Time AUC on local Spark beside MLlib's exact evaluator, from the same Parquet file, and check both answers.

python benchmarks/spark.py 2e7 --repeats 2
"""

import argparse
import math
import os
import sys
import tempfile
import time
from pathlib import Path

import known_rows
import psutil
from pyspark.ml.evaluation import BinaryClassificationEvaluator
from pyspark.sql import SparkSession

import cutline

CONTENDERS = {
    "cutline": lambda frame: cutline.evaluate("y", "p", data=frame).auc,
    "MLlib": lambda frame: BinaryClassificationEvaluator(rawPredictionCol="p", labelCol="y", numBins=0).evaluate(frame),
}


def start_spark(folder: Path, memory: str) -> SparkSession:
    os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": memory,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.local.dir": str(folder),
        "spark.sql.warehouse.dir": str(folder),
    }
    return SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()


def cpu_seconds() -> float:
    """Of this process, Java and the Python workers."""
    return sum(sum(process.cpu_times()[:4]) for process in [psutil.Process(), *psutil.Process().children(True)])


def measure(spark: SparkSession, path: Path, rows: int, repeats: int) -> dict[str, tuple[float, float]]:
    """The least time of each contender, and its CPU time."""
    known_rows.write(path, rows)
    frame, known = spark.read.parquet(str(path)), known_rows.answers(rows)["auc"]
    times = {name: [] for name in CONTENDERS}
    for _ in range(repeats):
        for name, auc_of in CONTENDERS.items():
            start, cpu = time.perf_counter(), cpu_seconds()
            auc = auc_of(frame)
            times[name].append((time.perf_counter() - start, cpu_seconds() - cpu))
            assert math.isclose(auc, known, rel_tol=1e-9), (name, auc, known)
    return {name: min(taken) for name, taken in times.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", type=float, default=[2e7])
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--memory", default="6g", help="Java's heap")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, start_spark(Path(folder), arguments.memory) as spark:
        measure(spark, Path(folder, "warm-up.parquet"), 200_000, 1)
        print("| Rows | cutline (CPU) | MLlib (CPU) | Ratio |\n|---|---|---|---|")
        for rows in map(int, arguments.rows):
            ours, theirs = measure(spark, Path(folder, f"{rows}.parquet"), rows, arguments.repeats).values()
            cells = " | ".join(f"{seconds:.1f} s ({cpu:.1f} s)" for seconds, cpu in (ours, theirs))
            print(f"| {rows:,} | {cells} | {theirs[0] / ours[0]:.1f}x |", flush=True)
