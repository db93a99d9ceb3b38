"""The smooth calibration curve: a kernel's mean outcome against its mean probability, with a pointwise band."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from cutline.arrays import Array, Floats, as_float, dot
from cutline.counting.samples import Sample
from cutline.counting.tally import Tally
from cutline.intervals.interval import modified_wilson_bounds, normal_quantile
from cutline.stats.probabilities import require_probabilities
from cutline.stats.ranking import class_sizes
from cutline.stats.risks import expit, risks_by_class
from cutline.threads import map_threads

CENTRES = 40
NEAREST = 1e-6  # the kernel takes probabilities that are nearer to 0 or 1 as alike. Their mean is still their own
FARTHEST = math.log(1 / NEAREST - 1)
TAIL = 0.01  # of each class, at either end. Beyond it the rows are too sparse for a centre
REACH = 3.0  # in widths of the kernel. A centre with no row so near has no point


class SmoothCurve(NamedTuple):
    predicted: Floats
    observed: Floats
    low: Floats
    high: Floats


def smooth_curve(sample: Sample, level: float | None = 0.95) -> SmoothCurve:
    """A Gaussian kernel on the logit, as wide as its spread over the cube root of the rows. No `level`, no band."""
    require_probabilities(sample.tally, "calibration")
    classes = risks_by_class(sample.tally)
    logits, weights, squares = map(np.concatenate, zip(*classes))
    places, positive = logits.clip(-FARTHEST, FARTHEST), np.arange(len(logits)) < len(classes[0].logits)
    spread = math.sqrt(np.average((places - np.average(places, weights=weights)) ** 2, weights=weights))
    width = max(spread / _balanced_rows(sample.tally) ** (1 / 3), 1e-9)
    ends = np.clip([one.below(share) for one in classes for share in (TAIL, 1 - TAIL)], -FARTHEST, FARTHEST)
    evenly = dict.fromkeys(np.linspace(np.nanmin(ends), np.nanmax(ends), CENTRES))
    centres = np.array([centre for centre in evenly if abs(places - centre).min() <= REACH * width])
    near = _kernel(places, centres[:, None], width)
    predicted, observed = (dot(near, weights * each) / dot(near, weights) for each in (expit(logits), positive))
    if level is None:
        return SmoothCurve(predicted, observed, *np.full((2, len(centres)), math.nan))
    effects, bounds = _design_effects(sample, centres, width, observed), partial(_bounds, normal_quantile(level))

    def band(kernel: Array) -> list[list[float]]:
        totals, squared = dot(kernel, weights), kernel**2
        typical = [_typical_weight(squared, weights, squares, members) for members in (positive, ~positive)]
        sizes = totals**2 / dot(squared, weights) / effects
        return [*map(bounds, dot(kernel, weights * positive) / totals, sizes, *typical)]

    # A kernel rounds off a sharp bend, so the band also spans that of one half as wide.
    both = np.array([band(near), band(_kernel(places, centres[:, None], width / 2))])
    return SmoothCurve(predicted, observed, both[..., 0].min(axis=0), both[..., 1].max(axis=0))


def _balanced_rows(tally: Tally) -> float:
    """As many rows, half of them positive, as tell as much. Rare outcomes so get a wider kernel."""
    positives, negatives = class_sizes(tally)
    return 4 * positives * negatives / (positives + negatives) or 1.0


def _kernel(places: Array, centre: Array, width: float) -> Array:
    return np.exp(-(((places - centre) / width).clip(-15, 15) ** 2) / 2)  # clipped, since underflow is slow


def _typical_weight(near: Array, weights: Array, squares: Array, members: Array) -> Array:
    """Of a row of one class, at each centre. Where the class has few rows, its rows elsewhere stand in."""
    members = members if members.any() else ~members
    usual, one_row = squares[members].sum() / weights[members].sum(), dot(near, squares) / dot(near, weights)
    return (dot(near, squares * members) + usual * one_row) / (dot(near, weights * members) + one_row)


def _design_effects(sample: Sample, centres: Array, width: float, observed: Array) -> Array:
    if not sample.clustered:
        return np.ones(len(centres))
    rows, design = sample.with_rows("a band for clusters")
    scores = as_float(rows.scores).clip(NEAREST, 1 - NEAREST)
    places = np.log(scores / (1 - scores))

    def at(index: int) -> float:
        return design.design_effect(_kernel(places, centres[index], width) * (rows.positive - observed[index]))

    return np.array(map_threads(at, range(len(centres))))


def _bounds(z: float, share: float, size: float, of_positive: float, of_negative: float) -> list[float]:
    """Wilson's, for the rows that each class's weight amounts to. The classes' weights then shift the odds back."""
    hits, misses = size * share / of_positive, size * max(1 - share, 0) / of_negative
    low, high = modified_wilson_bounds(hits / (hits + misses), hits + misses, z)
    ends = low if hits >= 0.5 else 0.0, high if misses >= 0.5 else 1.0  # the kernel's tail is no sighting
    return [end * of_positive / (end * of_positive + (1 - end) * of_negative) for end in ends]
