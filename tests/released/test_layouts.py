"""No released JSON key or column goes, or changes its type. New ones may come."""

import pytest
from released import layouts, pins

RELEASED = pins.read("layouts.json")


def keeps(key, released, found):
    if key in ("note", "reason"):  # either may be given where there was none
        return found is not None and set(found.split()) <= {"str", "null"}
    if key == "notes[]":
        return found in (None, "str")
    return found == released


@pytest.mark.parametrize("output", list(RELEASED | layouts.OUTPUTS))
def test_released_keys_and_columns_keep_their_types(output):
    found = layouts.layout(layouts.OUTPUTS[output]())
    changed = [
        f"{key} of {path} is {now or 'gone'}, released {released}"
        for path, keys in RELEASED[output].items()
        for key, released in keys.items()
        if not keeps(key, released, now := found.get(path, {}).get(key))
    ]
    assert not changed, "\n".join(changed)
