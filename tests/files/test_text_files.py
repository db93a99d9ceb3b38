import gzip
import io
import sys

import pytest
from files.saving import ROLES, lists, read, save

import cutline
from cutline.errors import ON_COMMAND_LINE, InputError
from cutline.sources.files import Form, open_table

pytestmark = pytest.mark.usefixtures("any_block_size")
CLEAN = {"label": ["no", "yes", "no"], "score": [0.25, 0.5, 0.125]}
ROWS = "no,0.25\nyes,0.5\nno,0.125\n"


@pytest.mark.parametrize(
    "text",
    [
        "label,score\n" + ROWS,
        "label,score\r" + ROWS.replace("\n", "\r"),
        "\ufeff LABEL , Score\r\nno,0.25\nyes,0.5\rno,0.125",
        "Results of the trial\n\nlabel,score\n" + ROWS,
        '"Unclosed title\nlabel,score\n' + ROWS,
        "Results,\nExported by,Kim\nRows,3\nlabel,score\n" + ROWS,
        "# label: the truth\n# score: the model's output\nlabel,score\n" + ROWS,
        '{"model": "a"}\nlabel,score\n' + ROWS,
        "Truth,\nlabel,score\n,(mg/l)\n" + ROWS,
        "sep=;\nlabel;score\nno;0,25\nyes;0,5\nno;0,125\n",
        "label,score\n\nno,0.25\n,\n  \nyes,0.5\n , \nno,0.125\n\n\x1a",
        "label,score,\nno,0.25,\nyes,0.5,\nno,0.125,\n",
        "label,score\nno,0.25,\nyes,0.5,\nno,0.125,\n",
        "label,score,\n" + ROWS,
        ",label,score\n0,no,0.25\n1,yes,0.5\n2,no,0.125\n",
        '"label" , "score"\n"no" , "0.25"\n"yes", "0.5"\n "no",0.125\n',
        'label,note,score\nno,5" nail,0.25\nyes,6" nail,0.5\nno,"a ""b"",\nc",0.125\n',
        'label\tnote\tscore\nno\t"Hi" he said\t0.25\nyes\ta, b, c\t0.5\nno\t\t0.125\n',
        '"label" "score"\n"1" "no" 0.25\n"2" "yes" 0.5\n"3" "no" 0.125\n',
        '"label"\t"score"\n"a"\t"no"\t0.25\n"b"\t"yes"\t0.5\n"c"\t"no"\t0.125\n',
        "# label score\nno 2.5e-01\nyes 5.0e-01\nno 1.25e-01\n",
        "# label score\n1 no 0.25\n2 yes 0.5\n3 no 0.125\n",
        "label   score\nno   0.25\nyes  0.5\nno   0.125\n",
        "| label | score |\n|---|---|\n| no | 25% |\n| yes | 50% |\n| no | 12.5% |\n",
        "```csv\nlabel,score\n" + ROWS + "```\n",
    ],
)
@pytest.mark.parametrize("wanted", [[], ["label", "score"], ["score"]])
def test_ordinary_forms_read_like_a_clean_file(text, wanted):
    assert lists(open_table(save(text), wanted).read(ROLES)) == CLEAN


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Study 4\nSite: Seoul\n\nsick;marker\n1;0,5\n0;0,25\n", ["sick", "marker"]),
        ("Study,\n,\nsick,marker\n1,NA\n0,2\n", ["sick", "marker"]),
        ("a,b\ntarget,other\nother,target\ntarget,target\n", ["a", "b"]),
        ("a,b\ntrue,false\nfalse,false\n", ["a", "b"]),
        ("label,0,1,2\n0,0.5,0.25,0.25\n2,0,0,1\n", ["label", "0", "1", "2"]),
        ("digit,0,1,2\n0,0.5,0.25,0.25\n2,0.1,0.1,0.8\n", ["digit", "0", "1", "2"]),
        (",0,1\n0,0.5,0.5\n1,0.1,0.9\n", ["unnamed 1", "0", "1"]),
        ("a,b\ncat,dog\nclass,cat\ndog,dog\n", ["a", "b"]),
    ],
)
def test_the_header_is_found_with_no_names_to_go_by(text, names):
    assert open_table(save(text)).columns == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "t.csv is empty"),
        ("label,score\n\n", "no rows under its header"),
        (ROWS, "no header"),
        ("0,1\n1,0\n1,1\n", "no header"),
        ("label,score,x\nno,1,a\nyes,2\nno,3,c\n", "Line 3 of t.csv has 2 fields, but the header has 3"),
        ("label,score,x\nno,1,a\nyes,0,5,b\nno,3\nno,4,d\n", "Line 3 of t.csv has 4 fields"),
        ("label,score\nno,0,25\nyes,0,5\n", "Line 2 of t.csv has 3 fields.*quotes"),
        ("label,score,x\nno,1,a\nyes,0,5,\nno,3,c\n", "Line 3 of t.csv has 4 fields"),
        ('label,score,x\nno,1,a\nyes,2,"b\nno,3,c\n', "Line 3 of t.csv opens a quote"),
        ('label,score,x\nno,1,"a\nyes,2,b\nno,3,"c\n', "Line 2 of t.csv opens a quote"),
        ("label,score,score\nno,1,2\n", r"more than one column called 'score' \(2 and 3\)"),
        ("label,scores\nno,1\n", "no column 'score'. Did you mean 'scores'"),
        ("id,label,score\na,0,1\nb,1,2\nTotal,1,3\n\n", "line 4 of t.csv.*totals"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(save(text))


@pytest.mark.parametrize("wanted", ["cat", "1"])
def test_a_class_given_as_a_column_name_does_not_move_the_header(wanted):
    assert open_table(save("y,z\ndog,0\ncat,1\ncat,1\n"), [wanted]).columns == ["y", "z"]


def test_one_column_of_decimal_commas():
    assert lists(read(save("score\n0,5\n0,25\n"), {"score": "number"})) == {"score": [0.5, 0.25]}


def test_a_repeated_header_is_not_a_class():
    with pytest.raises(InputError, match=r"header comes again at line 3 of t\.csv"):
        read(save("y,guess\na,b\ny,guess\nb,b\n"), {"y": "label", "guess": "label"})


def test_a_row_with_only_other_cells_is_missing_and_not_empty():
    table = open_table(save("id,label,score\n1,no,1\n2,,\n,,\n3, ,NA\n"))
    assert lists(table.read(ROLES)) == {"label": ["no", None, None], "score": [1, None, None]}
    assert table.description == "t.csv (CSV, 1 empty row skipped)"


def test_places_are_true_despite_titles_empty_rows_and_quoted_line_breaks():
    score = read(save('Title\n\nlabel,note,score\nno,"a\nb\nc",1\nno,x,2\n\nyes,"d\ne",3\nno,,4\n'))["score"]
    assert score.name == "column 'score'"
    assert [score.place(row) for row in range(4)] == [f"line {line} of t.csv" for line in (4, 7, 9, 11)]


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *[("utf-8", word) for word in ("−1 ℃", "Noë Fâmü-Feçtôlé", "👩‍🔬 ✅", "양성")],
        *[(encoding, "양성") for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp949")],
        *[("cp1252", word) for word in ("España", "auffällig", "négatif")],
        *[("cp1250", word) for word in ("złośliwy", "Plzeň", "Győr")],
        *[("cp1251", word) for word in ("болен", "Київ і Львів")],
        *[("cp949", word) for word in ("남", "서울")],
        ("cp932", "陽性"),
        ("gbk", "阳性"),
        ("cp950", "陽性"),
    ],
)
def test_usual_encodings_need_no_option(encoding, word):
    assert lists(read(save(f"label,score\n{word},1\nb,2\n", encoding=encoding)))["label"] == [word, "b"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_long_file_is_not_misjudged_where_its_start_ends_inside_a_character(encoding):
    assert open_table(save("진단,점수\n" + "양성양성,1\n" * 100_000, encoding=encoding)).columns == ["진단", "점수"]


@pytest.mark.parametrize("encoding", ["koi8-r", "utf-16-le"])
def test_other_encodings_are_named(encoding):
    path = save("метка,score\nда,1\n", encoding=encoding)
    assert lists(read(path, {"метка": "label"}, encoding=encoding)) == {"метка": ["да"]}
    with pytest.raises(InputError, match="encoding="):
        read(path, {"метка": "label"})


@pytest.mark.parametrize("limit", [None, "1kB"])
def test_a_guessed_encoding_is_noted_in_the_result(limit):
    path = save("label,score\n" + "болен,0.9\nздоров,0.1\n" * 20, encoding="cp1251")
    assert "Windows-1251 is a guess" in str(
        cutline.evaluate("label", "score", "болен", data=path, memory_limit=limit).notes
    )
    assert "Windows-1251 is a guess" in str(cutline.confusion("label", "label", data=path, memory_limit=limit).notes)
    named = open_table(path, form=Form(encoding="cp1251"))
    assert "guess" not in str(cutline.evaluate("label", "score", "болен", data=named, memory_limit=limit).notes)


def test_a_byte_that_is_not_in_the_encoding_is_placed():
    with pytest.raises(InputError, match=r"Line 3 of t\.csv is not valid UTF-8"):
        read(save("label,score\na,1\né,2\n", encoding="cp1252"), encoding="utf-8")


def test_the_description_says_how_it_was_read():
    table = open_table(save("Titel\n\nlabel;score\nauffällig;0,5\n", encoding="cp1252"))
    assert table.description == "t.csv (CSV, Windows-1252, semicolons, decimal commas, header on line 3)"


def test_gzip_and_standard_input(monkeypatch):
    packed = gzip.compress(f"label,score\n{ROWS}".encode())
    assert lists(read(save(packed, "t.csv.gz"))) == CLEAN
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed)))
    table = open_table("-")
    assert (lists(table.read(ROLES)), table.paths) == (CLEAN, [])
    assert table.read(ROLES)["score"].place(2) == "line 4 of standard input"
    with pytest.raises(InputError, match="unfinished gzip"):
        read(save(packed[:-12]))


def test_a_separator_can_be_named():
    assert lists(read(save("label:score\n" + ROWS.replace(",", ":")), separator=":")) == CLEAN
    assert Form(separator="tab") == Form(separator="\\t") == Form(separator="\t")


@pytest.mark.parametrize("form", [{"separator": "ab"}, {"decimal": ";"}, {"encoding": "klingon"}, {"encoding": "hex"}])
def test_an_impossible_form_is_refused(form):
    with pytest.raises(InputError, match=next(iter(form))):
        Form(**form)


def test_messages_spell_flags_on_the_command_line():
    token = ON_COMMAND_LINE.set(True)
    try:
        with pytest.raises(InputError, match="--separator"):
            read(save("label,score\nno,1\nno\nno,2\n"))
    finally:
        ON_COMMAND_LINE.reset(token)
