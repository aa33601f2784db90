"""The commands that a new user would paste, run in order in an empty folder."""

import re
import shlex
import shutil
import subprocess
import sys
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROGRAMS = {"tsir": [sys.executable, "-m", "tsir_ref"], "python": [sys.executable]}


def commands(page):
    """Those that use the package, and not those that install or test it."""
    lines = [shlex.split(line, comments=True) for line in blocks(page, "sh").splitlines()]
    return [PROGRAMS[line[0]] + line[1:] for line in lines if line and line[0] in PROGRAMS]


PAGES = filter(commands, [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))])

DEVICE_MAIN = """
#include <stdio.h>
int main(void)
{
    float x[3];
    for (const char *event; scanf("%f %f %f", x, x + 1, x + 2) == 3;)
        if ((event = on_sample(x)))
            puts(event);
}
"""


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


@pytest.mark.parametrize("page", list(PAGES), ids=lambda page: page.stem)
def test_every_command_succeeds_and_prints_what_the_page_shows(page, tmp_path):
    real = ""
    for command in commands(page):
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, (command, result.stderr)
        real += result.stdout
    real += "".join(log.read_text() for log in tmp_path.glob("log.csv"))
    for line in blocks(page, "text").splitlines():
        assert all(part in real for part in line.split("…")), line
    if page.stem == "device" and shutil.which("cc"):
        check_the_loop_on_a_device(blocks(page, "c"), tmp_path)


def check_the_loop_on_a_device(loop, folder):
    (folder / "main.c").write_text(loop + DEVICE_MAIN)
    subprocess.run(["cc", "-O1", "-Wall", "-Werror", "main.c", "-lm"], cwd=folder, check=True)
    rows = [line.split(",") for line in (folder / "new.csv").read_text().splitlines()[1:]]
    samples = "\n".join(" ".join(row[1:4]) for row in rows)
    found = subprocess.check_output(folder / "a.out", input=samples, text=True).split()
    actual = [label for label, _ in groupby(row[4] for row in rows) if label != "idle"]
    assert SequenceMatcher(None, found, actual, autojunk=False).ratio() > 0.95
