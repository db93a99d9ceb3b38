"""Where classes lie on a scale, if they have one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.inputs.classes import is_ordinal
from cutline.inputs.columns import Column


def places_on_scale(true: Column, order: Sequence[Any], labels: object) -> Array | None:
    """`labels` and ordered categories lie a step apart, and numbers as far as they say. None for other text.

    So no place depends on which classes a model happens to predict, or on the order of its columns.
    """
    if not is_ordinal(true, order, labels):
        return None
    if labels is not None:
        return np.arange(len(order))
    steps = {label: step for step, label in enumerate(true.classes or ())} if true.ordered else {}
    return np.array([steps[label] for label in order] if steps.keys() >= set(order) else [*map(float, order)])
