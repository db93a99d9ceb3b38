"""What is not counted must not look like data, and what is counted must."""

import re

import polars as pl
import pytest
from files.saving import lists, read, save, save_workbook

import cutline
from cutline.errors import InputError

pytestmark = pytest.mark.usefixtures("any_block_size")
BOTH = {"y": "label", "guess": "label"}
DIGITS = "a,0,0\nb,1,1\nc,1,0\nd,0,0\ne,1,1\nf,0,1\n"
WORDS = DIGITS.replace("0", "cat").replace("1", "dog")


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "rows",
    [
        ["text|label|score", "fine|0|2", '"Great, I said|1|9', "poor|0|1", 'a 15"|1|7', "good|1|8"],
        ["label|score|text", "0|2|fine", '1|9|"Great', '0|1|a 15"', "1|8|good"],
        ["label|text", "no|fine", 'yes|"Great', "no|poor", 'no|a 15"', "yes|good"],
    ],
)
def test_a_stray_quote_swallows_no_rows(rows, separator):
    text = "\n".join(rows).replace(", ", " ").replace("|", separator) + "\n"
    with pytest.raises(InputError, match=r"Line 3 of t\.csv opens a quote.*Remove that quote"):
        read(save(text), {"label": "label"})
    assert len(read(save(text.replace('"', "", 1)), {"label": "label"})["label"].values) == len(rows) - 1


def test_prose_over_several_lines_is_one_cell():
    text = 'label,score,text\n1,0.5,"Dear Ann\nwell, yes, no\nso, it, goes"\n0,0.25,x\n'
    assert lists(read(save(text))) == {"label": ["1", "0"], "score": [0.5, 0.25]}


@pytest.mark.parametrize(
    "rows",
    [
        "target 0.5\nother 0.25\ntarget 1\n",
        "target 0.5\nother 0.25\nother 1\n",
        "target 3\nother 1\nother 2\n",
        "cat,dog\ndog,dog\ncat,cat\n",
    ],
)
def test_a_first_row_of_data_is_no_header(rows):
    with pytest.raises(InputError, match=r"no header.*Form\(names='c1,c2'\)"):
        cutline.open_table(save(rows))
    found = read(save(rows, encoding="utf-8-sig"), {"c1": "text"}, names="c1,c2")["c1"]
    assert (found.values[0], len(found.values), found.place(0)) == (rows[:6].split(",")[0], 3, "line 1 of t.csv")


def test_data_above_a_header_is_no_title():
    with pytest.raises(InputError, match=r"first row of data, '1' and '0\.75'"):
        read(save("1,0.75\nlabel,score\n1,0.5\n0,0.25\n"))


def test_names_must_suit_the_file():
    found = read(save_workbook({"a": [[1, 0.5], [0, 0.25]]}), names=["label", "score"])
    assert (lists(found)["score"], found["score"].place(0)) == ([0.5, 0.25], "cell B1 of t.xlsx")
    with pytest.raises(InputError, match="has 2 names"):
        read(save("a,1,0.5\nb,0,0.25\n"), names="label,score")
    with pytest.raises(InputError, match="names its own columns"):
        read(save('{"label": 1, "score": 2}\n'), names="label,score")


@pytest.mark.parametrize("rows", ["(+),(-)\n(+),(+)\n(-),(-)\n", "-,-\n+,+\n+,-\n", "[a],[b]\n[b],[b]\n[a],[a]\n"])
def test_classes_that_look_like_units_are_data(rows):
    assert len(read(save("y,guess\n" + rows), BOTH)["y"].values) == 3


@pytest.mark.parametrize(
    ("above", "rows", "below", "line"),
    [
        ("", DIGITS, "Somme,3,3\n", 8),
        ("", DIGITS, "Moyenne,0.5,0.5\n", 8),
        ("", DIGITS, "Site A,3,4\n" + DIGITS, 8),
        ("Nr,Wahrheit,Modell\n", DIGITS, "", 2),
        ("Nr,Wahrheit,Modell\n", WORDS, "", 2),
        ("", WORDS, "n,6,6\n", 8),
        ("", DIGITS, ("Site,Truth,Model\n" + DIGITS) * 2, 8),
        ("", WORDS, ("Site,Truth,Model\n" + WORDS) * 2, 8),
        ("", DIGITS, "North,5,4\n" + DIGITS + "South,5,3\n", 8),
        ("", DIGITS, "North,5,4\n" + DIGITS + "South,4,3\n", 8),
        ("", WORDS, WORDS * 4 + "Alle,Alle,Alle\n", 32),
        ("<int>,<fct>,<fct>\n", WORDS, WORDS * 4, 2),
        ("", WORDS, ("----,----,----\n" + WORDS) * 2, 8),
    ],
)
def test_a_total_or_a_heading_is_no_class(above, rows, below, line):
    path = save("id,y,guess\n" + above + rows + below)
    with pytest.raises(InputError, match=rf"line {line} of t\.csv holds .*Remove it") as refusal:
        cutline.confusion("y", "guess", data=path)
    holds = re.escape(str(refusal.value).partition(" holds ")[2])
    with pytest.raises(InputError, match=f"position {line - 2} holds {holds}"):
        cutline.confusion("y", "guess", data=pl.read_csv(path, infer_schema=False))
    with pytest.raises(InputError, match=r"A row holds .*Remove it"):
        cutline.confusion("y", "guess", data=save("id,y,guess\n" + above + rows + below + rows * 20), memory_limit=1000)
    assert cutline.confusion("y", "guess", data=save("id,y,guess\n" + rows)).accuracy == 4 / 6


@pytest.mark.parametrize(
    ("rows", "labels"),
    [(WORDS * 20 + "g,eel,ray\n", ["cat", "dog", "eel", "ray"]), (DIGITS * 20 + "g,2a,2b\n", ["0", "1", "2a", "2b"])],
)
@pytest.mark.parametrize("limit", [None, "1KB"])
def test_listed_classes_are_taken_as_they_are(rows, labels, limit):
    path = save("id,y,guess\n" + rows)
    with pytest.raises(InputError, match="list them all as labels="):
        cutline.confusion("y", "guess", data=path, memory_limit=limit)
    assert cutline.confusion("y", "guess", labels, data=path, memory_limit=limit).accuracy == 80 / 121


@pytest.mark.parametrize(
    "rows",
    [
        DIGITS + "g,2,2\n",
        DIGITS + "g,3,1\n",
        WORDS + "g,owl,owl\n",
        WORDS * 9 + "g,owl,owl\n" + WORDS,
        WORDS + "g,CAT,Dog\n",
        WORDS + "g,a,b\nh,c,cat\n",
        WORDS * 9 + "g,eel,other\n" * 4,
    ],
)
def test_a_rare_class_is_a_class(rows):
    assert cutline.confusion("y", "guess", data=save("id,y,guess\n" + rows)).matrix.sum() == rows.count("\n")


def test_a_row_of_means_is_not_taken_for_swapped_columns():
    rows = "id,y,p\n" + "a,0,0.2\nb,1,0.9\n" * 6
    with pytest.raises(InputError, match=r"line 14 of t\.csv\. If that row holds means, remove it"):
        cutline.evaluate("y", "p", data=save(rows + "Mittel,0.5,0.55\n"))
    assert cutline.evaluate("y", "p", data=save(rows)).auc == 1


@pytest.mark.parametrize(("no", "yes"), [("0", "1"), ("FALSE", "TRUE")])
@pytest.mark.parametrize("limit", [None, "1KB"])
def test_na_among_numbers_is_missing(no, yes, limit):
    path = save("y,guess\n" + f"{no},NA\nNA,{yes}\n{no},{no}\n{yes},{yes}\n{yes},{no}\n" * 20)
    with pytest.raises(InputError, match="missing"):
        cutline.confusion("y", "guess", data=path, memory_limit=limit)
    found = cutline.confusion("y", "guess", data=path, missing="drop", memory_limit=limit)
    assert (len(found.labels), found.accuracy) == (2, 2 / 3)


def scores(cells):
    return save("y;x\n" + "".join(f"{row % 2};{cell}\n" for row, cell in enumerate(cells)))


@pytest.mark.parametrize(
    ("cells", "auc"),
    [(["<5", "5", "7", ">90"], 0.75), (["< 0,5", "<0,5", "0,5", "2"], 0.625), (["≤5", "6", "8", ">=9"], 0.75)],
)
def test_values_beyond_a_limit_rank_beyond_all_others(cells, auc):
    with pytest.warns(UserWarning, match="ranked just"):
        assert cutline.evaluate("y", "x", data=scores(cells)).auc == auc


@pytest.mark.parametrize("cells", [["<5", "7", "8", "4"], ["<5", "7", "8", "<3"], ["<=5", "7", "8", "5"]])
def test_a_limit_with_values_beyond_it_is_refused(cells):
    with pytest.raises(InputError, match=f"'{cells[0]}' at line 2 .* unknown. Write '{cells[0]}' for every value"):
        cutline.evaluate("y", "x", data=scores(cells))
    with pytest.warns(UserWarning, match="2 rows"):
        assert cutline.evaluate("y", "x", data=scores([*cells[:3], cells[0]])).auc == 0.375


@pytest.mark.filterwarnings("ignore:.*ranked just")
def test_a_cut_past_a_limit_is_refused():
    found = cutline.evaluate("y", "x", data=scores(["<5", "<5", "5", "20", "30", ">90"]))
    for cut, advice, flagged in [(2, "5 or more", 4), (4.999999, "5 or more", 4), (90.5, "90 or less", 1)]:
        with pytest.raises(InputError, match=f"Use a cut of {advice}"):
            found.at(cut)
        assert found.at(float(advice.split()[0])).flagged == flagged


@pytest.mark.filterwarnings("ignore:.*ranked just")
def test_a_cut_at_a_limit_is_short_and_flags_the_same_rows_when_typed():
    found = cutline.evaluate("y", "x", direction="lower", data=scores(["5", "<5", "8", "<5"]))
    cut = found.best_threshold()
    assert (cut.threshold_text, cut.flagged, found.at(4.99999).flagged) == ("4.99999", 2, 2)


@pytest.mark.filterwarnings("ignore:.*ranked just")
def test_a_limit_is_no_probability():
    found = cutline.evaluate("y", "x", data=scores(["<0.1", "0.4", "0.3", ">0.9"]))
    assert found.auc == 1 and "Brier" not in str(found) + found.to_html()
    with pytest.raises(InputError, match=r"line 2 of t\.csv has only '<0\.1'"):
        found.value("log_loss")


def test_only_a_score_may_be_censored():
    with pytest.raises(InputError, match="'<5' at line 2"):
        cutline.evaluate("y", "p", counts="n", data=save("y,p,n\n0,0.1,<5\n1,0.5,9\n"))
