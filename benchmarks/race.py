"""Time cutline beside its peers on one input, check that the answers agree, and print a row of a Markdown table."""

import argparse
import re
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

SECONDS_A_CALL = 0.6  # what each contestant gets for its repeats


class Call(NamedTuple):
    """`run` is timed. `answer` then turns what it returned into numbers that can be compared."""

    run: Callable
    answer: Callable = lambda result: result


class Race(NamedTuple):
    ours: dict
    peers: dict
    tolerance: float = 1e-6  # torchmetrics works in float32

    @property
    def calls(self):
        return {name: call if isinstance(call, Call) else Call(call) for name, call in (self.ours | self.peers).items()}


class Outcome(NamedTuple):
    seconds: dict
    peer: str
    peer_seconds: float
    peak_bytes: int
    rivals: list  # the peers that take at most twice as long as the fastest

    @property
    def ratio(self):
        """Of the slowest of our interfaces."""
        return self.peer_seconds / max(self.seconds.values())


def timed(run, times=1):
    start = time.perf_counter()
    for _ in range(times):
        run()
    return (time.perf_counter() - start) / times


def run_race(race):
    calls = race.calls
    best, expected = {}, None
    for name, call in list(calls.items()):
        start = time.perf_counter()
        result = call.run()
        best[name] = time.perf_counter() - start
        answer = np.asarray(call.answer(result), float)
        expected = answer if expected is None else expected
        if answer.shape != expected.shape or not np.allclose(answer, expected, 0, race.tolerance, equal_nan=True):
            if name in race.ours or name == "scikit-learn":
                raise SystemExit(f"{name} gives {answer}, but {next(iter(calls))} gives {expected}")
            print(f"<!-- {name} is left out of the next row: it gives {answer}, not {expected} -->")
            del calls[name]
        del result
    peers = [name for name in calls if name in race.peers]
    spent = dict.fromkeys(calls, 0.0)
    for turn in range(9):  # in turns, so that a busy moment of the machine falls on all alike
        for name, call in calls.items():
            hopeless = name in peers and best[name] > max(2 * min(best[peer] for peer in peers), 0.2)
            if not hopeless and (turn < 2 or spent[name] < SECONDS_A_CALL or name in race.ours):
                times = max(1, int(0.02 / best[name]))
                time.sleep(0.01)  # the last contestant's idle threads spin for a moment
                seconds = timed(call.run, times)
                best[name], spent[name] = min(best[name], seconds), spent[name] + seconds * times
    tracemalloc.start()
    next(iter(calls.values())).run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    fastest = min(peers, key=best.get)
    rivals = [peer for peer in peers if best[peer] <= 2 * best[fastest]]
    return Outcome({name: best[name] for name in race.ours}, fastest, best[fastest], peak, rivals)


def milliseconds(seconds):
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


HEADER = "| Job | cutline, ms | Fastest peer, ms | Ratio (goal) | Peak MB |\n|---|---|---|---|---|"


def verdict(ratio, goal):
    return f"{ratio:.1f}x" + (
        "" if goal is None else f" ({goal:.2g}x)" if ratio >= goal else f" ({goal:.2g}x, **missed**)"
    )


def row(job, outcome, goal):
    ours = " / ".join(map(milliseconds, outcome.seconds.values()))
    peer = f"{outcome.peer} {milliseconds(outcome.peer_seconds)}"
    return f"| {job} | {ours} | {peer} | {verdict(outcome.ratio, goal)} | {outcome.peak_bytes / 1e6:,.1f} |"


def chosen(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("only", nargs="?", default="", help="a regular expression that picks jobs by name")
    return parser.parse_args().only


def run_all(jobs, description):
    """`jobs` yields (name, goal, function that makes the race). Returns each outcome by name."""
    only = chosen(description)
    print(HEADER)
    outcomes = {}
    for name, goal, make in jobs:
        if re.search(only, name):
            outcomes[name] = run_race(make())
            print(row(name, outcomes[name], goal), flush=True)
    return outcomes
