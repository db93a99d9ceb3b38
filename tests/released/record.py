"""Records what the installed cutline gives, as the values to hold it to. From the folder `tests`:

    python -m released.record endpoints|resampled|layouts|accumulators [HEADING ...]

With headings, only those that start with one of them are recorded again. Record only a change that is meant, and
read the difference before committing it.
"""

import argparse
import math
from collections import defaultdict

import numpy as np
from released import accumulators, cases, layouts, pins

SEEDS = range(1, 31)  # the tests use 0
REACH = 6  # standard deviations over the seeds. Student's t on 29 degrees puts 2 in a million beyond that


def endpoints(study):
    return pins.recorded(study())


def resampled(study):
    """A figure that moves with the seed is pinned as [mean, tolerance]."""
    runs = defaultdict(list)
    for seed in SEEDS:
        for key, result in study(seed):
            runs[key].append(pins.figures(result))
    return {key: [banded(name, found) for name in found[0]] for key, found in runs.items()}


def banded(name, runs):
    values = [run[name] for run in runs]
    if len({pins.written(value) for value in values}) == 1 and not least_tolerance(name, runs[0]):
        return pins.written(values[0])
    tolerance = max(REACH * np.std(values, ddof=1), least_tolerance(name, runs[0]))
    if not math.isfinite(tolerance):
        raise ValueError(f"{name} is finite for only some seeds; choose another case.")
    return [pins.written(np.mean(values), 6), pins.written(tolerance, 2)]


def least_tolerance(name, run):
    """Percentiles and `expected` move in steps, which thirty seeds may not show."""
    width = run.get("high", math.nan) - run.get("low", math.nan)
    if not math.isfinite(width) or "p_value" in run or name == "method":
        return 0.0
    if run["method"] == "bootstrap":
        return 0.03 * width if name in ("low", "high") else 0.0
    return 0.003 * width


def main():
    kinds = {
        "endpoints": (cases.EXACT, endpoints),
        "resampled": (cases.RESAMPLED, resampled),
        "layouts": (layouts.OUTPUTS, lambda output: layouts.layout(output())),
        "accumulators": (accumulators.studies(), endpoints),
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("headings", nargs="*")
    given = parser.parse_args()
    (studies, record), file = kinds[given.kind], f"{given.kind}.json"
    kept = pins.read(file) if given.headings else {}
    kept = {name: pinned for name, pinned in kept.items() if not name.startswith(tuple(given.headings))}
    pins.write(file, {name: kept.get(name) or record(study) for name, study in studies.items()})


if __name__ == "__main__":
    main()
