"""How classes are matched, coded across batches and reviewed, the same from every source."""

import itertools
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest

import cutline
from cutline import InputError, metrics
from cutline.inputs.classes import is_ordinal, place_pairs
from cutline.inputs.coder import ClassCoder
from cutline.inputs.labels import read_labels
from cutline.inputs.matching import ClassIndex, columns_for

LEVELS = ["low", "mid", "high"]


def categories(values, order=LEVELS):
    return pd.Series(pd.Categorical(values, order, ordered=True))


@pytest.fixture
def saved(tmp_path):
    def save(**columns):
        pl.DataFrame(columns).write_csv(path := tmp_path / "a.csv")
        return path

    return save


def test_a_label_matches_only_where_it_has_one_reading():
    assert [ClassIndex(["1", "Yes"])[label] for label in (1, "Yes", "yes", "1.0")] == [0, 1, -1, -1]
    assert [ClassIndex([1, "Yes"], loosely=True)[label] for label in ("+1", "1.0", "yes", "01")] == [0, 0, 1, -1]
    assert [ClassIndex(["Yes", "YES"], loosely=True)[label] for label in ("YES", "yes")] == [1, -1]
    assert columns_for(["a", "A", "b"], ["B", "A"]).tolist() == [-1, 1, 0]


def test_listed_classes_find_their_columns_in_another_letter_case():
    mc = cutline.evaluate_multiclass(["cat", "dog"], {"Dog": [0.1, 0.8], "Cat": [0.9, 0.2]}, labels=["cat", "dog"])
    assert mc.accuracy == 1


@pytest.mark.parametrize(
    ("orders", "classes"),
    [([["low"], ["mid", "high"], LEVELS], LEVELS), ([LEVELS, LEVELS[::-1]], sorted(LEVELS))],
)
def test_coders_agree_on_the_order_however_they_are_merged(orders, classes):
    for batches in itertools.permutations(orders):
        coder = ClassCoder()
        for order in batches:
            coder.merge(ClassCoder(order, read_labels(categories(order, order), "y")))
        assert coder.ordered_classes("y") == classes


def ordinal(given, labels=None):
    true = read_labels(given, "y_true")
    return is_ordinal(true, place_pairs(true, true, (true.values, true.values), labels).order, labels)


def test_an_order_means_something_if_the_user_or_numbers_gave_it(saved):
    table = cutline.open_table(saved(words=LEVELS, numbers=["10", "2", "-1.5"]))
    columns = table.read({"words": "label", "numbers": "label"})
    meant = [[3, 1, 2], [0.5, 1.5], categories(LEVELS), pl.Series(LEVELS, dtype=pl.Enum(LEVELS)), columns["numbers"]]
    assert all(map(ordinal, meant)) and ordinal(LEVELS, LEVELS)
    assert not any(map(ordinal, [LEVELS, ["10", "2"], pd.Series(LEVELS, dtype="category"), columns["words"]]))


@pytest.mark.parametrize(
    ("y", "guess", "note"),
    [
        ([2, 3, 4], [1, 2, 3], "coded alike"),
        (["US", "us.", "KR"], ["US", "US", "KR"], "'US' and 'us.' look alike"),
        (["yes", "no", "NA"], ["yes", "no", "no"], "'NA' was counted as a class"),
    ],
)
def test_a_confusion_has_the_same_notes_from_every_source(saved, y, guess, note):
    acc, path = cutline.Accumulator(), saved(y=y * 100, guess=guess * 100)
    acc.update(y, y_pred=guess)
    of_files = [cutline.confusion("y", "guess", data=path, memory_limit=limit) for limit in (None, "1KB")]
    for cm in (cutline.confusion(y, guess), acc.evaluate(), *of_files):
        assert sum(note in one for one in cm.notes) == 1
    assert note not in str(cutline.confusion(y, guess, labels=cutline.confusion(y, guess).labels).notes)


@pytest.mark.parametrize("limit", [None, "1KB"])
@pytest.mark.parametrize(("guess", "cause"), [(["0.2", "0.9"], "look like scores"), (["a", "b"], "no class in common")])
def test_a_file_of_other_predictions_is_refused_unless_they_are_listed(saved, guess, cause, limit):
    options = {"data": saved(y=[0, 1] * 100, guess=guess * 100), "memory_limit": limit}
    with pytest.raises(InputError, match=f"{cause}.*labels="):
        cutline.confusion("y", "guess", **options)
    assert cutline.confusion("y", "guess", labels=[0, 1, *guess], **options).accuracy == 0


def test_arrays_with_no_class_in_common_get_their_number_and_a_word():
    assert "no class in common" in cutline.confusion([0, 1], [2, 3]).notes[0]
    for score in (metrics.accuracy_score, metrics.matthews_corrcoef):
        with pytest.warns(UserWarning, match="no class in common"):
            assert score([0, 1], [2, 3]) == 0
    with warnings.catch_warnings(action="error"):
        assert metrics.accuracy_score(["NA", "a"], ["NA", "0.5"]) == 0.5


@pytest.mark.parametrize("limit", [None, "1KB"])
def test_groups_are_reviewed_in_memory_and_on_disk(saved, limit):
    path = saved(y=[0, 1] * 100, p=np.linspace(0, 1, 200), id=range(200), site=["US", "US", "us", "us"] * 50)
    assert "look alike" in cutline.evaluate_groups("y", "p", "site", data=path, memory_limit=limit).notes[0]
    with pytest.raises(InputError, match="200 groups of one row each"):
        cutline.evaluate_groups("y", "p", "id", data=path, memory_limit=limit)
