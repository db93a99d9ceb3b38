"""How a cut knows the rows that chose it, without keeping any of them."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from cutline.results.evaluation import Evaluation


class Fingerprint(NamedTuple):
    """Other rows would hardly give the same counts, the same range of scores and the same AUC."""

    rows: int
    digest: str

    @classmethod
    def of(cls, ev: "Evaluation") -> "Fingerprint":
        from hashlib import sha256

        distinct, *ends = ev.tally.extent
        with np.errstate(over="ignore"):  # in 32 bits, a model's scores are the same after a trip through a text file
            first, last = (np.array(ends, np.float32) + 0).tolist()
        summary = f"{distinct} {first} {last} {ev.prevalence:.9g} {ev.auc:.9g}"
        return cls(ev.rows, sha256(summary.encode()).hexdigest()[:16])
