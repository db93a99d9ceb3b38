"""Time cutline beside torchmetrics on tensors: binary AUC, one-against-rest AUC, and a loop of small batches.

    python benchmarks/gpu.py                                  # on the first CUDA device
    python benchmarks/gpu.py --device cpu --jobs batches      # the accumulator on CPU tensors

The clock starts and stops with the device idle, and each figure is the median after one run to warm up.
"""

import argparse
import statistics
import time

import torch
from torchmetrics.classification import BinaryAUROC
from torchmetrics.functional.classification import binary_auroc, multiclass_auroc

import cutline


def binary_rows(rows, device):
    y = (torch.rand(rows, device=device) < 0.3).long()
    return y, (torch.randn(rows, device=device) + y).sigmoid()


def binary(options):
    for rows in options.rows:
        y, score = binary_rows(int(rows), options.device)
        yield (
            f"binary AUC, {int(rows):,} rows",
            lambda y=y, score=score: cutline.evaluate(y, score).auc,
            lambda validate, y=y, score=score: binary_auroc(score, y, validate_args=validate),
        )


def classes(options):
    rows, width = options.table
    y = torch.arange(rows, device=options.device) % width
    scores = (torch.randn(rows, width, device=options.device) + torch.nn.functional.one_hot(y)).softmax(1)
    yield (
        f"one-against-rest AUC, {rows:,} x {width:,}",
        lambda: cutline.evaluate_multiclass(y, scores).average("auc"),
        lambda validate: multiclass_auroc(scores, y, width, validate_args=validate),
    )


def batches(options):
    y, score = binary_rows(options.batches * 256, options.device)
    for kind, scores in (("distinct", score), ("rounded", score.round(decimals=3))):
        pairs = list(zip(y.split(256), scores.split(256)))

        def ours(pairs=pairs):
            accumulator = cutline.Accumulator()
            for labels, scores in pairs:
                accumulator.update(labels, scores)
            return accumulator.evaluate().auc

        def theirs(validate, pairs=pairs):
            metric = BinaryAUROC(validate_args=validate).to(options.device)
            for labels, scores in pairs:
                metric.update(scores, labels)
            return metric.compute()

        yield f"{options.batches:,} batches of 256, {kind} scores", ours, theirs


def timed(options, function, *arguments):
    """The answer, and the median time in milliseconds."""

    def now():
        if options.device.type == "cuda":
            torch.cuda.synchronize(options.device)
        return time.perf_counter()

    answer, times = float(function(*arguments)), []
    for _ in range(options.repeats):
        start = now()
        float(function(*arguments))
        times.append(now() - start)
    return answer, 1000 * statistics.median(times)


def main():
    jobs = {job.__name__: job for job in (binary, classes, batches)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", type=torch.device, default="cuda")
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=list(jobs))
    parser.add_argument("--rows", nargs="+", type=float, default=[1e7, 1e8])
    parser.add_argument("--table", nargs=2, type=int, default=[50_000, 1000], metavar=("ROWS", "CLASSES"))
    parser.add_argument("--batches", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    on_gpu = options.device.type == "cuda"
    if on_gpu and not torch.cuda.is_available():
        parser.error("torch finds no GPU; pass --device cpu to time CPU tensors")
    torch.manual_seed(0)
    print(f"{torch.cuda.get_device_name(options.device) if on_gpu else 'CPU'}, torch {torch.__version__}\n")
    print("| Job | cutline | torchmetrics | with `validate_args=False` |\n|---|---|---|---|")
    for job in options.jobs:
        for title, ours, theirs in jobs[job](options):
            answer, our_time = timed(options, ours)
            cells = [title, f"{our_time:,.1f} ms"]
            for validate in (True, False):
                their_answer, their_time = timed(options, theirs, validate)
                if abs(answer - their_answer) > 1e-4:  # torchmetrics counts in float32
                    raise SystemExit(f"{title}: the answers differ, {answer} and {their_answer}")
                cells.append(f"{their_time:,.1f} ms ({their_time / our_time:.1f}x)")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
