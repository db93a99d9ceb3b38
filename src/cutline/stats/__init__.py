"""Formulas over counts: metrics, areas, intervals and the threshold search."""
