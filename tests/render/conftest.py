import matplotlib
import numpy as np
import pytest
from browsers import PROGRAMS, browsers, executable

import cutline
from cutline.render.html.page import as_page
from cutline.render.view import View
from cutline.sources.output import write_text

matplotlib.use("Agg")
RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(200) < 0.3
SIGNAL = RANDOM.normal(size=200) + 1.5 * TRUTH
AWKWARD = {
    "probabilities": (TRUTH, 1 / (1 + np.exp(-SIGNAL)), {}),
    "lower": (TRUTH, np.round(20 - 3 * SIGNAL, 1), {"direction": "lower"}),
    "float32": (TRUTH, np.round(SIGNAL, 1).astype(np.float32), {}),
    "infinite": (TRUTH, np.where(abs(SIGNAL) > 2, SIGNAL * np.inf, SIGNAL), {}),
    "one huge value": ([0, 1, 1], [-np.inf, 1e308, np.inf], {}),
    "only infinite": ([0, 1, 1], [-np.inf, np.inf, np.inf], {}),
    "huge integers": (TRUTH, 2**62 + (10 * SIGNAL).astype(int), {}),
    "whole range of integers": (TRUTH, np.where(SIGNAL > 1, 2**63 - 1, -(2**63)), {"direction": "lower"}),
    "huge floats": (TRUTH, SIGNAL * 3e307, {}),
    "tiny floats": (TRUTH, SIGNAL * 1e-320, {}),
    "close floats": (TRUTH, 1 + SIGNAL * 1e-15, {}),
    "skewed": (TRUTH, np.exp(4 * SIGNAL - 25), {}),
    "ratings": (TRUTH, np.clip(SIGNAL.round(), -1, 3).astype(int), {"sample_weight": RANDOM.random(200)}),
    "clusters": (TRUTH, SIGNAL, {"cluster": np.arange(200) // 4}),
    "booleans": (TRUTH, SIGNAL > 1, {}),
    "constant": (TRUTH, np.full(200, 0.3), {}),
    "no positives": (np.zeros(200, int), 1 / (1 + np.exp(-SIGNAL)), {}),
    "no negatives": (np.ones(200, int), SIGNAL, {}),
    "one row": ([1], [5], {}),
}


@pytest.fixture(params=AWKWARD)
def awkward(request):
    """An evaluation of each sort of score that is hard to draw."""
    y, scores, options = AWKWARD[request.param]
    return cutline.evaluate(y, scores, **options)


@pytest.fixture
def ev():
    return cutline.evaluate(*AWKWARD["probabilities"][:2])


@pytest.fixture(scope="session")
def results_named():
    """Makes one result of each kind that has a report, in which classes, groups and models have three given names."""

    def make(names):
        random = np.random.default_rng(1)
        codes = np.arange(200) % 3
        labels, table = np.array(names, object)[codes], random.normal(size=(200, 3)) + 2 * np.eye(3)[codes]
        evaluation = cutline.evaluate(np.array(names, object)[1 - TRUTH], SIGNAL, pos_label=names[0])
        models = {name: SIGNAL + place * random.normal(size=200) for place, name in enumerate(names)}
        return {
            "evaluation": evaluation,
            "cut": evaluation.best_threshold("recall", at_least={"precision": 0.7}),
            "confusion": cutline.confusion(labels, np.array(names, object)[table.argmax(1)]),
            "multiclass": cutline.evaluate_multiclass(labels, table, labels=names, logits=True),
            "multilabel": cutline.evaluate_multilabel(np.eye(3, dtype=int)[codes], table, labels=names),
            "groups": cutline.evaluate_groups(TRUTH, SIGNAL, labels),
            "comparison": cutline.compare(TRUTH, models),
        }

    return make


@pytest.fixture(scope="module")
def launched():
    pytest.importorskip("playwright")
    with browsers() as by_name:
        yield by_name


@pytest.fixture(params=PROGRAMS)
def browser(request, launched):
    if executable(request.param) is None:
        pytest.skip(f"there is no {request.param} on the PATH")
    return launched(request.param)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a result's report, or a file, and afterwards checks that it complained of nothing and asked for nothing."""
    pages, troubles, path = [], [], tmp_path / "report.html"

    def open_report(result=None, width=1280, source="preds.csv", at=None, prevalence=None, **options):
        if result is not None:
            report = result.report(View(page=True, at=at, prevalence=prevalence))
            write_text(path, as_page(report._replace(facts=[("Read", source), *report.facts])))
        pages.append(page := browser.new_page(viewport={"width": width, "height": 800}, **options))
        page.on("console", lambda message: troubles.append(message.text))
        page.on("pageerror", lambda error: troubles.append(error))
        page.on("request", lambda one: one.url.startswith((path.as_uri(), "data:")) or troubles.append(one.url))
        page.goto(path.as_uri())
        return page

    yield open_report
    for page in pages:
        page.close()
    assert troubles == []


@pytest.fixture(autouse=True)
def close_figures():
    yield
    from matplotlib import pyplot

    pyplot.close("all")
