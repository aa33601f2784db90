"""Write files into directories, and follow the advice of a refusal."""

import ast
import re

import pytest

from tsir_ref import load


def write_file(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def format_rows(header, *columns):
    return header + "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


def load_advised_readings(directory, **options):
    """Return what each set of options in the refusal loads."""
    with pytest.raises(ValueError, match="; pass ") as error:
        load(directory, **options)
    readings = []
    for text, count in re.findall(r"((?:\w+='[^']*' )+)for (\d+) series", str(error.value)):
        pairs = re.findall(r"(\w+)=('[^']*')", text)
        readings.append(load(directory, **options | {k: ast.literal_eval(v) for k, v in pairs}))
        assert len(readings[-1][0]) == int(count)
    return readings
