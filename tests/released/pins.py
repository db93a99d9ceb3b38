"""The form in which results are pinned, and the files that hold them: JSON objects with one line for each case."""

import json
import math
from pathlib import Path

HERE = Path(__file__).parent
OF_ESTIMATE = ("method", "value", "low", "high", "se")
OF_PAIR = (*OF_ESTIMATE, "z", "p_value", "p_adjusted")
OF_CUT = ("threshold", "tp", "fp")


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
