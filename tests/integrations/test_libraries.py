"""Each recipe runs against its library, and the figure that the library kept is scikit-learn's."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
from scipy.special import softmax

import cutline

theirs = pytest.importorskip("sklearn.metrics")


def test_lightgbm_keeps_the_round_that_is_best_by_the_metric(needs, recipe):
    needs("lightgbm")
    ran = recipe("LightGBM")
    standardized = theirs.roc_auc_score(ran.y_valid, ran.booster.predict(ran.X_valid), max_fpr=0.1)
    area = 0.005 + (2 * standardized - 1) * 0.095
    assert dict(ran.booster.best_score["valid_0"]) == {"partial_auc": pytest.approx(area)}
    assert ran.booster.best_iteration > 1


def test_optuna(needs, recipe):
    needs("optuna")
    ran = recipe("Optuna")
    cost = theirs.make_scorer(lambda y, p: np.where(p >= 1 / 6, 1 - y, 5 * y).sum(), response_method="predict_proba")
    model = ran.LogisticRegression(**ran.study.best_params)
    assert ran.study.best_value == -ran.cross_val_score(model, ran.X_train, ran.y_train, scoring=cost).mean()


def test_lightning_on_two_ranks_counts_each_row_once(needs, block, monkeypatch):
    """The recipe as written, but for the processes and one row less, which makes the sampler repeat one."""
    if not find_spec("lightning"):  # importing it here too would take seconds
        needs("lightning")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    script = block("Lightning").replace("max_epochs=2", "max_epochs=2, accelerator='cpu', devices=2")
    script = script.replace("X[3000:]", "X[3001:]").replace("y[3000:]", "y[3001:]")
    script += """
import json
found = {name: float(value) for name, value in trainer.callback_metrics.items()}
scores = model.net(torch.tensor(X_valid))[:, 0].tolist()
with open(f"rank{trainer.global_rank}.json", "w") as file:
    json.dump([found, y_valid.tolist(), scores], file)
trainer.strategy.barrier()
"""
    Path("train.py").write_text(script)
    done = subprocess.run([sys.executable, "train.py"], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    for rank in (0, 1):
        found, y, scores = json.loads(Path(f"rank{rank}.json").read_text())
        assert len(y) == 999
        assert found["auc"] == pytest.approx(theirs.roc_auc_score(y, scores), abs=1e-6)
        assert found["average_precision"] == pytest.approx(theirs.average_precision_score(y, scores), abs=1e-6)


def test_trainer(needs, recipe):
    transformers = needs("transformers")
    needs("accelerate")
    ran = recipe("Hugging Face Trainer")
    logits, y, found = ran.trainer.predict(ran.texts[120:])
    assert found["test_macro_f1"] == pytest.approx(theirs.f1_score(y, logits.argmax(axis=1), average="macro"))
    assert found["test_log_loss"] == pytest.approx(theirs.log_loss(y, softmax(logits, axis=1)), rel=1e-5)
    logged = [entry["eval_macro_f1"] for entry in ran.trainer.state.log_history if "eval_macro_f1" in entry]
    assert ran.trainer.state.best_metric == max(logged)

    tagger = transformers.BertForTokenClassification(transformers.BertConfig(num_labels=3, **ran.sizes))
    tagged = [{"input_ids": text["input_ids"], "labels": [-100, 0, 1, 2, 1, 0]} for text in ran.texts]
    trainer = ran.Trainer(tagger, ran.TrainingArguments("tags"), compute_metrics=ran.compute_token_metrics)
    logits, y, found = trainer.predict(tagged)
    assert found["test_accuracy"] == pytest.approx(np.mean((logits.argmax(axis=-1) == y)[:, 1:]))


def test_mlflow(needs, recipe, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    mlflow = needs("mlflow")
    ran = recipe("MLflow")
    run = mlflow.get_run(ran.run.info.run_id)
    assert run.data.metrics["auc"] == pytest.approx(theirs.roc_auc_score(ran.y_valid, ran.X_valid.sum(axis=1)))
    assert run.data.metrics["expected_recall"] == ran.cut.expected("recall").value
    kept = Path(mlflow.artifacts.download_artifacts(run_id=run.info.run_id))
    assert cutline.load_cut(kept / "cut.json") == ran.cut.rule
    assert "<html" in (kept / "report.html").read_text(encoding="utf-8")


def test_spark_ml(spark, recipe):
    from pyspark.ml.evaluation import BinaryClassificationEvaluator

    ran = recipe("Spark ML")
    assert ran.spark is spark
    expected = BinaryClassificationEvaluator(numBins=0).evaluate(ran.model.transform(ran.valid))
    assert ran.ev.auc == pytest.approx(expected)
