"""Any number of rows with distinct scores in a scrambled order, whose exact answers take no sort to work out."""

import math
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

BATCH = 1_000_000


def scores_and_labels(ranks, rows):
    """Both follow from a row's rank. A row is positive with the probability that its score states."""
    scores, mixed = (ranks + 0.5) / rows, ranks.astype(np.uint64)
    for _ in range(3):
        mixed *= np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return scores, mixed / 2.0**64 < scores


def write(path: Path, rows: int) -> None:
    """One Parquet file with the columns y and p."""
    stride = next(n for n in range(int(rows * 0.618), 2 * rows) if math.gcd(n, rows) == 1)  # visits every rank once
    with pq.ParquetWriter(path, pa.schema({"y": pa.int64(), "p": pa.float64()}), use_dictionary=["y"]) as file:
        for start in range(0, rows, BATCH):
            ranks = (start * stride % rows + np.arange(min(BATCH, rows - start)) * stride) % rows
            scores, labels = scores_and_labels(np.random.default_rng(start).permutation(ranks), rows)
            file.write_table(pa.table({"y": labels.astype(np.int64), "p": scores}))


def answers(rows: int) -> dict:
    """AUC by the rank sum; average precision and Youden's cut by walking down the ranks."""

    def downward():
        for top in range(rows, 0, -BATCH):
            ranks = np.arange(top - 1, max(top - BATCH, 0) - 1, -1)
            yield ranks, *scores_and_labels(ranks, rows)

    positives = sum(int(labels.sum()) for _, _, labels in downward())
    negatives = rows - positives
    rank_sum, precisions, found, best = 0, 0.0, 0, (-1.0, None)
    for ranks, scores, labels in downward():
        tp, flagged = found + labels.cumsum(), rows - ranks
        rank_sum += int(ranks[labels].sum())
        precisions += float((tp / flagged)[labels].sum())
        youden = tp / positives - (flagged - tp) / negatives
        best, found = max(best, (youden.max(), scores[youden.argmax()].item())), int(tp[-1])
    auc = (rank_sum - positives * (positives - 1) // 2) / (positives * negatives)
    return {"positives": positives, "auc": auc, "average_precision": precisions / positives, "youden": best[1]}
