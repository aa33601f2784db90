"""Fixtures that several folders of tests share."""

import json
from typing import NamedTuple

import pytest

from tsir_ref import make_cbf, save
from tsir_ref.cli import main
from tsir_ref.prototypes import descent, learned, weighted


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def tsir(tmp_path, monkeypatch, capsys):
    """Run the command in this process, in a folder of its own."""
    monkeypatch.chdir(tmp_path)

    def run(command, *more):
        try:
            status = main([*command.split(), *map(str, more)])
        except SystemExit as exit:
            status = exit.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def cbf(tmp_path):
    """Writes train.tsv and test.tsv, and gives their (X, y)."""
    sets = make_cbf(10, 32, random_state=1), make_cbf(8, 32, random_state=2)
    for name, (X, y) in zip(["train.tsv", "test.tsv"], sets, strict=True):
        save(tmp_path / name, X, y)
    return sets


@pytest.fixture
def brief_learning(monkeypatch):
    """Few steps, but a refresh among them, for tests that fit many times or in Python."""
    monkeypatch.setattr(learned, "STEPS", 3)
    monkeypatch.setattr(weighted, "STEPS", 3)
    monkeypatch.setattr(descent, "REFRESHES", 2)
