"""The predictions that come with cutline."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

PREDICTIONS = Path(__file__).with_name("breast_cancer.csv")


def demo() -> "pl.DataFrame":
    """Three models' out-of-fold probabilities that each of 569 breast tumours is malignant, with its diagnosis.

    The tumours are those of Breast Cancer Wisconsin (Diagnostic): Wolberg, Mangasarian, Street and Street,
    UCI Machine Learning Repository, CC BY 4.0.

    >>> demo().columns
    ['id', 'diagnosis', 'logistic', 'forest', 'naive_bayes']
    """
    import polars as pl

    return pl.read_csv(PREDICTIONS.read_bytes())
