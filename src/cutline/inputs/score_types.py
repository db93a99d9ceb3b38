"""Scores that come in several dtypes, as the columns of a frame or the batches of a loop can."""

from typing import NamedTuple

import numpy as np

from cutline.arrays import extremes
from cutline.errors import InputError, listing
from cutline.inputs.columns import MOST_EXACT, Column


class ScoreTypes(NamedTuple):
    """The dtypes that the scores came in, and whether any was a whole number that a float would round."""

    names: frozenset[str] = frozenset()
    huge: bool = False
    levels: tuple[str, ...] = ()  # of ordered categories

    @classmethod
    def of(cls, scores: Column) -> "ScoreTypes":
        name, values = scores.type_name, scores.values
        huge = "int64" in name and values.shape[0] > 0 and max(map(abs, extremes(values))) > MOST_EXACT
        return cls(frozenset([name]), huge, scores.levels)

    @property
    def common(self) -> str:
        if len(self.names) == 1:
            return next(iter(self.names))
        return np.result_type(*(name.replace("bfloat16", "float32") for name in self.names)).name

    def together(self, other: "ScoreTypes") -> "ScoreTypes":
        if other == self:
            return self
        if self.names and other.names and self.levels != other.levels:
            one, another = (listing(types.levels) or "numbers" for types in (self, other))
            raise InputError(f"some scores are {one}, and others {another}. Give them all the same ordered categories.")
        both = ScoreTypes(self.names | other.names, self.huge or other.huge, self.levels or other.levels)
        if both.huge and "float" in both.common:
            raise InputError(
                f"the scores come as {listing(sorted(both.names))}, and no one dtype keeps their whole numbers past "
                "2**53 apart. Give them all the same dtype."
            )
        return both
