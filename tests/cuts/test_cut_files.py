"""A saved cut flags the same rows when it is read back, and a bad file is refused."""

import json
import math
from fractions import Fraction
from unittest.mock import ANY

import numpy as np
import pytest

from cutline import InputError, Rule, cost, evaluate, load_cut

GOOD = {"format": 1, "threshold": 0.5, "direction": "higher", "pos_label": 1}


def strict(path):
    return json.loads(path.read_text(encoding="utf-8"), parse_constant=pytest.fail)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize(
    "scores",
    [
        np.array([0.2, 0.6172831, 0.6172836, 0.9]),
        np.float32([0.1, 0.6, 0.7, 0.9]),
        np.float16([0.1, 0.6, 0.7, 0.9]),
        2**60 + np.arange(4),
        np.uint64(2**64 - 4) + np.arange(4, dtype=np.uint64),
        np.array([-math.inf, -math.inf, math.inf, math.inf]),
        np.array([-1, 0, 5e-324, 1]),
    ],
)
def test_round_trip(tmp_path, scores, direction):
    y = np.array([0, 0, 1, 1]) == (direction == "higher")
    ev = evaluate(y, scores, direction=direction)
    cut = ev.best_threshold()
    cut.save(tmp_path / "cut.json")
    rule = load_cut(tmp_path / "cut.json")
    assert strict(tmp_path / "cut.json")["format"] == 1
    assert rule == cut.rule
    assert type(rule.threshold) is type(cut.threshold)
    assert rule.predict(scores).tolist() == y.tolist()
    assert ev.at(rule) == cut


def test_flagging_nobody_and_a_class_name_are_kept(tmp_path):
    ev = evaluate(["정상", "불량"], [2, 1], pos_label="불량")
    ev.best_threshold(cost(fp=10, fn=1)).save(tmp_path / "cut.json")
    assert strict(tmp_path / "cut.json") == {**GOOD, "threshold": None, "pos_label": "불량", "chosen_on": ANY}
    assert ev.at(load_cut(tmp_path / "cut.json")).flagged == 0


def test_a_cut_is_refused_on_the_other_class_or_direction():
    with pytest.raises(InputError, match="direction='lower'"):
        evaluate([0, 1], [1, 2]).at(Rule(1.5, "lower", 1))
    with pytest.raises(InputError, match="pos_label='a'"):
        evaluate(["a", "b"], [1, 2], "b").at(Rule(1.5, "higher", "a"))


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"\xff\xfe\x00",
        b"[" * 100_000,
        b"[1]",
        json.dumps(GOOD).encode()[:-9],
        *(json.dumps({key: GOOD[key] for key in GOOD if key != absent}).encode() for absent in GOOD),
        *(
            json.dumps({**GOOD, key: value}).encode()
            for key, values in {
                "format": ["1", 0, True],
                "threshold": ["0.5", math.nan, True, [1]],
                "direction": ["up", ["higher"]],
                "pos_label": [None, math.nan, {}],
            }.items()
            for value in values
        ),
    ],
    ids=lambda content: content[:70].decode("ascii", "ignore").replace("\0", ""),
)
def test_damaged_files(tmp_path, content):
    (tmp_path / "cut.json").write_bytes(content)
    with pytest.raises(InputError, match=r"cut\.json is damaged"):
        load_cut(tmp_path / "cut.json")


def test_newer_and_absent_files(tmp_path):
    (tmp_path / "cut.json").write_text('{"format": 3}')
    with pytest.raises(InputError, match=r"has format 3.*Upgrade"):
        load_cut(tmp_path / "cut.json")
    with pytest.raises(InputError, match="Cannot read"):
        load_cut(tmp_path / "absent.json")


def test_a_refused_save_leaves_the_old_file(tmp_path):
    Rule(0.5, "higher", 1).save(tmp_path / "cut.json")
    with pytest.raises(InputError, match="more digits"):
        Rule(Fraction(1, 3), "higher", 1).save(tmp_path / "cut.json")
    assert [strict(path) for path in tmp_path.iterdir()] == [GOOD]


def test_a_rule_checks_what_it_is_given():
    with pytest.raises(InputError, match="direction"):
        Rule(0.5, "high", 1)
    with pytest.raises(InputError, match="must be a number"):
        Rule(math.nan, "higher", 1)
    with pytest.raises(InputError, match="1 missing value, at position 1"):
        Rule(0.5, "higher", 1).predict([0.7, math.nan])
