"""Time `cutline report` on a Parquet file of distinct scores under a memory limit, and check its answers.

python benchmarks/larger_than_memory.py 3e7 6e7 3e8 --memory-limit 2GB

It needs Linux, and about 65 bytes of disk a row in the folder for temporary files.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import known_rows


def size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.path.getsize(os.path.join(parent, name))
    return total


def measure(rows: int, memory_limit: str, folder: Path) -> str:
    data, output, scratch = folder / "rows.parquet", folder / "report.json", folder / "scratch"
    known_rows.write(data, rows)
    scratch.mkdir()
    command = [sys.executable, "-m", "cutline", "report", data, "--label", "y", "--score", "p", "--json"]
    start, disk = time.perf_counter(), 0
    with output.open("w") as file:
        environment = os.environ | {"TMPDIR": str(scratch)}
        process = subprocess.Popen([*command, "--memory-limit", memory_limit], stdout=file, env=environment)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            disk = max(disk, size_of(scratch))
            time.sleep(0.2)
    seconds, (_, status, usage) = time.perf_counter() - start, ended
    assert status == 0 and not any(scratch.iterdir())

    report, known = json.loads(output.read_text()), known_rows.answers(rows)
    assert (report["rows"], report["positives"]) == (rows, known["positives"])
    assert report["auc"]["value"] == known["auc"]
    assert math.isclose(report["average_precision"]["value"], known["average_precision"], rel_tol=1e-12)
    assert next(cut["threshold"] for cut in report["cuts"] if cut["rule"] == "youden") == known["youden"]
    place, cpu = "on disk" if disk else "in memory", usage.ru_utime + usage.ru_stime
    return (
        f"| {rows:,} | {place} | {seconds:.1f} s | {cpu:.1f} s "
        f"| {seconds / rows * 1e9:.0f} ns | {usage.ru_maxrss / 2**20:.2f} GiB | {disk / rows:.0f} bytes |"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", type=float, default=[3e7, 6e7, 3e8])
    parser.add_argument("--memory-limit", default="2GB")
    arguments = parser.parse_args()
    print("| Rows | Sorted | Time | CPU time | Time a row | Peak memory | Peak disk a row |")
    print("|---" * 7 + "|")
    for rows in arguments.rows:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(int(rows), arguments.memory_limit, Path(folder)), flush=True)
