import gzip

import polars as pl
import pytest
from files.saving import ROLES, lists, save

from cutline.errors import InputError
from cutline.sources.files import join_by_id, open_table


def test_names_and_patterns_ignore_case_and_spaces():
    table = open_table(save("Model 3\nTrue Class, P_Cat ,p_dog,x,X,a(1)\na,1,2,3,4,5\n"), ["p_*"])
    assert [table.find(name) for name in ("trueclass", "x", "X")] == ["True Class", "x", "X"]
    assert table.matching("p_*") == {"Cat": "P_Cat", "dog": "p_dog"}
    assert table.matching("a(*)") == {"1": "a(1)"}
    with pytest.raises(InputError, match="No column"):
        table.matching("q_*")
    with pytest.raises(InputError, match="more than one column"):
        open_table(save("p_a,p_a\n1,2\n")).matching("p_*")


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.parquet", "t.jsonl", "t.*"])
def test_batches_are_the_read_in_parts(name, any_block_size):
    frame = pl.DataFrame({"label": ["b"] * 9 + ["B", "a", None] * 4, "score": [row / 7 for row in range(21)]})
    frame.write_csv("t.csv")
    frame.write_parquet("t.parquet")
    frame.write_ndjson("t.jsonl")
    save(gzip.compress(frame.write_csv().encode()), "t.csv.gz")
    table = open_table(name)
    whole, batches = table.read(ROLES), list(table.batches(ROLES, rows=5))
    assert {len(batch["score"].values) for batch in batches[:-1]} == {5}
    for key, column in whole.items():
        parts = [batch[key] for batch in batches]
        assert [value for part in parts for value in part.values] == column.values.to_list()
        places = [part.place(row) for part in parts for row in range(len(part.values))]
        assert places == [column.place(row) for row in range(len(column.values))]


def test_batches_never_take_back_a_class():
    save("label\na\na\nA\n", "1.csv")
    save("label\nb\nc\n", "2.csv")
    with pytest.raises(InputError, match="'A' was read as 'a'"):
        list(open_table("?.csv").batches({"label": "label"}, rows=1))


def test_a_large_file_is_estimated_and_read_lazily():
    text = "label,score\n" + "1,0.123456\n" * 1_500_000 + "1,oops\n"
    for path in (save(text), save(gzip.compress(text.encode(), 1), "t.gz")):
        table = open_table(path)
        assert len(next(table.batches(ROLES, rows=10))["score"].values) == 10
        with pytest.raises(InputError, match="'oops' at line 1500002"):
            table.read(ROLES)
    assert open_table("t.csv").estimated_rows == pytest.approx(1_500_000, rel=0.01)


def join(*predictions, role="number", truth="id,label\n007,1\n07,0\n7,1\n8,0\n"):
    tables = [open_table(save(text, f"p{number}.csv")) for number, text in enumerate(predictions)]
    answers = open_table(save(truth, "truth.csv"))
    return join_by_id("id", (answers, {"label": "label"}), [(table, {"score": role}) for table in tables])


SUBMISSION = "id,score\n8,0.1\n7,0.4\n07,0.6\n007,0.9\n"


def test_ids_are_text_and_may_come_in_any_order():
    truth, first, second = join(SUBMISSION, "Score;ID\n1;007\n2;07\n3; 7\n4;8\n")
    assert lists(truth) == {"label": ["1", "0", "1", "0"]}
    assert (lists(first), lists(second)) == ({"score": [0.9, 0.6, 0.4, 0.1]}, {"score": [1, 2, 3, 4]})
    assert (truth["label"].place(0), first["score"].place(0)) == ("line 2 of truth.csv", "line 5 of p0.csv")


def test_joined_labels_share_their_classes():
    truth, predicted = join("id,score\nb,YES\na,YES\n", role="label", truth="id,label\na,yes\nb,no\n")
    assert (truth["label"].values == predicted["score"].values).to_list() == [True, False]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SUBMISSION + "8,0.1\n", "p0.csv has 1 repeated id: '8'. '8' is at line 2 of p0.csv and at line 6"),
        (SUBMISSION.replace("\n07,0.6", ""), r"p0.csv lacks 1 id of truth.csv: '07' \(the first at line 3 of truth"),
        (SUBMISSION + "9,1\n10,1\n", "truth.csv lacks 2 ids of p0.csv: '9' and '10'"),
        (SUBMISSION.replace("8,", "08,"), "lacks 1 id of truth.csv: '8'.*lacks 1 id of p0.csv: '08'"),
        (SUBMISSION + ",1\n", "1 blank id, the first at line 6 of p0.csv"),
    ],
)
def test_ids_that_do_not_pair_off_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        join(text)


def test_the_same_repeats_in_both_files_are_refused():
    with pytest.raises(InputError, match=r"truth\.csv has 1 repeated id"):
        join("id,score\n1,1\n1,2\n", truth="id,label\n1,a\n1,b\n")
