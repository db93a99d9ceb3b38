"""The sizes at which a test has some power, or an interval some width. They are not rounded."""

import math
from statistics import NormalDist


def positives_for_auc(auc: float, ratio: float, z_test: float, z_power: float) -> float:
    """To tell `auc` from 0.5, with `ratio` negatives for each positive (Obuchowski's formula, as in pROC)."""

    def deviation(area: float) -> float:
        """Of the AUC, times the root of the positives, for normal scores. Its constants are rounded as in pROC."""
        a = 1.414 * NormalDist().inv_cdf(area)
        return math.sqrt(0.0099 * math.exp(-(a**2) / 2) * (5 * a**2 + 8 + (a**2 + 8) / ratio))

    return ((z_test * deviation(0.5) + z_power * deviation(auc)) / (auc - 0.5)) ** 2


def trials_for_width(share: float, width: float, z: float) -> float:
    """At which Wilson's interval around `share` is this wide."""
    spread = share * (1 - share)
    reach = 2 * spread + math.sqrt(4 * spread**2 + width**2 * (1 - 4 * spread))
    return z**2 * (reach / width / width - 1)
