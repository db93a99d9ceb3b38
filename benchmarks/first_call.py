"""Time a job as the first call of a new process, which has imported only NumPy and the contestant's own library.

cutline loads a name when it is imported or first used, where its peers load all at once. So the names that a job
calls are imported first, as by `from cutline import evaluate`. processes.py times the imports too.
"""

import pickle
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import import_module

PROCESSES = 5
LIBRARIES = {
    "native": ["cutline"],
    "metrics": ["cutline.metrics"],
    "scikit-learn": ["sklearn.metrics"],
    "scors": ["scors"],
    "rapidstats": ["rapidstats"],
    "polars-ds": ["polars_ds"],
    "torchmetrics": ["torchmetrics"],
    "pandas": ["pandas"],
    "MLstatkit": ["MLstatkit"],
}


def first_calls(job, arguments, contestants):
    """Each contestant's median seconds. They take turns, so that a busy moment of the machine falls on all alike."""
    with tempfile.NamedTemporaryFile() as file:
        pickle.dump((job.__name__, arguments), file, protocol=5)
        file.flush()
        commands = [[sys.executable, __file__, file.name, name] for name in contestants]
        turns = [[float(subprocess.check_output(command)) for command in commands] for _ in range(PROCESSES)]
    return dict(zip(contestants, map(statistics.median, zip(*turns))))


def main(path, contestant):
    for library in LIBRARIES[contestant]:
        import_module(library)
    with open(path, "rb") as file:
        job, arguments = pickle.load(file)
    race = getattr(import_module("jobs"), job)(*arguments)
    run = race.calls[contestant].run
    if contestant in ("native", "metrics"):
        (module,) = map(import_module, LIBRARIES[contestant])
        for name in module._HOMES.keys() & run.__code__.co_names:
            getattr(module, name)
    start = time.perf_counter()
    run()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
