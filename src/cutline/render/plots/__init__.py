"""Plots on Matplotlib. Each takes `ax=`, returns what it drew on, and leaves Matplotlib's settings alone."""

from cutline.render.plots.figures import (
    KINDS,
    plot_comparison,
    plot_evaluation,
    plot_evaluations,
    plot_point,
)
from cutline.render.plots.matrix import draw_matrix, plot_confusion
from cutline.render.plots.rates import draw_curve
from cutline.render.plots.saving import check_figure, save_figure

__all__ = [
    "KINDS",
    "check_figure",
    "draw_curve",
    "draw_matrix",
    "plot_comparison",
    "plot_confusion",
    "plot_evaluation",
    "plot_evaluations",
    "plot_point",
    "save_figure",
]
