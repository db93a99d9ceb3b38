"""The words that metrics go by: clinical ones in what is shown, and Korean ones in keys."""

import base64
import re
import unicodedata

import pytest

import cutline
from cutline.render.plots.figures import KINDS
from cutline.stats.keys import resolve_any

STANDARD = re.compile(r"(?i)(?<!average )(?<!@)\b(recall|precision|fall-out|miss rate)\b(?!@)")  # not in a key


@pytest.fixture
def clinical():
    with cutline.use_terms("clinical"):
        yield


def written(figure):
    return " ".join(text.get_text() for text in figure.findobj(lambda one: hasattr(one, "get_text")))


def readable(page):
    """The words of a page and of its pictures."""
    pictures = [base64.b64decode(svg).decode() for svg in re.findall(r"svg\+xml;base64,([\w+/=]+)", page)]
    return re.sub(r"(?s)<script.*?</script>|<style.*?</style>|<.*?>", " ", page + "".join(pictures))


def test_a_roc_curve_has_the_axes_of_a_clinical_paper(ev, clinical):
    ax = ev.plot("roc")
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("1 - Specificity", "Sensitivity")


@pytest.mark.parametrize("kind", KINDS[:-2])
def test_no_plot_keeps_a_standard_term(ev, clinical, kind):
    assert STANDARD.findall(written(ev.plot(kind).figure)) == []


def test_no_table_or_page_keeps_a_standard_term(results_named, clinical):
    for name, result in results_named(list("abc")).items():
        for text in (repr(result), result.table().to_markdown(), readable(result.to_html())):
            assert [text[found.start() - 40 : found.end() + 40] for found in STANDARD.finditer(text)] == [], name


def test_keys_and_users_names_stay(results_named):
    results = results_named(["recall", "precision", "c"])
    before = {name: result.scalars() for name, result in results.items()}
    with cutline.use_terms("clinical"):
        assert {name: result.scalars() for name, result in results.items()} == before
        assert "precision: AUC" in written(results["comparison"].plot("roc").figure)


def test_titles_follow_the_choice_whenever_the_metric_was_made():
    metrics = [*map(resolve_any, ["precision@recall=0.8", "macro_recall", "fnr", "ap"])]
    standard = ["Precision at recall 0.8", "Recall, macro mean", "Miss rate", "Average precision"]
    with cutline.use_terms("clinical"):
        titles = [metric.title for metric in metrics]
        with cutline.use_terms("standard"):
            assert [metric.title for metric in metrics] == standard
    assert titles == ["PPV at sensitivity 0.8", "Sensitivity, macro mean", "1 - Sensitivity", "Average precision"]
    assert [metric.title for metric in metrics] == standard


def test_unknown_terms_are_refused():
    with pytest.raises(cutline.InputError, match="choose 'clinical' or 'standard'"):
        cutline.use_terms("medical")


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("Dice", "f1"),
        ("macro_dice", "macro_f1"),
        ("양성예측도", "precision"),
        ("양성_예측도", "precision"),
        (unicodedata.normalize("NFD", "민감도"), "recall"),
        ("민감도@특이도=0.9", "recall@specificity=0.9"),
        ("매크로 평균 F1 점수", "macro_f1"),
        ("매크로 평균 정밀도", "macro_precision"),
        ("매크로 평균 평균 정밀도", "macro_average_precision"),
        ("가중 평균 재현율", "weighted_recall"),
        ("가중 평균 코헨의 카파", "support_weighted_kappa"),
        ("micro_재현율", "micro_recall"),
        ("재현율_macro", "macro_recall"),
        ("F0.5 점수", "f0.5"),
        ("순편익:0.2", "net_benefit:0.2"),
        ("부분 AUC:0.1", "partial_auc:0.1"),
        ("상위 5 정확도", "top_5"),
    ],
)
def test_korean_terms_go_wherever_a_name_does(typed, key):
    assert resolve_any(typed).name == key


def test_a_misspelt_korean_term_gets_a_suggestion():
    with pytest.raises(cutline.InputError, match="Did you mean '재현율'"):
        resolve_any("재현률")
