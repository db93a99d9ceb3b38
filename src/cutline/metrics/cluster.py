"""scikit-learn's own module, so that `from cutline.metrics.cluster import ...` works."""

import sys
from typing import TYPE_CHECKING, Any

import sklearn.metrics.cluster

if TYPE_CHECKING:
    from sklearn.metrics.cluster import *  # noqa: F403

    def __getattr__(name: str) -> Any: ...


sys.modules[__name__] = sklearn.metrics.cluster
