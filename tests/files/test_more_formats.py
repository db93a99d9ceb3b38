"""JSON documents, Arrow, compressed text, Stata, SPSS and folders of parts all give what the CSV gives."""

import json
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow.feather as feather
import pytest
from files.saving import lists, read, save

import cutline
from cutline import Form, InputError, open_table
from cutline.sources.files import json_document, typed

RNG = np.random.default_rng(5)
FRAME = pd.DataFrame({"label": RNG.integers(0, 2, 2500), "score": RNG.random(2500).round(6)})
FRAME["site"] = RNG.choice(["north", "a/b=c"], 2500)
AUC = cutline.evaluate("label", "score", data=FRAME).auc
ROLES = {"label": "label", "score": "number", "site": "text"}
COLUMNS = FRAME.astype({"label": str}).to_dict("list")


def readstat():
    return pytest.importorskip("pyreadstat", reason="the stata-spss extra is not installed")


def zstd(path):
    module = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    save(module.compress(FRAME.to_csv(index=False).encode()), path)


WRITERS = {
    **{
        f"JSON by {orient}": lambda path, orient=orient: FRAME.to_json(path, orient=orient)
        for orient in ("records", "columns", "index", "split", "table")
    },
    "indented JSON": lambda path: FRAME.to_json(path, orient="records", indent=2),
    "pasted JSON": lambda path: save(f"```json\n{FRAME.to_json(orient='records', indent=1)}\n```\n", path),
    "JSON of lists": lambda path: save(json.dumps({"model": "v2", **FRAME.to_dict("list")}), path),
    "wrapped JSON": lambda path: save(json.dumps({"model": "v2", "rows": FRAME.to_dict("records")}), path),
    "JSON with names for rows": lambda path: FRAME.rename("r{}".format).to_json(path, orient="index"),
    "JSON in zip": lambda path: FRAME.to_json(path, compression="zip"),
    "JSON Lines in xz": lambda path: FRAME.to_json(path, orient="records", lines=True, compression="xz"),
    **{
        f"CSV in {method}": lambda path, method=method: FRAME.to_csv(path, compression=method)
        for method in ("zip", "xz", "bz2")
    },
    "CSV in zstd": zstd,
    "Feather": lambda path: feather.write_feather(FRAME, path, chunksize=300),
    "Arrow stream": lambda path: pl.from_pandas(FRAME).write_ipc_stream(path),
    "Stata 114": lambda path: readstat() and FRAME.to_stata(path),
    "Stata 118": lambda path: readstat() and FRAME.to_stata(path, version=118),
    "SPSS": lambda path: readstat().write_sav(FRAME, path, row_compress=True),
    "compressed SPSS": lambda path: readstat().write_sav(FRAME, path, compress=True),
    "partitioned Parquet": lambda path: pl.from_pandas(FRAME).write_parquet(path, partition_by="site"),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_each_format_gives_the_rows_in_memory_and_on_disk(kind, monkeypatch):
    monkeypatch.setattr(typed, "_FEWEST_ROWS", 700)
    monkeypatch.setattr(typed, "_PIECE_CELLS", 1)
    WRITERS[kind]("t")
    assert sorted(zip(*lists(read("t", ROLES)).values())) == sorted(zip(*COLUMNS.values()))
    assert {"label", "score", "site"} <= set(open_table("t").columns)
    assert cutline.evaluate("label", "score", data="t").auc == AUC
    assert cutline.evaluate("label", "score", data="t", memory_limit="10kB").auc == AUC


@pytest.mark.parametrize("kind", [kind for kind in WRITERS if "partitioned" not in kind])
def test_half_a_file_is_refused(kind):
    WRITERS[kind]("t")
    whole = Path("t").read_bytes()
    with pytest.raises(InputError, match=r"damaged|not valid JSON"):
        read(save(whole[: len(whole) // 2], "t"), ROLES)


def test_json_without_names_takes_them_from_the_form():
    FRAME.to_json("t.json", orient="values")
    with pytest.raises(InputError, match="names='c1,c2,c3'"):
        open_table("t.json")
    with pytest.raises(InputError, match=r"Row 1 .* 3 values for 2"):
        open_table("t.json", form=Form(names="label,score"))
    assert lists(read("t.json", ROLES, names="label,score,site")) == COLUMNS


@pytest.mark.parametrize("text", ['{"label": [0, 1], "score": [0.5]}', '[{"label": 0}, 1]', "{}"])
def test_json_that_is_no_table_is_refused(text):
    with pytest.raises(InputError, match="not a table"):
        open_table(save(text, "t.json"))


def test_json_keeps_gaps_places_and_single_rows(monkeypatch):
    found = read(save('{"label": {"5": 1, "7": 0}, "score": {"7": 0.1}}', "t.json"))
    assert lists(found) == {"label": ["1", "0"], "score": [None, 0.1]} and found["score"].place(1) == "row 2 of t.json"
    assert lists(read(save('{"label": 1, "score": 0.5, "tags": [1, 2]}\n'))) == {"label": ["1"], "score": [0.5]}
    monkeypatch.setattr(json_document, "LARGEST_JSON", 10)
    with pytest.raises(InputError, match="Save it as JSON Lines"):
        open_table("t.json")


def test_a_zip_archive_must_hold_one_table():
    with zipfile.ZipFile("t.zip", "w") as archive:
        archive.writestr("out/", "")
        archive.writestr("out/a.csv", "label,score\n1,0.5\n")
        archive.writestr("__MACOSX/out/._a.csv", "\0")
    assert open_table("t.zip").description == "t.zip (CSV in zip)"
    with zipfile.ZipFile("t.zip", "a") as archive:
        archive.writestr("b.csv", "label,score\n0,0.5\n")
    with pytest.raises(InputError, match=r"'out/a\.csv' and 'b\.csv'\. Unpack"):
        open_table("t.zip")
    FRAME.to_csv("t.tar.gz")
    with pytest.raises(InputError, match="tar archive"):
        open_table("t.tar.gz")


@pytest.mark.parametrize("writer", ["write_dta", "write_sav"])
def test_value_labels_name_classes_and_groups_but_not_scores(writer):
    frame = pd.DataFrame({"sick": [0, 1, 1, 0], "said": [0, 1, 0, 0], "grade": [1, 3, 2, 2], "site": [1, 1, 2, 3]})
    labels = {"sick": {0: "well", 1: "ill"}, "grade": {1: "low", 3: "high"}, "site": {1: "Zürich", 2: "Bern"}}
    getattr(readstat(), writer)(frame, "t", variable_value_labels=labels)
    groups = cutline.evaluate_groups("sick", "grade", "site", pos_label="ill", data="t")
    assert (set(groups.labels), groups.pooled.auc) == ({"Zürich", "Bern", "3"}, 0.875)
    assert cutline.confusion("sick", "said", data="t").accuracy == 0.75  # by their codes, since one has no labels


def test_a_float_of_stata_meets_its_threshold():
    readstat()
    pd.DataFrame({"label": [0, 1], "score": np.float32([0.1, 0.35])}).to_stata("t.dta")
    assert cutline.evaluate("label", "score", data="t.dta").at(0.35).tp == 1


def test_what_spss_declares_missing_is_missing():
    frame = pd.DataFrame({"label": [0, 1, 9], "score": [0.25, -99, 0.5]})
    readstat().write_sav(frame, "t.sav", missing_ranges={"label": [9], "score": [-99]})
    assert lists(read("t.sav")) == {"label": ["0", "1", None], "score": [0.25, None, 0.5]}


def test_the_extra_for_stata_is_named(monkeypatch):
    FRAME.to_stata("t.dta")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"cutline\[stata-spss\]"):
        open_table("t.dta")


def folder(files):
    for name, text in files.items():
        Path("out", name).parent.mkdir(parents=True, exist_ok=True)
        Path("out", name).write_text(text)
    return "out"


def test_a_folder_of_parts_has_the_columns_of_its_partitions():
    parts = {"_SUCCESS": "", "label=0/site=a%2Fb/.part-0.csv.crc": "?", "label=0/site=a%2Fb/part-0.csv": ""}
    parts |= {"label=0/site=a%2Fb/part-1.csv": "id,score\n", "label=0/site=a%2Fb/part-2.csv": "id,score\n7,0.1\n"}
    parts |= {"label=1/site=__HIVE_DEFAULT_PARTITION__/part-0.csv": "id,score\n8,0.9\n"}
    assert lists(read(folder(parts), ROLES)) == {"label": ["0", "1"], "score": [0.1, 0.9], "site": ["a/b", None]}
    assert lists(read("out", {"label": "label"})) == {"label": ["0", "1"]}
    assert open_table("out").sample == [["7", "0.1", "0", "a/b"]]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["model1.csv", "model2.csv"], r"not the parts of one table.*'out.\*\.csv'"),
        (["a/part-0.csv", "b/part-0.csv"], "not the parts"),
        (["site=a/part-0.csv", "part-0.csv"], "not the parts"),
        (["part-0.csv", "_delta_log/0.json"], "Delta table"),
        (["part-0.csv", "_temporary/part-1.csv"], "still being written"),
    ],
)
def test_any_other_folder_is_not_pooled(names, message):
    with pytest.raises(InputError, match=message):
        open_table(folder(dict.fromkeys(names, "label,score\n1,0.5\n")))
