"""A positive class among three or more, with one score."""

import numpy as np
import polars as pl
import pytest

import cutline


def rows(counts):
    labels = [label for label, count in counts.items() for _ in range(count)]
    return labels, np.random.default_rng(0).random(len(labels))


@pytest.mark.parametrize(
    "counts",
    [
        {"genuine": 4, "impostor": 3, "replay": 1},
        {"normal": 900, "abnormal": 90, "artefact": 12},
        {"mouse": 40, "house": 40, "horse": 40},
        {"positive": 30, "negative": 30, "neutral": 30},
        {"A+": 60, "A-": 8, "B+": 30},
        dict.fromkeys([7, *range(300)], 6),
    ],
)
def test_the_other_classes_are_negative_and_named(cli, counts):
    (labels, scores), (positive, other, *_) = rows(counts), counts
    expected = cutline.evaluate([label == positive for label in labels], scores).auc
    cli.write("t.csv", label=labels, score=scores)
    assert "--pos-label" in cli.refusal("report t.csv")
    for flags in ("", "--memory-limit 1kB"):
        report = cli.json(f"report t.csv --pos-label={positive} {flags}")
        assert report["auc"]["value"] == expected and f"'{other}'" in str(report["notes"])
    found = cutline.evaluate(labels, scores, pos_label=positive)
    assert found.auc == expected and f"{other!r}" in str(found.notes)


@pytest.mark.parametrize(
    ("counts", "likeness"),
    [
        *[({"sick": 30, "well": 30, mark: 20}, "unlabelled") for mark in ("NA", "?", "-", "Unknown", "n.a.", "-99")],
        *[({"1": 30, "0": 30, mark: 20}, "unlabelled") for mark in ("9", "-1", "255")],
        *[
            ({"sick": 30, "well": 30, typo: 6}, "spelling")
            for typo in ("Sick.", "sikc", "sik", "s", "ｓｉｃｋ", "sick (?)", "sick, seen")
        ],
        ({"sick": 3, "well": 3, "Total:": 1}, "a total"),
        ({"sick": 30, "well": 30, "doctor": 1}, "few rows"),
        ({"1": 30, "0": 30, "yes": 20}, "same kind"),
        ({"yes": 30, "no": 30, "maybe": 20}, "neither"),
        (dict.fromkeys(["ann", "bob", "eve", "joe"], 1), "few rows"),
    ],
)
def test_what_may_be_no_class_is_not_counted_as_negative(counts, likeness):
    labels, scores = rows(counts)
    frame = pl.LazyFrame({"y": labels, "p": scores})
    for limit in (None, "1kB"):
        with pytest.raises(cutline.InputError, match=f"first at position .* looks like .*{likeness}"):
            cutline.evaluate("y", "p", pos_label=labels[0], data=frame, memory_limit=limit)


def test_the_positive_class_must_occur():
    with pytest.raises(cutline.InputError, match="'d' is not in y_true"):
        cutline.evaluate(*rows(dict.fromkeys("abc", 9)), pos_label="d")
