"""A stored cell is served only when nothing that it depends on has changed."""

import shutil
from operator import itemgetter
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.experiments import examples as helper
from tests.experiments.examples import small_set, untimed
from tsir_ref import IRM, compare
from tsir_ref.experiments.store import package_digest

X, y, X_test, y_test = SET = small_set()
CALL = {"data": {"a": SET}, "methods": {"m": "irm"}, "budgets": [1]}


def test_the_same_call_is_served_timings_and_all(tmp_path):
    methods = ["irm", IRM(edit=False)]
    first, second = (compare({"a": SET}, methods, store=tmp_path) for _ in range(2))
    assert first.rows and first == second


@pytest.mark.parametrize(
    "change",
    [
        {"data": {"a": (X + 1e-9, y, X_test, y_test)}},
        {"data": {"a": (X, y, X_test, y_test[::-1])}},
        {"window": 0.2}, {"metric": "cid"}, {"normalize": True}, {"random_state": 1},
        {"budgets": [1.0]}, {"methods": {"m": IRM(bits=4)}},
    ],
)  # fmt: skip
def test_a_change_is_never_served(change, tmp_path):
    before = compare(**CALL, store=tmp_path).rows[1]
    assert compare(**CALL | change, store=tmp_path).rows[1].fit_seconds != before.fit_seconds


def test_another_release_is_never_served(tmp_path, monkeypatch):
    before = compare(**CALL, store=tmp_path)
    monkeypatch.setattr("tsir_ref.experiments.store.package_digest", lambda *_: "other")
    assert compare(**CALL, store=tmp_path) != before


class Thinned(IRM):
    def fit_resample(self, X, y):
        return helper.thin(X), helper.thin(y)


@pytest.mark.parametrize(
    "method", [Thinned(), SimpleNamespace(fit_resample=Thinned().fit_resample)]
)
def test_a_users_method_is_never_served(method, tmp_path, monkeypatch):
    for step in 2, 3:
        monkeypatch.setattr(helper, "thin", itemgetter(slice(None, None, step)), raising=False)
        result = compare({"a": SET}, [method], [6], store=tmp_path)
        assert result.rows[1].kept == 24 // step
    assert result.reused == len(list(tmp_path.iterdir())) == 1


def test_nothing_under_a_users_dtw_is_stored(tmp_path):
    assert (
        len(compare(**CALL, backend=lambda q, c, radius: abs(q[0] - c[0]), store=tmp_path).rows)
        == 2
    )
    assert not list(tmp_path.iterdir())


def test_the_first_releases_cells_break_no_run(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "models/format1/cells", tmp_path / "cells")
    assert untimed(compare(**CALL, store=tmp_path / "cells")) == untimed(compare(**CALL))


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:40],
        lambda text: "[]",
        lambda text: text.replace('"format": 1', '"format": 2'),
        lambda text: text.replace('"series": 24', '"series": 25'),
    ],
)
def test_a_damaged_file_is_recomputed(damage, tmp_path):
    before = compare(**CALL, store=tmp_path)
    for file in tmp_path.iterdir():
        file.write_text(damage(file.read_text()))
    after = compare(**CALL, store=tmp_path)
    assert after != before and untimed(after) == untimed(before)


def test_a_checkout_with_windows_line_ends_is_the_same_version(tmp_path, monkeypatch):
    monkeypatch.setattr("tsir_ref.experiments.store.PACKAGE", tmp_path)
    digests = []
    for text in b"a = 1\n", b"a = 1\r\n", b"a = 2\n":
        (tmp_path / "module.py").write_bytes(text)
        digests.append(package_digest.__wrapped__())
    assert digests[0] == digests[1] != digests[2]
