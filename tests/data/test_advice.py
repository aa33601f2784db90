"""Each refusal names options, and every one of them then works, in Python and as a flag."""

import ast
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from tests.data.test_csv import NUMBERS, sheet
from tests.data.test_logs import X, columns
from tsir_ref import load


def text(spec, header=True, **more):
    return columns(spec).assign(**more).to_csv(index=False, header=header)


def swapped(text):
    lines = text.splitlines()
    lines[5:7] = lines[6], lines[5]
    return "\n".join(lines)


ROW = np.arange(96)
FILES = {
    "decimal": "a;1,234\nb;5,678\n",
    "header": "0,1,2\n1,7,4\n2,9,9\n",
    "two labels": "class,label,t1\n1,2,3.5\n1,3,4.5\n2,3,0.5\n",
    "two texts": sheet("{y},s{i},{a},{b},{c}").replace("s3", "s2"),
    "two codes": sheet("{y},{a},{b},{c},{i}", labels=NUMBERS).replace(",3\n", ",2\n"),
    "words over whole numbers": "north,south,east\n1,5,9\n2,7,8\n1,6,7\n2,9,4\n",
    "no header": text("* label", header=False),
    "no header, label first": text("code *", header=False),
    "no header, time first": text("seconds * code", header=False),
    "unknown names": text("ax:flow ay:level az:heat label"),
    "numbered names": text("ax:s1 ay:s2 az:s3 label"),
    "shuffled channels": text("* label", label=np.where(ROW % 2, "a", "b")),
    "out of order": swapped(text("t_ms * label")),
    "no time": text("t_ms * label").replace("\n40,", "\n,", 1),
    "unnamed ids": text("* label", label=np.where(ROW < 48, "a", "b"), lap=ROW // 12),
    "interleaved": text("seconds * label", side=np.where(ROW % 2, "left", "right")),
    "a code in a log": text("seconds * code:state"),
    "unnamed subjects": text("* label", label="a", operator=np.where(ROW < 48, "ann", "bo")),
    "unknown text": text("t_ms * label:what"),
    "devices": text("seconds * label", device=ROW % 2),
    "no header, tabs": text("* " * 5 + "code", header=False).replace(",", "\t"),
}
LOGS = [
    "no header",
    "no header, label first",
    "no header, time first",
    "unknown names",
    "numbered names",
    "a code in a log",
    "unknown text",
]


def advice(message):
    """Each way out, as keywords. Options with only a space between them go together."""
    option = r"\w+=(?:'[^']*'|\w+)"
    ways = re.findall(rf"{option}(?: {option})*", message.partition("pass ")[2])
    pairs = (re.findall(r"(\w+)=('[^']*'|\w+)", way) for way in ways)
    return [{name: ast.literal_eval(value) for name, value in way} for way in pairs]


def describe_data(data):
    """The start of what a refusal says that a reading gives."""
    lengths = sorted({np.shape(series)[-1] for series in data[0]})
    bounds = " to ".join(map(str, dict.fromkeys([lengths[0], lengths[-1]])))
    return f"for {len(data[0]):,} series of length {bounds}"


def as_flag(name, value):
    if isinstance(value, bool):
        return f"--{'' if value else 'no-'}{name}"
    return f"--{name} {shlex.quote(str(value))}"


@pytest.mark.parametrize("case", FILES)
def test_each_listed_reading_is_complete_and_gives_what_it_says(tsir, case):
    source = Path("set.csv")
    source.write_text(FILES[case])
    with pytest.raises(ValueError) as refusal:
        load(source)
    choices = str(refusal.value).partition("; pass ")[2].split("; or ")
    command_line_error = tsir("reduce", source).err
    assert not re.search(r"\w=", command_line_error)
    for choice in choices:
        (options,) = advice(f"pass {choice}")
        data = load(source, **options)
        assert describe_data(data) in choice
        flags = " ".join(as_flag(*option) for option in options.items())
        assert flags in command_line_error
        run = tsir(
            "reduce --no-check --no-normalize --keep 100% --json set.csv", *shlex.split(flags)
        )
        assert "has no labels" in run.err if data[1] is None else run.json["series"] == len(data[0])


@pytest.mark.parametrize("case", LOGS)
def test_the_intended_reading_of_a_log_is_listed(read_text, case):
    with pytest.raises(ValueError) as refusal:
        read_text(FILES[case])
    readings = [read_text(FILES[case], **options) for options in advice(str(refusal.value))]
    assert any(np.array_equal(data.X, X) and data.y is not None for data in readings)


def test_a_file_name_is_not_respelled_as_flags(tsir):
    Path("my window=2.csv").write_text(FILES["decimal"])
    error = tsir("reduce", "my window=2.csv").err
    assert "my window=2.csv: " in error and "--decimal ," in error


def test_advice_on_encodings_pieces_and_queries_works(tmp_path):
    file, like = tmp_path / "a.csv", load(columns("t_ms * label"))
    for content, options, way in [
        ("é,1.5\n".encode("cp1252"), {}, {"encoding": "cp1252"}),
        ("a,1.5\n".encode("utf-16"), {}, {"encoding": "utf-16"}),
        (text("t_ms * label").encode(), {"cut": 50}, {"cut": 12}),
        (text("ax:x ay:y az:z").encode(), {"like": like}, {"channels": "x,y,z"}),
        (b"0.5,1,2.5,3\n", {"like": (np.zeros((2, 3)), [1, 2])}, {"query_label": "none"}),
    ]:
        file.write_bytes(content)
        with pytest.raises(ValueError) as refusal:
            load(file, **options)
        assert way in advice(str(refusal.value))
        assert len(load(file, **options | way)[0])


def test_an_array_file_with_time_first_asks_for_its_layout(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.zeros((4, 100, 6)))
    with pytest.raises(ValueError) as refusal:
        load(tmp_path / "a.npz")
    readings = advice(str(refusal.value))
    shapes = {
        options["layout"]: load(tmp_path / "a.npz", **options)[0].shape for options in readings
    }
    assert shapes == {"long": (4, 6, 100), "wide": (4, 100, 6)}
