"""Every file that a release wrote still opens, gives what it gave, and can be carried on with."""

import json
import pickle

import pytest
from released import accumulators, pins

import cutline

RIGHT = {
    f"{path.parent.name}/{name}": right
    for path in sorted(accumulators.STORED.glob("*/right.json"))
    for name, right in json.loads(path.read_text(encoding="utf-8")).items()
}
CARRIED_ON, STUDIES = pins.read("accumulators.json"), accumulators.studies()


@pytest.mark.parametrize("name", [name for name in RIGHT if name.endswith(".json")])
def test_a_saved_cut_opens_and_saves_again(name, tmp_path):
    opened = cutline.load_cut(accumulators.STORED / name)
    opened.save(tmp_path / "again.json")
    for rule in (opened, cutline.load_cut(tmp_path / "again.json")):
        found = {"threshold": str(rule.threshold), "direction": rule.direction, "pos_label": rule.pos_label}
        assert found == RIGHT[name]
        assert type(rule.pos_label) is type(RIGHT[name]["pos_label"])


@pytest.mark.parametrize("name", [name for name in RIGHT if name.endswith(".pickle")])
def test_a_pickled_accumulator_opens(name):
    result = pickle.loads((accumulators.STORED / name).read_bytes()).evaluate()
    for attribute, right in RIGHT[name].items():
        assert getattr(result, attribute) == (pytest.approx(right, rel=1e-12) if isinstance(right, float) else right)


@pytest.mark.parametrize("name", list(CARRIED_ON | STUDIES))
def test_an_opened_accumulator_can_be_updated_merged_and_pickled(name):
    moved = pins.moved(STUDIES[name](), CARRIED_ON[name])
    assert not moved, "\n".join(moved)


@pytest.mark.parametrize("state", list(accumulators.STATES))
def test_a_new_accumulator_merges_with_a_released_one_as_with_its_own_kind(state):
    released = pickle.loads((accumulators.STORED / "0.1.0" / f"{state}.pickle").read_bytes())
    mixed, new = (accumulators.filled(state).merge(other) for other in (released, accumulators.filled(state)))
    moved = pins.moved(accumulators.described(state, mixed), pins.recorded(accumulators.described(state, new)))
    assert not moved, "\n".join(moved)
