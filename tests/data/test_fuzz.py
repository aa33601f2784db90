"""A damaged file loads or gives a clear error, and a bad value never passes."""

import random
import re

import numpy as np
import pytest

from tsir_ref.data import load, read, save

FILES = [("a.tsv", 1), ("a.csv", 1), ("a.ts", 2), ("a.arff", 1), ("a.arff", 2), ("a.npz", 2)]
SCRAPS = [*(bytes([byte]) for byte in b"\0\t\n\r \"#$%'(),-.0:;?@\\ex{|}\xff"), b"", b"inf", b"NaN"]
WHOLE_FILE = "no series found|expected numeric attributes|regression|npz"


def saved(file, channels):
    X = np.random.default_rng(0).normal(size=(6, channels, 4)).round(3)
    save(file, X, ["up", "down"] * 3)
    return file.read_bytes()


@pytest.mark.parametrize("as_query", [False, True])
@pytest.mark.parametrize(("name", "channels"), FILES)
def test_damage_gives_only_errors_that_name_the_file_and_line(tmp_path, name, channels, as_query):
    file, rng = tmp_path / name, random.Random(0)
    original = saved(file, channels)
    like = read(file) if as_query else None
    for _ in range(150):
        damaged = bytearray(original)
        for _ in range(rng.randint(1, 4)):
            start = rng.randrange(len(damaged) + 1)
            length = rng.choice([1] if name == "a.npz" else [0, 1, 1, 5, 200])
            damaged[start : start + length] = rng.choice(SCRAPS)
        file.write_bytes(damaged)
        try:
            data = read(file, like=like)
        except ValueError as error:
            assert str(error).startswith(f"{file}: "), damaged
            assert re.search(rf"line \d+|(label|layout|channels)=|{WHOLE_FILE}", str(error)), (
                damaged
            )
        else:
            assert data.y is None or len(data.y) == len(data.X), damaged


@pytest.mark.parametrize(("name", "channels"), FILES[:-1])
@pytest.mark.parametrize("bad", ["oops", "1.2.3", "1_0x", "5kg"])
def test_a_bad_value_anywhere_is_named_with_its_line(tmp_path, name, channels, bad):
    file = tmp_path / name
    text = saved(file, channels).decode()
    for value in re.finditer(r"-?\d\.\d+", text):
        file.write_text(text[: value.start()] + bad + text[value.end() :])
        line = text.count("\n", 0, value.start()) + 1
        with pytest.raises(ValueError, match=rf"{name}: line {line}\b.*{bad}"):
            load(file)
