"""Slow and plainly right: every pair and every threshold, in fractions."""

from fractions import Fraction


def _rows(y, scores, weights):
    weights = [1] * len(y) if weights is None else weights
    return [(bool(label), score, Fraction(weight)) for label, score, weight in zip(y, scores, weights) if weight]


def curve(y, scores, weights=None, direction="higher"):
    """(threshold, tp, fp) at each distinct score, the most positive first."""
    rows, points = _rows(y, scores, weights), []
    for threshold in sorted({score for _, score, _ in rows}, reverse=direction == "higher"):
        flagged = [row for row in rows if (row[1] >= threshold if direction == "higher" else row[1] <= threshold)]
        points.append((threshold, sum(w for p, _, w in flagged if p), sum(w for p, _, w in flagged if not p)))
    return points


def auc(y, scores, weights=None, direction="higher"):
    rows = _rows(y, scores, weights)
    pairs = [(a, b, v * w) for p, a, v in rows if p for q, b, w in rows if not q]
    won = sum(w * (Fraction(1, 2) if a == b else (a > b) == (direction == "higher")) for a, b, w in pairs)
    return won / sum(w for _, _, w in pairs)


def average_precision(y, scores, weights=None, direction="higher"):
    points = curve(y, scores, weights, direction)
    before = [0] + [tp for _, tp, _ in points]
    return sum((tp - earlier) * tp / (tp + fp) for (_, tp, fp), earlier in zip(points, before)) / points[-1][1]


def best(y, scores, formula, weights=None, direction="higher"):
    """All the thresholds at which `formula(tp, fp, fn, tn)` is highest, the one that flags fewest first."""
    points = curve(y, scores, weights, direction)
    _, positives, negatives = points[-1]
    values = [formula(tp, fp, positives - tp, negatives - fp) for _, tp, fp in points]
    return [point[0] for point, value in zip(points, values) if value == max(values)]


def delong_variance(y, scores):
    positives, negatives = ([s for label, s in zip(y, scores) if label == side] for side in (1, 0))
    wins = [[Fraction(1, 2) if a == b else Fraction(a > b) for b in negatives] for a in positives]

    def variance_of_mean(table):
        means = [sum(row) / len(row) for row in table]
        centre = sum(means) / len(means)
        return sum((mean - centre) ** 2 for mean in means) / (len(means) - 1) / len(means)

    return variance_of_mean(wins) + variance_of_mean(list(zip(*wins)))


def jackknife_variance(y, scores):
    """Of average precision."""
    values = [average_precision(y[:i] + y[i + 1 :], scores[:i] + scores[i + 1 :]) for i in range(len(y))]
    centre = sum(values) / len(values)
    return sum((value - centre) ** 2 for value in values) * (len(y) - 1) / len(y)
