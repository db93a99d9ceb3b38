"""Many columns of scores counted at once. On a GPU, a loop over the columns would mostly wait for the device."""

from cutline.arrays import Array, namespace, running_sum
from cutline.inputs.gate import Direction

BLOCK_SCORES = 1 << 24  # enough to keep a GPU busy, in about a gigabyte of temporary arrays


def count_columns(positive: Array, scores: Array, weights: Array | None, direction: Direction) -> tuple[Array, Array]:
    """The running `tp` and `fp` of each row of `scores`, laid out along the last axis as in a slice.

    `weights` has one value for each score, or for each place along the last axis.
    All have the same length because ties are not merged: a tie is one whole step, and then steps of no width.
    """
    xp = namespace(scores)
    members, rows = scores.shape
    order = xp.argsort(scores, axis=-1, stable=False)
    order = xp.flip(order, axis=-1) if direction == "higher" else order
    flat = order + xp.arange(members, device=scores.device)[:, None] * rows

    def in_order(values: Array) -> Array:
        return values[order] if values.ndim == 1 else xp.reshape(values, (-1,))[flat]

    reached, positive = _next_cut(in_order(scores)), in_order(positive)

    def at_cuts(values: Array) -> Array:
        return xp.reshape(running_sum(values), (-1,))[reached]

    if weights is None:
        tp = at_cuts(xp.astype(positive, xp.int64))
        return tp, reached - reached[:, :1] - tp
    weights = in_order(weights)
    of_positives = weights * xp.astype(positive, weights.dtype)
    return at_cuts(of_positives), at_cuts(weights - of_positives)


def _next_cut(ordered: Array) -> Array:
    """For each entry of the running counts, the flat position of the first from there on that splits no tie."""
    xp, (members, rows) = namespace(ordered), ordered.shape
    is_cut = xp.ones((members, rows + 1), dtype=xp.bool, device=ordered.device)
    is_cut[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
    is_cut = xp.reshape(is_cut, (-1,))
    cuts_before = running_sum(xp.astype(is_cut, xp.int64))[:-1]
    return xp.reshape(xp.nonzero(is_cut)[0][cuts_before], (members, rows + 1))
