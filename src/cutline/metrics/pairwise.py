"""scikit-learn's own module, so that `from cutline.metrics.pairwise import ...` works."""

import sys
from typing import TYPE_CHECKING, Any

import sklearn.metrics.pairwise

if TYPE_CHECKING:
    from sklearn.metrics.pairwise import *  # noqa: F403

    def __getattr__(name: str) -> Any: ...


sys.modules[__name__] = sklearn.metrics.pairwise
