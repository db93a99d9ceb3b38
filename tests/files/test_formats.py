import datetime
import json
import re
from decimal import Decimal
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter
from files.saving import ROLES, lists, read, save, save_workbook

from cutline.errors import InputError
from cutline.sources.files import limits, open_table, workbook_xml

TABLE = [["label", "score"], ["no", 0.25], ["yes", 0.5]]


@pytest.mark.parametrize(
    ("name", "label", "score", "positive"),
    [
        ("clinic.xlsx", "진단", "페리틴 (ng/mL)", "양성"),
        ("clinic_cp949.csv", "진단", "페리틴 (ng/mL)", "양성"),
        ("clinic_semicolon.csv", "Diagnose", "Ferritin µg/l", "auffällig"),
    ],
)
def test_one_study_as_three_people_saved_it(shared, name, label, score, positive):
    table = open_table(shared / "files" / name)
    labels, scores = lists(table.read({label: "label", score: "number"})).values()
    assert (len(labels), labels.count(None), scores.count(None)) == (120, 2, 3)
    sick = [value for found, value in zip(labels, scores) if found == positive and value is not None]
    well = [value for found, value in zip(labels, scores) if found not in (positive, None) and value is not None]
    assert (len(sick), len(well)) == (42, 73)
    assert sum(2 * (low < high) + (low == high) for low in sick for high in well) == 5509


def test_a_censored_value_is_refused_by_cell(shared):
    path = shared / "files" / "clinic_censored.xlsx"
    assert read(path, {"진단": "label"})["진단"].values.dtype == pl.Enum(["양성", "음성"])
    with pytest.raises(InputError, match=r"'<5' at cell C55 of .*clinic_censored\.xlsx.*2 more"):
        read(path, {"페리틴 (ng/mL)": "number"})


def test_a_workbook_keeps_every_digit_and_true_cells():
    scores = [0.1234567890123456, 1e-12, 1.234, "0.5", " $0.5"]
    rows = [["Title"], [], ["label", "score"], [], *(["007", score] for score in scores)]
    found = read(save_workbook({"a": rows}, first_column=25))
    assert lists(found) == {"label": ["007"] * 5, "score": [0.1234567890123456, 1e-12, 1.234, 0.5, 0.5]}
    assert (found["label"].place(0), found["score"].place(4)) == ("cell Z5 of t.xlsx", "cell AA9 of t.xlsx")


def test_a_stored_number_is_never_taken_for_thousands():
    with pytest.raises(InputError, match="cell B2"):
        read(save_workbook({"a": [["label", "score"], ["a", 1.234], ["b", "0,5"], ["b", "0,7"]]}))


def test_the_sheet_is_the_only_one_with_the_table_or_is_asked_for():
    path = save_workbook({"Notes": [["Read me"], ["first"]], "Empty": [], "Data": TABLE})
    assert open_table(path).description == "t.xlsx (Excel, sheet 'Data')"
    assert read(path)["score"].place(0) == "cell B2 of sheet 'Data' of t.xlsx"
    path = save_workbook({"Jan": TABLE, "Feb": [*TABLE, ["no", 1]]})
    with pytest.raises(InputError, match=r"'Jan' and 'Feb'.*sheet='Jan'"):
        read(path)
    assert [len(read(path, sheet=sheet)["score"].values) for sheet in ("jan", "Feb", 2)] == [2, 3, 3]
    with pytest.raises(InputError, match="Did you mean 'Feb'"):
        read(path, sheet="Febr")


@pytest.mark.parametrize("error", ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#N/A"])
def test_an_error_cell_among_numbers_is_read_as_its_text_would_be(error):
    with xlsxwriter.Workbook("t.xlsx") as book:
        book.add_worksheet("Notes").write_formula("D3", "=1/0", None, "#NULL!")
        sheet = book.add_worksheet("R&D")
        for number, row in enumerate([*TABLE, ["no"], ["no"]]):
            sheet.write_row(number + 1, 2, row)
        sheet.write_formula("D6", "=IF(A1<1,A1/A2)", None, error)
    if error == "#N/A":
        assert lists(read("t.xlsx"))["score"] == [0.25, 0.5, None, None]
    else:
        with pytest.raises(InputError, match=f"holds '{re.escape(error)}' at cell D6 .* not a number"):
            read("t.xlsx")


def test_a_date_in_a_workbook_has_no_time_of_day():
    pl.DataFrame({"day": [datetime.date(2024, 1, 2)], "score": [0.5]}).write_excel("t.xlsx")
    assert lists(read("t.xlsx", {"day": "text"})) == {"day": ["2024-01-02"]}


def test_a_workbook_with_totals_is_refused():
    with pytest.raises(InputError, match=r"row 4 of t\.xlsx.*totals"):
        read(save_workbook({"a": [*TABLE, ["Total", 0.75]]}))
    pl.DataFrame({"label": [0, 1], "score": [0.25, 0.5]}).write_excel("t.xlsx", column_totals=True)
    with pytest.raises(InputError, match=r"row 4 of t\.xlsx.*Total Row"):
        read("t.xlsx")


def test_a_workbook_past_the_limits_is_refused(monkeypatch):
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "label")
        sheet.write("XFD1048576", "stray")
    with pytest.raises(InputError, match="stray cell"):
        open_table("far.xlsx")
    monkeypatch.setattr(workbook_xml, "LARGEST_WORKBOOK", 1000)
    with pytest.raises(InputError, match="unpacks to"):
        open_table(save_workbook({"a": TABLE}))


def test_too_many_columns_or_labels_are_refused():
    with pytest.raises(InputError, match="100,001 columns"):
        open_table(save("label" + ",x" * limits.MOST_COLUMNS + "\n"))
    pl.DataFrame({"id": range(limits.MOST_LABELS + 1)}).write_parquet("t.parquet")
    with pytest.raises(InputError, match="column 'id' has over 100,000 different values"):
        read("t.parquet", {"id": "label"})


@pytest.mark.parametrize(
    "labels", [[1, None, 0], [1.0, None, 0.0], [True, None, False], ["NA", None, "b "], [1.5, 2.0]]
)
def test_typed_labels_give_the_classes_of_the_csv(labels):
    frame = pl.DataFrame({"label": labels, "score": 0.5})
    frame.write_csv("t.csv")
    frame.write_parquet("t.parquet")
    frame.write_ndjson("t.jsonl")
    save_workbook({"a": [frame.columns, *frame.rows()]})
    expected = read("t.csv")["label"].values
    for name in ("t.parquet", "t.jsonl", "t.xlsx"):
        found = read(name)["label"].values
        assert (found.to_list(), found.dtype) == (expected.to_list(), expected.dtype)


def test_parquet_keeps_its_number_types():
    pl.DataFrame(
        {
            "small": pl.Series([0.1, float("nan")], dtype=pl.Float32),
            "whole": pl.Series([1, None], dtype=pl.Int8),
            "money": [Decimal("1.234"), None],
            "kind": pl.Series(["b", "a"], dtype=pl.Categorical),
            "id": [7.0, float("nan")],
            "day": [datetime.date(2024, 1, 2)] * 2,
            "list": [[1], [2]],
        }
    ).write_parquet("t[1].parquet")
    table = open_table("t[1].parquet")
    found = table.read({"small": "number", "whole": "number", "money": "number", "kind": "label", "id": "text"})
    assert [each.values.dtype for each in found.values()][:4] == [pl.Float32, pl.Int8, pl.Float64, pl.Enum(["a", "b"])]
    assert [each.values[1] for each in found.values()] == [None, None, None, "a", None]
    assert (found["money"].values[0], found["id"].values[0]) == (1.234, "7")
    assert (table.estimated_rows, found["id"].place(1)) == (2, "row 2 of t[1].parquet")
    with pytest.raises(InputError, match="'2024-01-02' at row 1"):
        table.read({"day": "number"})
    with pytest.raises(InputError, match="holds List"):
        table.read({"list": "number"})


def test_json_lines_with_gaps(any_block_size):
    rows = [{"label": 1, "score": 0.1}, {"score": float("nan"), "label": 1.0}, {"label": "0", "score": "0.5"}, {}]
    found = read(save("// note\n" + "\n\n".join(map(json.dumps, rows)), "t.jsonl"))
    assert lists(found) == {"label": ["1", "1", "0", None], "score": [0.1, None, 0.5, None]}
    assert found["score"].place(2) == "line 6 of t.jsonl"


@pytest.mark.parametrize("line", ['{"label": 1', "[1, 2]", '{"label": 1} {"label": 0}'])
def test_a_broken_json_line_is_placed(line):
    with pytest.raises(InputError, match=r"Line 601 of t\.jsonl is not one JSON object"):
        read(save('{"label": 1, "score": 2}\n' * 600 + line, "t.jsonl"))


def test_the_format_comes_from_the_bytes():
    pl.DataFrame(TABLE[1:], schema=TABLE[0], orient="row").write_parquet("a.csv")
    save("label,score\nno,0.25\nyes,0.5\n", "b.xlsx")
    save_workbook({"a": TABLE}, "c.txt")
    assert lists(read("a.csv")) == lists(read("b.xlsx")) == lists(read("c.txt"))


def test_damaged_and_foreign_files_are_refused():
    pl.DataFrame({"label": range(1000)}).write_parquet("t.parquet")
    for content, message in [
        (Path("t.parquet").read_bytes()[:-20], "unfinished Parquet"),
        (Path(save_workbook({"a": TABLE})).read_bytes()[:-200], "workbook"),
        (b"\x93NUMPY\x01", "NumPy file"),
        (bytes(range(256)), "is not CSV"),
    ]:
        with pytest.raises(InputError, match=message):
            read(save(content))


def test_a_glob_reads_files_of_any_form_in_natural_order():
    save("Score;Label\n0,5;YES\n", "part10.csv")
    save("label,score\nyes,1\nno,2\n", "part2.csv")
    save("label,score\n", "part3.csv")
    table = open_table("part*.csv")
    found = table.read(ROLES)
    assert lists(found) == {"label": ["yes", "no", "yes"], "score": [1, 2, 0.5]}
    assert (found["score"].place(2), len(table.paths)) == ("line 2 of part10.csv", 3)
    save("label,other\nno,1\n", "part4.csv")
    with pytest.raises(InputError, match=r"part4\.csv has no column 'score'"):
        read("part*.csv")


@pytest.mark.parametrize(
    ("path", "message"), [("pred.csv", "Did you mean 'preds.csv'"), ("*.tsv", "No file matches"), (".", "is a folder")]
)
def test_a_wrong_path_is_explained(path, message):
    save("", "preds.csv")
    with pytest.raises(InputError, match=message):
        open_table(path)
