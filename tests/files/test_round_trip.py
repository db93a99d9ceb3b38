"""A random table, saved in a random ordinary form, reads back as it was, and each row knows its place."""

import gzip
import json
import random

import pytest
from files.saving import lists, save, save_workbook

from cutline.sources.files import open_table, stored

NAMES = [("id", "label", "score", "note"), ("Patient", "Diagnose", "Ferritin (ng/l)", "Notiz")]
CLASSES = [("0", "1"), ("no", "yes"), ("NA", "None", "007", "7"), ("gesund", "auffällig")]
NOTES = ["plain", "a, b", "a; b | c", 'say "hi"', "two\nlines", "tab\there", "score", None]
TITLES = [["Results, second run"], [], ["Exported by:", "Kim"], ["Rows", "12"], ["# made on 2024-01-02"]]


def random_table(rng):
    rows = range(rng.randint(3, 25))
    classes = rng.choice(CLASSES)
    scale = rng.choice([1, 100, 1e-7])
    scores = [rng.choice([None, *[float(f"{rng.uniform(-1, 1) * scale:.12g}") for _ in range(5)]]) for _ in rows]
    ids, labels = [f"{row:03}" for row in rows], [rng.choice(classes) for _ in rows]
    if "NA" in classes:
        labels[0] = "007"  # beside nothing but numbers, NA is missing
    return dict(zip(rng.choice(NAMES), [ids, labels, scores, [rng.choice(NOTES) for _ in rows]]))


def laid_out(rng, table):
    """The rows to save, with titles and empty rows, and which of them hold the data."""
    names = rng.sample(list(table), len(table))
    rows = [*rng.sample(TITLES, rng.randint(0, 3)), [rng.choice([str, str.upper])(name) for name in names]]
    data = []
    for row in zip(*(table[name] for name in names)):
        if rng.random() < 0.1:
            rows.append(rng.choice([[], [None] * len(names)]))
        data.append(len(rows))
        rows.append(list(row))
    return rows, data


def as_delimited(rng, table):
    rows, data = laid_out(rng, table)
    separator, padding, quote_all = rng.choice(",;\t|"), rng.choice(["", "", " "]), rng.random() < 0.3
    mark, trailing = rng.choice(".,"), rng.choice(["", "", separator])

    def cell(value):
        text = repr(value).replace(".", mark) if isinstance(value, float) else value or ""
        if text in ("0", "1"):
            text += rng.choice(["", mark + "0"])
        if quote_all or any(character in text for character in f'{separator}"\n'):
            text = '"' + text.replace('"', '""') + '"'
        return padding + text

    lines = [separator.join(map(cell, row)) + trailing + "\n" for row in rows]
    text = "".join(lines).replace("\n", rng.choice(["\n", "\r\n", "\r"]))
    content = text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    starts = [1 + "".join(lines[:row]).count("\n") for row in data]
    return save(rng.choice([bytes, gzip.compress])(content)), [f"line {line} of t.csv" for line in starts]


def as_workbook(rng, table):
    rows, data = laid_out(rng, table)
    return save_workbook({"a": rows}, first_column=rng.randint(0, 3)), [f"{row + 1} of t.xlsx" for row in data]


def as_json_lines(rng, table):
    text, places = "", []
    for row in zip(*table.values()):
        text += "\n" * (rng.random() < 0.1)
        places.append(f"line {text.count(chr(10)) + 1} of t.jsonl")
        text += json.dumps(dict(rng.sample(list(zip(table, row)), len(row))), ensure_ascii=rng.random() < 0.5) + "\n"
    return save(text, "t.jsonl", rng.choice(["utf-8", "utf-8-sig", "utf-16"])), places


@pytest.mark.parametrize(("write", "seeds"), [(as_delimited, 300), (as_workbook, 40), (as_json_lines, 40)])
def test_a_table_reads_back(write, seeds, monkeypatch):
    for seed in range(seeds):
        rng = random.Random(seed)
        monkeypatch.setattr(stored, "BLOCK", rng.choice([100, 300, 2**20]))
        table = random_table(rng)
        path, places = write(rng, table)
        roles = dict(zip(table, ["text", "label", "number", "text"]))
        found = open_table(path, rng.sample(list(table), rng.randint(0, 4))).read(roles)
        assert lists(found) == table, seed
        for column in found.values():
            assert all(column.place(row).endswith(place) for row, place in enumerate(places)), seed
