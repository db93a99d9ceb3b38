"""What only tensors have: gradients, half precision, ranks, and a way to watch what leaves the device."""

import math
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from agreement import assert_same, binary_facts

import cutline
from cutline import Accumulator


@pytest.fixture(params=["viewed", "kept", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request, torch, monkeypatch):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("torch finds no GPU")
    if request.param == "kept":
        monkeypatch.setattr("cutline.inputs.columns.HOST_DEVICES", ())
    return "cuda" if request.param == "cuda" else "cpu"


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32"])
def test_half_precision_with_gradients(torch, device, dtype):
    torch.manual_seed(0)
    y = torch.randint(0, 2, (400,), device=device)
    score = (torch.randn(400, device=device, requires_grad=True) + y).sigmoid().to(getattr(torch, dtype))
    ev, acc = cutline.evaluate(y, score), Accumulator()
    for labels, scores in zip(y.split(64), score.split(64)):
        acc.update(labels[:, None].float(), scores[:, None])
    assert ev.auc == cutline.evaluate(y.tolist(), score.tolist()).auc
    assert_same(binary_facts(acc.evaluate()), binary_facts(ev), exact=True)
    for threshold in (0.3, 0.7, float(ev.best_threshold().threshold_text)):
        flagged = score >= torch.tensor(threshold, dtype=score.dtype)
        assert ev.at(threshold).tp == (flagged & (y == 1)).sum()
        assert ev.at(threshold).predict(score).tolist() == flagged.tolist()
    assert not getattr(acc._contents.state.buffer.whole().values, "requires_grad", False)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
@pytest.mark.parametrize("logits", [False, True])
def test_a_half_precision_table(torch, device, dtype, logits):
    torch.manual_seed(0)
    y, scores = torch.randint(0, 4, (200,), device=device), torch.randn(200, 4, device=device, requires_grad=True)
    scores = (scores if logits else scores.softmax(1)).to(getattr(torch, dtype))
    acc = Accumulator(logits=logits)
    for batch in zip(y.split(64), scores.split(64)):
        acc.update(*batch)
    found, expected = acc.evaluate(), cutline.evaluate_multiclass(y.tolist(), scores.tolist(), logits=logits)
    assert found.values("auc") == pytest.approx(expected.values("auc"), rel=1e-12)
    surprise = -(scores.double().log_softmax(1) if logits else scores.double().log()).gather(1, y[:, None]).mean()
    assert found.log_loss == pytest.approx(surprise.item(), rel=1e-12)


def test_batches_of_different_dtypes_stay_apart(torch, device):
    acc = Accumulator()
    acc.update([0], torch.tensor([2048], dtype=torch.float16, device=device))
    acc.update([1], torch.tensor([2049], device=device))
    acc.update([0], torch.tensor([1], dtype=torch.bfloat16, device=device))
    assert acc.evaluate().auc == 1


@pytest.fixture
def watch(torch, monkeypatch):
    """Runs a function on the path of a GPU. Gives its torch calls, and the sizes of what came to the host."""
    monkeypatch.setattr("cutline.inputs.columns.HOST_DEVICES", ())
    leaving = {"numpy", "tolist", "item", "__array__", "__dlpack__", "__int__", "__float__", "__bool__"}

    def run(function):
        calls, sizes = [], []

        class Watching(torch.overrides.TorchFunctionMode):
            def __torch_function__(self, call, types, args=(), kwargs=None):
                calls.append(call.__name__)
                if call.__name__ in leaving:
                    sizes.append(args[0].numel())
                return call(*args, **kwargs or {})

        with Watching():
            function()
        return calls, sizes

    return run


@pytest.mark.parametrize("weighted", [False, True])
def test_only_results_come_to_the_host(torch, watch, weighted):
    torch.manual_seed(0)
    y, scores = torch.randint(0, 3, (20_000,)), torch.rand(20_000, 3).softmax(1)
    weights = {"sample_weight": torch.rand(20_000)} if weighted else {}

    def main_results():
        ev, acc = cutline.evaluate(y == 0, scores[:, 0], **weights), Accumulator()
        mc, cm = cutline.evaluate_multiclass(y, scores, **weights), cutline.confusion(y, scores.argmax(1), **weights)
        ml = cutline.evaluate_multilabel(scores.flip(0) > 0.3, scores, **weights)
        for _ in range(5):
            acc.update(y == 0, scores[:, 0], **weights)
        return [
            (ev.estimate("auc"), ev.estimate("ap"), ev.ks, ev.brier, ev.log_loss, ev.ece, ev.partial_auc(0.1)),
            (ev.best_threshold().threshold_text, ev.at(0.3).estimate("recall"), ev.curve(most=64), ev.notes),
            (mc.average("auc", "weighted"), mc.average("ap", "micro"), mc.top_k(2), mc.log_loss, mc.brier, mc.notes),
            (cm.mcc, ml.average("auc", "weighted"), acc.evaluate().auc),
        ]

    assert 0 < max(watch(main_results)[1]) <= 100


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
def test_the_calls_do_not_grow_with_the_classes(torch, watch, metric):
    def calls(classes):
        y, scores = torch.arange(400) % classes, torch.rand(400, classes)
        return watch(lambda: cutline.evaluate_multiclass(y, scores).average(metric, "weighted"))[0]

    calls(3)  # the first use of each function looks up more
    assert calls(5) == calls(200)
    assert calls(200).count("argsort") == 1


def test_rates_are_exact_where_a_division_multiplies_by_the_reciprocal(torch, monkeypatch):
    """CUDA divides so by any number that is not on the device. Then 49 / 49 is not 1."""
    monkeypatch.setattr("cutline.inputs.columns.HOST_DEVICES", ())

    class AsCuda(torch.overrides.TorchFunctionMode):
        def __torch_function__(self, call, types, args=(), kwargs=None):
            if call.__name__ in ("div", "__truediv__", "divide") and not isinstance(args[1], torch.Tensor):
                return args[0] * (1 / args[1])
            return call(*args, **kwargs or {})

    y, scores = np.arange(147) % 3 == 0, np.random.default_rng(0).random(147)

    def figures(*columns):
        ev = cutline.evaluate(*columns)
        whole = ev.best_threshold(lambda counts: (counts.recall == 1) * counts.specificity).threshold
        return whole, [ev.estimate(metric) for metric in ("auc", "brier", cutline.partial_auc(0.3))]

    with AsCuda():
        assert torch.tensor(49.0, dtype=torch.float64) / 49 < 1
        assert figures(torch.tensor(y), torch.tensor(scores)) == figures(y, scores)


def test_a_metric_written_for_the_host_copies_the_counts_once(torch, watch):
    def copies(rows):
        ev = cutline.evaluate(torch.arange(rows) % 2, torch.arange(rows))
        return len(watch(lambda: ev.best_threshold(lambda counts: math.sqrt(counts.tp) - counts.fp / 3))[1])

    assert copies(20) == copies(2000)


def test_gather_without_a_process_group_gives_a_copy(torch):
    acc = Accumulator()
    acc.update([0, 1], [0.1, 0.9])
    acc.gather().update([0], [0.95])
    assert (acc.gather().evaluate().auc, acc.rows) == (1, 2)


def test_two_ranks_gather_on_gloo(torch, tmp_path):
    if not (torch.distributed.is_available() and torch.distributed.is_gloo_available()):
        pytest.skip("this torch has no gloo")
    script = Path(__file__).with_name("rank.py")
    ranks = [subprocess.Popen([sys.executable, script, str(rank), tmp_path]) for rank in range(2)]
    try:
        assert [rank.wait(timeout=120) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    for rank in range(2):
        found = pickle.loads((tmp_path / f"{rank}.pickle").read_bytes())
        assert (found["first rank empty"].auc, found["own rows"]) == (8 / 9, 6 * rank)
        assert (found["both"].auc, found["both"].rows, found["again"].rows) == (8 / 12, 7, 7)
        np.testing.assert_array_equal(found["classes"].confusion.matrix, [[1, 0], [1, 0]])
        assert (found["ids"].rows, found["ids"].auc, found["ids"].notes[0]) == (5, 0.5, "Left out 1 repeat of an id.")
        assert "cannot take" in found["refusal"]
