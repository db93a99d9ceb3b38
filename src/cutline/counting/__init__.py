"""Rows become counts: the tally of scores, and the cells of a confusion matrix."""
