"""The influence of each row on KS and on the metrics of probabilities."""

import math

import numpy as np

from cutline.arrays import Array, as_float, beside, namespace, to_number
from cutline.counting.tally import Slice, Tally
from cutline.stats.arithmetic import ratio
from cutline.stats.influence import Influence, Pair, bessel, class_sizes
from cutline.stats.probabilities import Loss, calibration

ROWS_A_SURPRISE = 5.0  # a row that was not seen may lose several nats, so the rows count for that much less


def on_ks(tally: Tally, ks: float) -> Influence:
    """That of recall minus fall-out at the widest gap. Being the widest of many raises it, by a cube-root law."""
    positives, negatives = float(tally.positives), float(tally.negatives)
    rows = class_sizes(tally)

    def widest(part: Slice) -> tuple[float, float, float]:
        gap = abs(as_float(part.tp) * negatives - as_float(part.fp) * positives)
        place = int(namespace(gap).argmax(gap))
        return to_number(gap[place]), to_number(part.tp[place]), to_number(part.fp[place])

    _, tp, fp = max(tally.map(widest), key=lambda found: found[0])
    recall, fallout = tp / positives, fp / negatives
    sign = 1.0 if recall >= fallout else -1.0

    def effects(part: Slice) -> tuple[Array, Array]:
        flagged = as_float((part.tp[1:] <= tp) & (part.fp[1:] <= fp))
        return (flagged - recall) * (sign / positives), (fallout - flagged) * (sign / negatives)

    def bias(variance: float, sizes: Pair) -> float:
        return ((variance + 1 / (min(sizes) * min(rows))) ** 2 / ks) ** (1 / 3) if ks else 0.0

    return Influence(effects, (1 / positives, 1 / negatives), (bessel(rows[0]), bessel(rows[1])), bias=bias)


def on_mean_loss(tally: Tally, loss: Loss, largest: float, mean: float) -> Influence:
    """For a finite mean of losses that are at most `largest`."""
    total = float(tally.positives + tally.negatives)

    def effects(part: Slice) -> tuple[Array, Array]:
        xp = namespace(part.tp)  # an infinite loss belongs to a class that has no row at that score
        of_positives, of_negatives = (xp.clip(losses, max=largest) for losses in loss(as_float(part.threshold)))
        return ratio(of_positives - mean, total), ratio(of_negatives - mean, total)

    inflation = (bessel(sum(class_sizes(tally))),) * 2
    rows_a_loss = min(1 + largest, ROWS_A_SURPRISE)
    return Influence(effects, (largest * max(mean, 1e-100) / total,) * 2, inflation, lambda m, n: (m + n) / rows_a_loss)


def on_ece(tally: Tally, ece: float) -> Influence:
    """That of each bin's gap, in the direction that it has. A gap that is mostly noise still counts as error."""
    table = calibration(tally)
    total, rows = float(tally.positives + tally.negatives), sum(class_sizes(tally))
    gaps = np.nan_to_num(table.predicted - table.observed)
    signs = np.where(gaps < 0, -1.0, 1.0)

    def effects(part: Slice) -> tuple[Array, Array]:
        xp, probability = namespace(part.tp), as_float(part.threshold)
        bins = xp.astype(xp.clip(probability * len(signs), max=len(signs) - 1.0), xp.int64)
        sign = xp.take(beside(probability, signs), bins)
        return ratio(sign * (probability - 1) - ece, total), ratio(sign * probability - ece, total)

    def bias(variance: float, sizes: Pair) -> float:
        shares, rates = table.rows / total, np.nan_to_num(table.predicted + table.observed) / 2
        noise = shares * rates * (1 - rates)
        if not noise.any():
            return 0.0
        spreads = np.sqrt(noise[noise > 0] * max(variance / noise.sum(), 1 / rows))
        seen = (shares * gaps)[noise > 0] / spreads
        return math.sqrt(2 / math.pi) * float((spreads * np.exp(-(seen**2) / 4)).sum())

    return Influence(effects, (4 / total,) * 2, (bessel(rows),) * 2, lambda m, n: m + n, bias)
