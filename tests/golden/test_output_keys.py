"""Each command's JSON keys, CSV headers and stored keys equal those in output_keys.toml."""

import tomllib
from pathlib import Path

import pytest

from tests.golden.outputs import COMMANDS, collect_keys, run_command, write_inputs

EXPECTED = tomllib.loads(Path(__file__).with_name("output_keys.toml").read_text("utf-8"))


@pytest.fixture(autouse=True)
def _change_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("brief_learning")
@pytest.mark.parametrize("name", EXPECTED)
def test_output_keys_match_snapshot(name):
    if name == "reproduce":
        pytest.importorskip("matplotlib")
    assert collect_keys(name) == EXPECTED[name]


def test_result_cache_reads_the_keys_that_it_writes():
    write_inputs()
    first_report = run_command(COMMANDS["compare"])
    second_report = run_command(COMMANDS["compare"])
    assert second_report["reused"] > first_report["reused"]
    assert second_report["rows"] == first_report["rows"]
