"""The outputs that programs read: each command's JSON and each result's frames, and the keys and types in them."""

import csv
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np
from released import drawn

import cutline

SCORES = "two.csv --label y --score new"
CALLS = "two.csv --label y --predicted new_call"
GUESSES = "many.csv --label y --predicted guess"
CLASSES = "many.csv --label y --score p_*"
LABELS = "labels.csv --label y_* --score p_*"
COMMANDS = [
    "demo",
    f"report {SCORES}",
    f"report {SCORES} --weight weight --cluster patient --at 0.6",
    "report two.csv --label y --score rank --direction lower --counts times",
    f"report {SCORES} --by group",
    f"report {SCORES} --by group --at 0.6",
    f"report {CALLS}",
    f"report {GUESSES}",
    f"report {CLASSES}",
    f"report {LABELS}",
    f"report {LABELS} --at 0.5",
    f"threshold {SCORES}",
    f"threshold {SCORES} --maximize specificity --at-least recall=0.7 --confidence 0.9 --prevalence 5%",
    f"threshold {SCORES} --cost fp=5 --cost fn=amount",
    f"threshold {SCORES} --maximize f2",
    f"threshold {SCORES} --maximize net_benefit:0.2",
    f"compare {SCORES} --score old",
    f"compare {SCORES} --score old --at 0.6",
    f"compare {SCORES} --score old --metric partial_auc:0.1 --method influence",
    f"compare {CALLS} --predicted old_call",
    f"compare {GUESSES} --predicted rival --metric macro_f1",
    f"check {SCORES} --require auc>=0.5 --require recall>=0.99 --at 0.6",
    f"check {SCORES} --baseline-score old --no-worse auc --margin 0.2",
    f"check {CLASSES} --require macro_f1>=0.1",
    f"check {GUESSES} --require accuracy>=0.1",
]
# `python -m cutline` for each command, in one process, so that the imports are paid for once.
RUN_EACH = """
import runpy, sys
for command in sys.argv[1:]:
    sys.argv = ["cutline", *command.split(), "--json"]
    try:
        runpy.run_module("cutline", run_name="__main__")
    except SystemExit:
        pass
    print(end="\\0", flush=True)
"""
NUMBER = {"float", "null"}
ESTIMATE = {"value": NUMBER, "low": NUMBER, "high": NUMBER, "se": NUMBER}
ESTIMATE |= {"level": {"float"}, "method": {"str"}, "note": {"str", "null"}}


def files():
    two, many, (truths, scores, _) = (
        drawn.binary("medium", "weighted clusters"),
        drawn.classes("medium"),
        drawn.labels(100),
    )
    names = np.array(["ant", "bee", "cat", "dog"])
    return {
        "two.csv": {
            "y": two.y * 1,
            "new": two.score,
            "old": two.rival,
            "rank": np.rint(100 - 100 * two.score).astype(int),
            "new_call": (two.score >= 0.6) * 1,
            "old_call": (two.rival >= 0.6) * 1,
            "amount": two.amount,
            "group": two.group,
            "weight": two.options["sample_weight"],
            "patient": two.options["cluster"],
            "times": 1 + two.options["cluster"] % 3,
        },
        "many.csv": {"y": names[many.y], "guess": names[many.scores.argmax(axis=1)], "rival": names[many.rival]}
        | {f"p_{name}": column for name, column in zip(names, many.scores.T)},
        "labels.csv": {f"y_{name}": column * 1 for name, column in zip(names, truths.T)}
        | {f"p_{name}": column for name, column in zip(names, scores.T)},
    }


@cache
def printed():
    """What each command printed, and the errors of them all."""
    with tempfile.TemporaryDirectory() as folder:
        for name, columns in files().items():
            with Path(folder, name).open("w", newline="") as file:
                csv.writer(file).writerows([columns, *zip(*(column.tolist() for column in columns.values()))])
        ran = subprocess.run([sys.executable, "-c", RUN_EACH, *COMMANDS], cwd=folder, capture_output=True, text=True)
    return dict(zip(COMMANDS, ran.stdout.split("\0"))), ran.stderr


def command_json(command):
    outputs, errors = printed()
    assert outputs.get(command), errors
    return json.loads(outputs[command])


@cache
def tabular():
    two, many, (truths, scores, _) = drawn.binary("medium", "weights"), drawn.classes("medium"), drawn.labels(100)
    ev, mc = cutline.evaluate(two.y, two.score), cutline.evaluate_multiclass(many.y, many.scores)
    groups = cutline.evaluate_groups(two.y, two.score, two.group)
    ml = cutline.evaluate_multilabel(truths, scores, labels=["ant", "bee", "cat"])
    return {
        "curve": ev.curve(),
        "curve of integers": cutline.evaluate(two.y, np.rint(100 * two.score).astype(int)).curve(most=20),
        "weighted curve": cutline.evaluate(two.y, two.score, **two.options).curve([0.3, 0.6]),
        "rules": ev.compare_rules([0.5, "youden", "f1"]),
        "confusion": cutline.confusion(many.y, many.rival),
        "weighted confusion": cutline.confusion(two.group, two.group[::-1], **two.options),
        "multiclass": mc,
        "multiclass at 0.5": mc.at(0.5),
        "multilabel": ml,
        "multilabel at 0.5": ml.at(0.5),
        "groups": groups,
        "groups at 0.5": groups.at(0.5),
    }


def frames(name):
    """Each form of a result's table, as its first row."""
    result = tabular()[name]
    forms = {"to_dict": result.to_dict(), "to_pandas": result.to_pandas(), "to_polars": result.to_polars().to_dict()}
    return {form: {key: np.asarray(table[key]).tolist()[0] for key in table} for form, table in forms.items()}


FRAMES = (
    "curve", "curve of integers", "weighted curve", "rules", "confusion", "weighted confusion", "multiclass",
    "multiclass at 0.5", "multilabel", "multilabel at 0.5", "groups", "groups at 0.5",
)  # fmt: skip
OUTPUTS = {command: partial(command_json, command) for command in COMMANDS}
OUTPUTS |= {name: partial(frames, name) for name in FRAMES}


def type_of(value):
    if isinstance(value, dict):
        whole = all(key in value and type_of(value[key]) in types for key, types in ESTIMATE.items())
        return "estimate" if whole else "object"
    return "null" if value is None else "float" if value in ("inf", "-inf") else type(value).__name__


def layout(output):
    """For the path to each object: the type of each key, as in {".cuts[]": {"tp": "int", "ties[]": "float"}}.

    An "estimate" has the keys and types of `ESTIMATE`, which are not listed again.
    """
    found = defaultdict(lambda: defaultdict(set))

    def visit(path, key, value):
        found[path or "."][key].add(kind := type_of(value))
        if kind == "list":
            for item in value:
                visit(path, f"{key}[]", item)
        elif kind in ("object", "estimate"):
            for name, item in value.items():
                if kind == "object" or name not in ESTIMATE:
                    visit(f"{path}.{key}", name, item)

    for key, value in output.items():
        visit("", key, value)
    return {path: {key: " ".join(sorted(types)) for key, types in keys.items()} for path, keys in found.items()}
