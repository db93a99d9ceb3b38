"""Evaluate classifiers and choose their thresholds."""

from cutline.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError"]
