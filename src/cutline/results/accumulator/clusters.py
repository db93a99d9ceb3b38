"""The clusters of an accumulator's rows: those that the caller names, or else each image or sequence."""

from collections.abc import Hashable, Sequence
from typing import Literal

import numpy as np

from cutline.arrays import Array, to_host
from cutline.errors import InputError
from cutline.inputs.labels import in_order
from cutline.inputs.matching import positions

Source = Literal["none", "named", "images"]
_ROWS = {"none": "rows without clusters", "named": "rows with cluster=", "images": "images or sequences as clusters"}


class Clusters:
    """Numbers clusters in the order first seen. A name is one cluster in every batch, and an image is always new."""

    source: Source = "none"

    def __init__(self) -> None:
        self.codes: dict[Hashable, int] = {}
        self._settled = False

    def planned(self, source: Source, names: Sequence[Hashable]) -> Array:
        """The codes that `take` will give. It changes nothing, and refuses clusters unlike the earlier ones."""
        if self._settled and source != self.source:
            raise InputError(
                f"this accumulator holds {_ROWS[self.source]}, and cannot take {_ROWS[source]}; "
                "give every batch the same way."
            )
        if source != "named":
            return np.arange(len(self.codes), len(self.codes) + len(names), dtype=np.int32)
        in_order([*names, next(iter(self.codes), names[0])], "cluster")
        codes = np.array([self.codes.get(name, -1) for name in names], np.int32)
        return np.where(codes < 0, len(self.codes) - 1 + np.cumsum(codes < 0, dtype=np.int32), codes)

    def take(self, source: Source, names: Sequence[Hashable]) -> None:
        self.source, self._settled = source, True
        for name in names:
            self.codes.setdefault(name if source == "named" else len(self.codes), len(self.codes))

    def ranks(self, codes: Array) -> Array:
        """As the gate codes clusters, so that resamples do not depend on the order of the batches."""
        return positions(self.codes, in_order(self.codes, "cluster"))[to_host(codes)]
