"""Ids of rows, images or sequences. One that comes again counts once, if it brings the same data."""

from collections.abc import Hashable, Sequence
from itertools import compress, count
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.errors import InputError
from cutline.inputs.labels import in_order
from cutline.results.accumulator.digests import DIGEST

REPEAT = -1  # in place of the code of an id that came before


class Ids:
    """Numbers the ids in the order first seen, and keeps a digest of what each brought."""

    def __init__(self) -> None:
        self.codes: dict[Hashable, int] = {}
        self.repeats = 0
        self._digests = np.zeros(0, DIGEST)  # with room to grow

    @property
    def digests(self) -> Array:
        return self._digests[: len(self.codes)]

    def planned(self, names: Sequence[Hashable], digests: Array) -> Array:
        """The code that `take` will give each name, or `REPEAT`. It changes nothing, and refuses unlike repeats."""
        of_each_type = dict(zip(map(type, names), names)).values()
        in_order([*of_each_type, next(iter(self.codes), names[0])], "id")  # 7 and '7' would both count
        if len(set(names)) == len(names) and self.codes.keys().isdisjoint(names):
            return np.arange(len(names)) + len(self.codes)
        places: dict[Hashable, int] = {}
        first = np.array([places.setdefault(name, place) for place, name in enumerate(names)])
        held = np.array([self.codes.get(name, -1) for name in names])
        fresh = (held < 0) & (first == np.arange(len(names)))
        earlier = digests[first]
        earlier[held >= 0] = self._digests[held[held >= 0]]
        _refuse_unlike(names, earlier, digests)
        return np.where(fresh, len(self.codes) - 1 + np.cumsum(fresh), REPEAT)

    def take(self, names: Sequence[Hashable], digests: Array, codes: Array) -> Array:
        """Returns the digests of the new ids."""
        start, fresh = len(self.codes), digests.compress(codes != REPEAT)
        if start + len(fresh) > len(self._digests):
            self._digests = np.concatenate([self.digests, np.zeros(start + len(fresh), DIGEST)])
        self._digests[start : start + len(fresh)] = fresh
        self.codes.update(zip(compress(names, (codes != REPEAT).tolist()), count(start)))
        self.repeats += len(names) - len(fresh)
        return fresh

    def stored(self) -> dict[str, Any]:
        return {"names": list(self.codes), "digests": self.digests.copy(), "repeats": self.repeats}

    def restore(self, stored: dict[str, Any]) -> None:
        self.take(stored["names"], stored["digests"], np.arange(len(stored["names"])))
        self.repeats = stored["repeats"]


def _refuse_unlike(names: Sequence[Hashable], earlier: Array, later: Array) -> None:
    if (unlike := (earlier["rows"] != later["rows"]) | (earlier["truth"] != later["truth"])).any():
        raise InputError(
            f"the id {names[unlike.argmax()]!r} came again with other labels, weights or clusters. An id names one "
            "item of the whole data set, such as its index there; rows that only belong together share a cluster=."
        )
    if (unlike := abs(earlier["outputs"] - later["outputs"]) > np.maximum(earlier["slack"], later["slack"])).any():
        raise InputError(
            f"the id {names[unlike.argmax()]!r} came again with other scores or predictions. Number the items over "
            "the whole data set, call reset() between epochs, and turn off dropout and random augmentation."
        )
