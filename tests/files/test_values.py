import math
import random
from fractions import Fraction

import polars as pl
import pytest
from files.saving import column, lists, read, save

from cutline.errors import InputError
from cutline.sources.files import find_class

pytestmark = pytest.mark.usefixtures("any_block_size")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ([" 0.5 ", "1e-3", "+2", ".5", "-inf", "\xa01"], [0.5, 0.001, 2, 0.5, -math.inf, 1]),
        (["", " ", "NA", "N/A", "#N/A", "NaN", "null", "None", "nan", "1"], [None] * 9 + [1]),
        (["0,5", "1,234", "1.234,5", "1 234,5", "1,5E-3", "NA"], [0.5, 1.234, 1234.5, 1234.5, 0.0015, None]),
        (["1,234.5", "1,234", "1'234.5", "12,34,567.5", "$1,000"], [1234.5, 1234, 1234.5, 1234567.5, 1000]),
        (["57.3%", "5 %", "100%"], [0.573, 0.05, 1]),
        (["−0.5", "(0.5)", "0.5-", "０．５", "'0.5", "-$0.5", "0.5 €"], [-0.5, -0.5, -0.5, 0.5, 0.5, -0.5, 0.5]),
        (["1.234", "5"], [1.234, 5]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    found = column(cells, "number")
    assert (found.to_list(), found.dtype) == (values, pl.Float64)


@pytest.mark.parametrize("cell", ["<5", "#DIV/0!", "1.2.3", "1_0", "0x10", "-", "1 2", "true", "1e3%", "5 mg", "0,5"])
def test_a_cell_that_is_no_number_is_refused_with_its_place(cell):
    with pytest.raises(InputError) as refusal:
        column(["0.5"] * 600 + [cell], "number")
    assert f"column 'x' holds {cell!r} at line 602 of t.csv" in str(refusal.value)


@pytest.mark.parametrize(("cell", "separator"), [("1,234", "\t"), ("1,234", ";"), ("1.234", ";")])
def test_decimals_or_thousands_is_asked_and_not_guessed(cell, separator):
    with pytest.raises(InputError, match=r"line 3 of t\.csv.*decimal=','"):
        column(["7", cell], "number", separator)
    for mark in ".,":
        assert column(["7", cell], "number", separator, decimal=mark)[1] == (1.234 if mark in cell else 1234)


def test_a_late_decimal_comma_is_still_seen():
    assert column(["1"] * 600 + ["0,5"], "number")[-1] == 0.5


@pytest.mark.parametrize(("mark", "suffix"), [(".", ""), (",", ""), (".", "%"), (",", "%")])
def test_numbers_are_correctly_rounded(mark, suffix):
    rng = random.Random(1)
    cells = [f"0.{rng.getrandbits(80)}" for _ in range(60)]
    expected = [float(Fraction(cell) / (100 if suffix else 1)) for cell in cells]
    assert column([cell.replace(".", mark) + suffix for cell in cells], "number").to_list() == expected


@pytest.mark.parametrize(
    ("values", "dtype"),
    [([1, 2, 3, 4, None, 2**53 + 1, -(2**53) - 1], pl.Int64), ([1, 2, 3, 4, 2**53 + 1, 2**64 - 1], pl.UInt64)],
)
def test_large_whole_numbers_stay_exact(values, dtype):
    found = column(["" if value is None else value for value in values], "number")
    assert (found.to_list(), found.dtype) == (values, dtype)


def test_large_numbers_beside_fractions_are_floats():
    assert column([2**53 + 1] * 3 + [0.5, 1e300], "number").to_list() == [2.0**53] * 3 + [0.5, 1e300]


@pytest.mark.parametrize(
    ("cells", "labels", "classes"),
    [
        (["1", "1.0", "1,0", " +1", "0.000e+00", "-0.0"], list("111100"), ["0", "1"]),
        (
            ["10", "2", "-1", "007", "7", "1e3", "2.50", "2.5"],
            None,
            ["-1", "2", "2.5", "2.50", "007", "7", "10", "1e3"],
        ),
        (["c10", "C2", "c1", "", " "], ["c10", "C2", "c1", None, None], ["c1", "C2", "c10"]),
        (["Yes", "Yes", "no", "YES ", "No", "no"], ["Yes", "Yes", "no", "Yes", "no", "no"], ["no", "Yes"]),
        (["a", "A", "b", "c"], None, ["A", "a", "b", "c"]),
        (["True", "FALSE"], ["true", "false"], ["false", "true"]),
        (["é", "e\u0301", "x"], ["é", "é", "x"], ["x", "é"]),
        (["", ""], [None, None], []),
    ],
)
def test_labels_are_tidied_text_in_natural_order(cells, labels, classes):
    found = column(cells, "label")
    assert (found.to_list(), found.dtype) == (labels or cells, pl.Enum(classes))


def test_labels_that_look_missing_are_classes():
    found = read(save("y,guess\nNA,NA\nEU,NA\nNone,None\nEU,EU\n"), {"y": "label", "guess": "label"})
    assert found["y"].values.dtype == pl.Enum(["EU", "NA", "None"])
    assert (found["y"].values == found["guess"].values).to_list() == [True, False, True, True]


def test_label_columns_are_tidied_together():
    found = read(save("y,guess\nyes,YES\nyes,No\nno,\nno,no\n"), {"y": "label", "guess": "label"})
    assert lists(found) == {"y": ["yes", "yes", "no", "no"], "guess": ["yes", "no", None, "no"]}
    assert found["y"].values.dtype == found["guess"].values.dtype


def test_a_typed_class_is_found_by_the_same_rules():
    assert [find_class(typed, ["0", "1"]) for typed in (1, 1.0, " 1,0", "01")] == ["1", "1", "1", "01"]
    assert (find_class(True, ["false", "true"]), find_class("a", ["A", "b", "c"])) == ("true", "a")


def test_text_is_only_trimmed():
    assert column([" 007", "7.0", "NA", " ", "a\xa0"], "text").to_list() == ["007", "7.0", "NA", None, "a"]


def test_one_column_can_be_read_in_two_roles():
    assert lists(read(save("x,y\n007,a\n"), {"x": "number", "X": "text"})) == {"x": [7], "X": ["007"]}


def test_percentages_may_stand_beside_shares_but_not_beside_larger_numbers():
    assert column(["40%", "0.5", "1", "", "inf"], "number").to_list() == [0.4, 0.5, 1, None, float("inf")]
    with pytest.raises(InputError, match="such as '40%', but '50' at line 4"):
        column(["40%", "", "50"], "number")


@pytest.mark.parametrize("separator", ["\t", "|", ";"])
def test_points_that_may_set_thousands_apart_are_asked_about(separator):
    with pytest.raises(InputError, match="decimals or thousands"):
        column(["960", "2.290"], "number", separator)
    assert column(["960", "2.290"], "number", separator, decimal=",").to_list() == [960, 2290]
    assert column(["960", "2.290", "2.5"], "number", separator).to_list() == [960, 2.29, 2.5]


def test_the_zero_of_a_decimal_type_is_the_class_0():
    assert column(["0E-18", "1.000000000000000000", "0"], "label").to_list() == ["0", "1", "0"]
