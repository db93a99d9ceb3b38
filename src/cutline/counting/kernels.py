"""The loops of the compiled builder.

A score's bits become a signed *key* that sorts the most positive score first. A row is *packed* as its key shifted
left, with its label in the lowest bit. That loses the key's sign, so no bucket holds keys of both signs.
Indexes are unsigned wherever it matters: Numba tests a signed one for a negative value at every use.
"""

from typing import Any

import numpy as np

from cutline.arrays import Array
from cutline.counting.compiler import kernel

U = np.uint64
ONE = U(1)
BLOCK = 512
SMALL_PLACE_BITS = 12


@kernel
def key_of(bits: int, magnitude: int, flip: int) -> int:
    """`magnitude` masks all but a float's sign, and is 0 for integers. The two zeros of a float meet."""
    negative = (np.int64(bits) >> 63) & magnitude
    return ((bits ^ negative) + (negative & 1)) ^ flip  # type: ignore[return-value]


@kernel
def bits_of(key: int, magnitude: int, flip: int) -> int:
    value = key ^ flip
    negative = (value >> 63) & magnitude
    return (value - (negative & 1)) ^ negative


@kernel
def keys_of(bits: Array, magnitude: int, flip: int, keys: Array) -> None:
    for i in range(len(bits)):
        keys[i] = key_of(bits[i], magnitude, flip)


@kernel
def pack_by_sign(
    bits: Array, positive: Array, magnitude: int, flip: int, bucket_of: Array, packed: Array
) -> tuple[int, int, int]:
    """Deal the rows to two buckets. Returns the rows and the positives in the first, and all the positives."""
    first = first_positives = positives = 0
    for i in range(len(bits)):
        key = key_of(bits[i], magnitude, flip)
        bucket_of[i] = key >= 0
        packed[i] = key << 1 | positive[i]
        first += key < 0
        first_positives += (key < 0) & positive[i]
        positives += positive[i]
    if 0 < first < len(bits):
        low, high = U(0), U(first)
        for i in range(len(bits)):
            second = U(bucket_of[i])
            packed[low + (high - low) * second] = key_of(bits[i], magnitude, flip) << 1 | positive[i]
            low += ONE - second
            high += second
    return first, first_positives, positives


@kernel
def all_alike(buckets: Array) -> bool:
    differences = buckets[0] ^ buckets[-1]
    if not differences:
        for i in range(len(buckets)):
            differences |= buckets[i] ^ buckets[0]
    return not differences


@kernel
def assign(bits: Array, positive: Array, magnitude: int, flip: int, plan: Any, bucket_of: Array, sizes: Array) -> None:
    """Find each row's bucket as `plan.Plan` describes, and count each bucket's rows by class."""
    borders, table, low, high, shift, reach, negative_buckets = plan
    keys, found = np.empty(BLOCK, np.int64), np.empty(BLOCK, np.int64)
    for start in range(0, len(bits), BLOCK):
        block, labels = bits[start : start + BLOCK], positive[start : start + BLOCK]
        for i in range(len(block)):
            keys[i] = key_of(block[i], magnitude, flip)
            found[i] = min(max(keys[i] >> shift, low), high) - low
        for i in range(len(block)):
            found[i] = table[U(found[i])]
        step = reach
        while step:
            for i in range(len(block)):  # a block of binary searches at once, with no branch to mispredict
                found[i] += step * (keys[i] >= borders[U(found[i] + step)])
            step >>= 1
        out, last = bucket_of[start : start + BLOCK], len(sizes) - 1
        for i in range(len(block)):
            out[i] = min(found[i], negative_buckets - 1) if keys[i] < 0 else min(max(found[i], negative_buckets), last)
        if all_alike(out):  # sorted input: each of these additions would wait for the one before
            positives = labels.sum()
            sizes[out[0], 0] += len(block) - positives
            sizes[out[0], 1] += positives
        else:
            for i in range(len(block)):
                sizes[out[i], U(labels[i])] += 1


@kernel
def pack(
    bits: Array, positive: Array, magnitude: int, flip: int, bucket_of: Array, cursors: Array, packed: Array
) -> None:
    for start in range(0, len(bits), BLOCK):
        span = slice(start, start + BLOCK)
        block, labels, buckets = bits[span], positive[span], bucket_of[span]
        if all_alike(buckets):
            out = packed[cursors[buckets[0]] :]
            for i in range(len(block)):
                out[i] = key_of(block[i], magnitude, flip) << 1 | labels[i]
            cursors[buckets[0]] += len(block)
        else:
            for i in range(len(block)):
                place = cursors[buckets[i]]
                packed[U(place)] = key_of(block[i], magnitude, flip) << 1 | labels[i]
                cursors[buckets[i]] = place + 1


@kernel
def deal(values: Array, bucket_of: Array, cursors: Array, dealt: Array) -> None:
    for i in range(len(values)):
        place = cursors[bucket_of[i]]
        dealt[U(place)] = values[i]
        cursors[bucket_of[i]] = place + 1


@kernel
def collect(dealt: Array, bucket_of: Array, cursors: Array, values: Array) -> None:
    """Undo `deal`."""
    for i in range(len(values)):
        values[i] = dealt[U(cursors[bucket_of[i]])]
        cursors[bucket_of[i]] += 1


@kernel
def tag(rows: Array, place_bits: int, tagged: Array) -> None:
    """Each row's leading bits followed by its place, so that a plain sort does the work of a much slower argsort."""
    low, high = U(rows[0]), U(rows[0])
    for i in range(len(rows)):
        low, high = min(low, U(rows[i] | ONE)), max(high, U(rows[i] | ONE))
    shift = U(0)
    while (high - low) >> shift >> U(64 - place_bits):
        shift += ONE
    for i in range(len(rows)):
        tagged[i] = ((U(rows[i] | ONE) - low) >> shift) << U(place_bits) | U(i)


@kernel
def untag(rows: Array, place_bits: int, tagged: Array, ordered: Array) -> bool:
    """Leave only the places in the sorted `tagged`. Returns whether the leading bits were enough to order the rows."""
    mask, last, in_order = (ONE << U(place_bits)) - ONE, U(0), True
    for i in range(len(rows)):
        tagged[i] &= mask
        ordered[i] = row = rows[tagged[i]]
        in_order &= bool(U(row | ONE) >= last)
        last = U(row | ONE)
    return in_order


@kernel
def tag_scores(bits: Array, magnitude: int, flip: int, tagged: Array) -> None:
    """`tag` for the scores of at most `2**SMALL_PLACE_BITS` rows."""
    low = high = key_of(bits[0], magnitude, flip)
    for i in range(len(bits)):
        tagged[i] = key = key_of(bits[i], magnitude, flip)
        low, high = min(low, key), max(high, key)
    shift = U(0)
    while U(high - low) >> shift >> U(63 - SMALL_PLACE_BITS):
        shift += ONE
    for i in range(len(bits)):
        tagged[i] = (U(tagged[i] - low) >> shift) << U(SMALL_PLACE_BITS) | U(i)


@kernel
def count_ordered(
    bits: Array, positive: Array, weights: Array | None, magnitude: int, flip: int, order: Array, tp: Array, fp: Array
) -> int:
    """`count_runs` for rows taken in `order`, which is left holding one row of each score. Returns 0 if it is wrong."""
    tp[0] = fp[0] = 0
    run, found, alarms, in_order = U(0), tp[0], fp[0], True
    last = key_of(bits[order[0] & ((1 << SMALL_PLACE_BITS) - 1)], magnitude, flip)
    for i in range(len(order)):
        row = U(order[i] & ((1 << SMALL_PLACE_BITS) - 1))
        key, weight = key_of(bits[row], magnitude, flip), 1 if weights is None else weights[row]
        run += U(key != last)
        in_order &= key >= last
        last = key
        found += weight * positive[row]
        alarms += weight - weight * positive[row]
        order[run], tp[run + ONE], fp[run + ONE] = row, found, alarms
    return (np.int64(run) + 2) * in_order  # type: ignore[return-value]


@kernel
def trend(rows: Array) -> int:
    """1 if packed rows are in order already, -1 if in reverse order, and otherwise, usually at once, 0."""
    rises = falls = False
    for start in range(0, len(rows) - 1, BLOCK):
        block = rows[start : start + BLOCK + 1]
        for i in range(len(block) - 1):
            rises |= block[i] >> ONE < block[i + 1] >> ONE
            falls |= block[i] >> ONE > block[i + 1] >> ONE
        if rises and falls:
            return 0
    return -1 if falls else 1


@kernel
def count_runs(rows: Array, tp_above: int, fp_above: int, tp: Array, fp: Array) -> int:
    """The counts at each distinct score of sorted rows. Returns the entries written, those above included."""
    tp[0], fp[0] = tp_above, fp_above
    run, last, found, seen = ONE, rows[0] | ONE, tp_above, tp_above + fp_above
    for row in rows:
        run += U(row > last)
        last = row | ONE
        found += np.int64(row & ONE)  # type: ignore[assignment]
        seen += 1
        tp[run], fp[run] = found, seen - found
    return np.int64(run) + 1  # type: ignore[return-value]


@kernel
def weigh_runs(rows: Array, weights: Array, running: bool, tp: Array, fp: Array) -> int:
    """Like `count_runs`, from the counts in `tp[0]` and `fp[0]`. Unless `running`, each score's sums stand alone."""
    run, last, found, alarms = ONE, rows[0] | ONE, tp[0], fp[0]
    for i in range(len(rows)):
        new = rows[i] > last
        run += U(new)
        last = rows[i] | ONE
        if not running:
            found, alarms = found * (not new), alarms * (not new)
        of_positive = weights[i] * np.int64(rows[i] & ONE)
        found += of_positive
        alarms += weights[i] - of_positive
        tp[run], fp[run] = found, alarms
    return np.int64(run) + 1  # type: ignore[return-value]


@kernel
def weigh_classes(rows: Array, weights: Array, sums: Array) -> None:
    positives, negatives = sums[0], sums[1]
    for i in range(len(rows)):
        of_positive = weights[i] * np.int64(rows[i] & ONE)
        positives += of_positive
        negatives += weights[i] - of_positive
    sums[0], sums[1] = positives, negatives


@kernel
def pin(running: Array, total: float) -> None:
    """End a running sum exactly at `total`: the same weights, added in another order."""
    reached, i = min(running[-1], total), len(running) - 1
    while i > 0 and running[i] >= reached:
        running[i] = total
        i -= 1


@kernel
def unpack(rows: Array, sign: int, magnitude: int, flip: int, distinct: bool, bits: Array) -> None:
    """The scores of packed rows whose keys have the high bits `sign`: all, or each once if the rows are sorted."""
    run, last = U(0), rows[0] | ONE
    for row in rows:
        run += U(distinct & (row > last))
        last = row | ONE
        bits[run] = bits_of(np.int64(row >> ONE) | sign, magnitude, flip)
        run += U(not distinct)


@kernel
def count_few(bits: Array, positive: Array, shift: int, table: Array, cells: Array) -> bool:
    """Count rows in a hash table of (bits, negatives, positives), unless there are too many distinct scores.

    `cells` gets each row's slot, followed by a bit for its class.
    """
    mask, room, patience = U(len(table) - 1), len(table) // 4, 2 * len(bits)
    vacant = np.int64(bits[0])  # marks free slots; the rows that have this score are counted in their own slot
    table[:, 0] = vacant
    home = (U(vacant) * U(0x9E3779B97F4A7C15)) >> U(shift)
    for i in range(len(bits)):
        value = np.int64(bits[i])
        slot = (U(value) * U(0x9E3779B97F4A7C15)) >> U(shift)
        while table[slot, 0] != value:
            if table[slot, 0] == vacant and slot != home:
                table[slot, 0] = value
                room -= 1
            else:
                slot = (slot + ONE) & mask
                patience -= 1
            if room < 0 or patience < 0:
                return False
        table[slot, ONE + U(positive[i])] += 1
        cells[i] = slot << ONE | U(positive[i])
    return True
