"""The form in which results are pinned, and the files that hold them: JSON objects with one line for each case."""

import json
import math
from pathlib import Path

HERE = Path(__file__).parent
OF_ESTIMATE = ("method", "value", "low", "high", "se")
OF_PAIR = (*OF_ESTIMATE, "z", "p_value", "p_adjusted")
OF_CUT = ("threshold", "tp", "fp")
TIGHT = {"rel_tol": 1e-7, "abs_tol": 1e-10}
# A test's z is found by a search that stops within 1e-6.
SEARCHED = {"z": {"abs_tol": 1e-5}, "p_value": {"rel_tol": 1e-4}, "p_adjusted": {"rel_tol": 1e-4}}


def figures(result):
    """What is pinned of a result, by name. A list stands for itself."""
    if isinstance(result, list):
        return {str(place): each for place, each in enumerate(result)}
    names = OF_PAIR if hasattr(result, "p_value") else OF_ESTIMATE if hasattr(result, "low") else OF_CUT
    return {name: getattr(result, name) for name in names}


def written(figure, digits=9):
    """As strict JSON: NaN and the infinities become text."""
    if figure is None or isinstance(figure, str):
        return figure
    return float(f"{figure:.{digits}g}") if math.isfinite(figure) else str(float(figure))


def recorded(results):
    return {key: [written(figure) for figure in figures(result).values()] for key, result in results}


def agrees(name, found, pinned):
    found = written(found, 17)
    if isinstance(found, float) and isinstance(pinned, list):
        mean, tolerance = pinned
        return abs(found - mean) <= tolerance
    if isinstance(found, float) and isinstance(pinned, float):
        return math.isclose(found, pinned, **SEARCHED.get(name, TIGHT))
    return found == pinned


def moved(results, released):
    """A line for each figure of these named results that is not as it was released."""
    found = {key: figures(result) for key, result in results}
    lines = [f"{key}: either not run or not recorded" for key in found.keys() ^ released.keys()]
    for key in filter(released.__contains__, found):
        if len(found[key]) != len(released[key]):
            lines.append(f"{key}: {found[key]}, released {released[key]}")
            continue
        low, value, high = (found[key].get(name, 0) for name in ("low", "value", "high"))
        if value < low or high < value:  # even by rounding, which the tolerance would let through
            lines.append(f"{key}: {value} is outside [{low}, {high}]")
        for (name, figure), pinned in zip(found[key].items(), released[key]):
            if not agrees(name, figure, pinned):
                lines.append(f"{key}: {name} is {figure}, released {pinned}")
    return lines


def read(name):
    return json.loads((HERE / name).read_text(encoding="utf-8"))


def write(name, entries):
    """`entries` maps each heading to its cases."""

    def lines(cases):
        return ",\n".join(
            f" {json.dumps(key)}:{json.dumps(case, separators=(',', ':'))}" for key, case in cases.items()
        )

    body = ",\n".join(f"{json.dumps(heading)}:{{\n{lines(cases)}}}" for heading, cases in entries.items())
    (HERE / name).write_text(f"{{\n{body}\n}}\n", encoding="utf-8")
