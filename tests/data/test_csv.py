"""CSV as people save it gives the clean file's result, or a message with the option to pass."""

import re

import numpy as np
import pandas as pd
import pytest

from tsir_ref.data import ReadOptions, load, read

X = [[0.5, -1.25, 3.5], [2.75, 0.125, -4.5], [1.5, 1234.5, 0.25], [-0.75, 6.5, 2.25]]
WORDS, NUMBERS = ["walk", "sit down", "walk", "sit down"], [1, 2, 1, 2]


def sheet(row="{y},{a},{b},{c}", above="", below="", labels=WORDS):
    cases = enumerate(zip(labels, X, strict=True))
    lines = (row.format(i=i, y=y, a=a, b=b, c=c) + "\n" for i, (y, (a, b, c)) in cases)
    return above + "".join(lines) + below


HEADER = "label,t1,t2,t3\n"
LAYOUTS = {
    "bare": {},
    "header": {"above": HEADER},
    "other name": {"above": "activity,Mon,Tue,Wed\n"},
    "label in the middle": {"above": "t1, CLASS ,t2,t3\n", "row": "{a},{y},{b},{c}"},
    "label last": {"row": "{a},{b},{c},{y}"},
    "other name last": {"above": "v1,v2,v3,kind\n", "row": "{a},{b},{c},{y}"},
    "out of order": {"above": "label,t1,t10,t2\n", "row": "{y},{a},{c},{b}"},
    "times as names": {"above": "Target,0.0,0.1,0.2\n"},
    "times under another name": {"above": "activity,10,20,30\n"},
    "pandas names": {"above": "0,1,2,3\n"},
    "pandas index": {"above": ",label,0,1,2\n", "row": "{i},{y},{a},{b},{c}"},
    "pandas index and names": {"above": ",0,1,2,3\n", "row": "{i},{y},{a},{b},{c}"},
    "index after a concat": {"above": ",label,0,1,2\n", "row": "0,{y},{a},{b},{c}"},
    "reset twice": {"above": "level_0,index," + HEADER, "row": "{i},{i},{y},{a},{b},{c}"},
    "joined id": {"above": "SampleID,label,Mon,Tue,Wed\n", "row": "{i},{y},{a},{b},{c}"},
    "R": {"above": '"V1" "V2" "V3" "V4"\n', "row": '"{i}" "{y}" {a} {b} {c}'},
    "savetxt": {"above": "# " + HEADER},
    "ids": {"above": "Record ID,date,t1,t2,t3,class\n", "row": "7{i},4530{i},{a},{b},{c},{y}"},
    "dates": {"row": "{y},2024-01-1{i},{a},{b},{c}"},
    "remarks": {"above": "label,t1,t2,t3,age,note\n", "row": "{y},{a},{b},{c},4{i},fine"},
    "title": {"above": "Trial 7, March,,\n,,,\n" + HEADER},
    "details": {"above": "Exported,2024-01-31\nRate,250\n\n"},
    "two headers and units": {"above": "Who,What,,\n" + HEADER + ",mV,mV,mV\n"},
    "totals": {"above": HEADER, "below": "Total,4,1239.9,1.5\nMean,1,310,0.4\n"},
    "footer": {"below": "\nSource: the lab\n"},
    "margin": {"above": "," + HEADER, "row": ",{y},{a},{b},{c}"},
    "trailing separators": {"row": "{y},{a},{b},{c},,", "below": ",,,,,\n  \n"},
    "quotes": {"row": '"{y}","{a}","{b}","{c}"'},
    "spaces": {"row": ' {y} , {a}, "{b}", {c} '},
    "sep line": {"above": "sep=;\n", "row": "{y};{a};{b};{c}"},
    "Windows": {"above": "\ufeff" + HEADER, "row": "{y},{a},{b},{c}\r"},
}


@pytest.mark.parametrize("labels", [WORDS, NUMBERS])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_clean_result(read_text, layout, labels):
    data = read_text(sheet(labels=labels, **LAYOUTS[layout]))
    assert (data.X.tolist(), data.y.tolist()) == (X, labels)


@pytest.mark.parametrize(
    "text",
    [
        sheet("{y};{a};{b};{c}").replace(".", ","),
        sheet("{y}\t{a}\t{b}\t{c}").replace(".", ",").replace("1234", "1.234"),
        sheet('{y}|"{a}"|"{b}"|"{c}"').replace(".", ",").replace("|", ","),
        sheet().replace("1234.5", '"1,234.5"'),
        sheet().replace("-", "\N{MINUS SIGN}"),
    ],
)
def test_numbers_in_other_spellings(read_text, text):
    assert read_text(text).X.tolist() == X


@pytest.mark.parametrize("missing", ["", "NA", "n/a", "#N/A", "?", "null", "NaN"])
def test_a_missing_value_is_a_gap_or_padding(read_text, missing):
    data = read_text(f"a,1,2,{missing}\nb,1,{missing},3\nc,{missing},2,3\n")
    np.testing.assert_equal([x.tolist() for x in data.X], [[1, 2], [1, np.nan, 3], [np.nan, 2, 3]])


@pytest.mark.parametrize(
    "labels",
    [
        ["007", "7"],
        ["NA", "EU"],
        ["True", "False"],
        ["target", "Total"],
        ['5" é, "x"', "a;b\nc"],
    ],
)
@pytest.mark.parametrize("header", [True, False])
def test_labels_stay_as_pandas_wrote_them(tmp_path, labels, header):
    frame = pd.DataFrame(X).assign(label=labels * 2)[["label", 0, 1, 2]]
    frame.to_csv(tmp_path / "set.csv", header=header, index=header)
    values, y = load(tmp_path / "set.csv")
    assert (values.tolist(), y.tolist()) == (X, labels * 2)


def test_an_accent_is_one_class_however_it_is_encoded(read_text):
    assert read_text("\u00e9,1\ne\u0301,2\n").y.tolist() == ["\u00e9"] * 2


def test_options_name_columns_and_notes_tell_the_rest(read_text):
    text = sheet("r{i},{y},5{i},9,{a},{b},{c}", above="Study\nid,kind,who,gain,t1,t2,t3\n")
    data = read_text(text, label="Kind", group=3, ignore=["gain"])
    assert (data.X.tolist(), data.y.tolist()) == (X, WORDS)
    assert (data.groups.tolist(), data.ids.tolist()) == ([50, 51, 52, 53], ["r0", "r1", "r2", "r3"])
    assert data.notes == ("Skipped line 1: 'Study'.", "Read column 1 ('id') as row names.")
    assert data.path.name == "set.csv"


@pytest.mark.parametrize("text", ["t1,t2\n1,5\n1,7\n", "id,v1,v2\na,1,5\nb,1,7\n"])
def test_a_header_that_names_no_label_means_none(read_text, text):
    data = read_text(text)
    assert (data.X.tolist(), data.y) == ([[1, 5], [1, 7]], None)


def test_a_column_of_codes_is_not_measured_in_silence(read_text):
    assert "ignore=5" in read_text(sheet("{y},{a},{b},{c},{i}")).notes[0]


def test_ids_among_whole_readings_are_not_measured_in_silence(read_text):
    rows = "".join(f"{100 + i},{WORDS[i % 2]},{i * 7 % 5},{i * 5 % 3}\n" for i in range(9))
    assert "Left out column 1" in read_text("store,label,Jan,Feb\n" + rows).notes[0]


def test_an_index_that_repeats_is_left_out_beside_a_guessed_label(read_text):
    data = read_text(sheet("0,{y},{a},{b},{c}", above=",kind,t1,t2,t3\n"))
    assert (data.X.tolist(), data.y.tolist()) == (X, WORDS)


def test_wavelengths_are_a_header_where_types_or_names_show_it(read_text):
    row = "{y},{a},{b},{c},{b},{a}"
    numbers = "400,410,450,470,520\n"
    assert read_text(sheet(row, "variety," + numbers, labels=NUMBERS)).y.tolist() == NUMBERS
    assert read_text(sheet(row, "class," + numbers)).y.tolist() == WORDS
    with pytest.raises(ValueError, match=r"header=True.*header=False"):
        read_text(sheet(row, "variety," + numbers))


def test_an_unnamed_index_precedes_a_text_label_only(read_text):
    data = read_text(sheet("{i},{y},{a},{b},{c}"))
    assert (data.X.tolist(), data.y.tolist()) == (X, WORDS)
    with pytest.raises(ValueError, match="label=2 ignore=1"):
        read_text(sheet("{i},{y},{a},{b},{c}", labels=NUMBERS))


@pytest.mark.parametrize("header", [HEADER, "label,0,1,2\n", "0,1,2,3\n", "kind,t1,t2,t3\n"])
def test_joined_files_lose_their_second_header(read_text, header):
    data = read_text(sheet(above=header, labels=NUMBERS) * 2)
    assert (data.X.tolist(), data.y.tolist()) == (X * 2, NUMBERS * 2)
    assert "repeat the header" in data.notes[-1]


def test_a_commented_row_of_numbers_is_not_dropped_in_silence(read_text):
    assert "header=False" in read_text(sheet(labels=["# 1", "a", "b", "a"])).notes[0]


def test_channels_side_by_side_are_channels(read_text):
    data = read_text(sheet("{y},{a},1,{b},2,{c},3", above="label,x1,y1,x2,y2,x3,y3\n"))
    assert (data.X.tolist(), data.channel_names) == ([[x, [1, 2, 3]] for x in X], ("x", "y"))


def test_labels_that_look_alike_are_pointed_out(read_text):
    assert "'Walk' and 'walk'" in read_text("walk,1\nWalk,2\nwalk,3\n").notes[0]


@pytest.mark.parametrize(
    ("text", "message", "options", "first"),
    [
        (sheet("{a},{b},{c}"), "label='none'", {"label": "none"}, X[0]),
        (
            "573,375,301\n394,264,140\n603,348,176\n",
            "label='none'",
            {"label": "none"},
            [573, 375, 301],
        ),
        ("a;1,234\nb;5,678\n", "line 1: .*'1,234'.*decimal=','", {"decimal": ","}, [1.234]),
        ("a;1.234;999\nb;5.678;7\n", "decimal=','", {"decimal": ","}, [1234, 999]),
        ("0,1,2\n1,7,4\n2,9,9\n", "header=True.*header=False", {"header": False}, [1, 2]),
        (
            "0,1,2\n1,7,4\n2,9,9\n",
            "header=True.*header=False",
            {"header": True, "label": 0},
            [7, 4],
        ),
        ("class,label,t1\n1,2,3\n", "label='class' ignore='label'", {"label": "class"}, [3]),
        (sheet("{y},s{i},{a},{b},{c}").replace("s3", "s2"), "label=1 ignore=2", {"label": 1}, X[0]),
        (
            "é,1\n".encode("cp1252"),
            "line 1: byte 0xe9.*encoding='cp1252'",
            {"encoding": "cp1252"},
            [1],
        ),
        ("a,1\n".encode("utf-16"), "encoding='utf-16'", {"encoding": "utf-16"}, [1]),
    ],
)
def test_a_doubt_is_refused_until_the_option_settles_it(read_text, text, message, options, first):
    with pytest.raises(ValueError, match=message):
        read_text(text)
    assert read_text(text, **options).X[0].tolist() == first


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (HEADER, {}, "no series found"),
        (sheet(above="walk,x,y,z\n"), {}, "line 1, column 2: 'x' is not a number"),
        (sheet(above=HEADER), {"label": "kind"}, "label='kind': no such column among 4, named"),
        (sheet(), {"group": 9}, "group=9: no such column"),
        (sheet(), {"label": 1, "ignore": 1}, "column 1 is given to label= and to another option"),
        (sheet(above=HEADER, below="a,1,2,3,4"), {}, "line 6: '4' lies beyond the 4 columns"),
        (sheet("{a},{b},{c},{y}", below="1,2"), {}, "line 5: the label is missing"),
        (sheet(labels=[1, 2, "NA", 1]), {}, "line 3: the label 'NA' marks a missing value"),
        (sheet().replace("3.5", "#DIV/0!"), {}, "line 1, column 4: '#DIV/0!' is not a number"),
        (sheet(below='"a,1,2,3\n'), {}, "line 5: bad quotes"),
        ("target,t1\n" + "".join(f"{i}.5,1\n" for i in range(20)), {}, "a regression file"),
    ],
)
def test_faults_are_named(read_text, text, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read_text(text, **options)


@pytest.mark.parametrize("options", [{"decimal": ";"}, {"encoding": "klingon"}])
def test_bad_options_are_refused(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))}"):
        read("demo-cbf", options=ReadOptions(**options))
