"""A reduced data file with its settings file. The first release wrote those in format1/."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from tsir_ref import IRM, load, load_model, save
from tsir_ref.data import read

FORMAT1 = Path(__file__).parent / "format1"
EXPECTED = json.loads((FORMAT1 / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_format_1_gives_the_answers_of_the_release_that_wrote_it(tsir, name):
    queries, expected = FORMAT1 / "queries.csv", EXPECTED[name]
    rows = tsir("classify --json", FORMAT1 / name, queries).json["queries"]
    assert [row["nearest"] for row in rows] == expected["nearest"]
    assert_allclose([row["distance"] for row in rows], expected["distance"], rtol=1e-12)
    load_model(FORMAT1 / name).save("again.tsir")
    for file in FORMAT1 / name, "again.tsir":
        assert load_model(file).predict(load(queries)[0]).tolist() == expected["label"]


@pytest.mark.parametrize("output", ["s.csv", "s.tsv", "s.ts", "s.arff", "s.npz", "s.tsir"])
def test_row_ids_are_kept_and_editing_names_its_rows(tsir, cbf, output):
    (X, y), ids = cbf[0], np.array([f"=take {i}" for i in range(30)])
    y = np.append(y[-1], y[1:])
    save("named.csv", X, y, ids=ids)
    report, reducer = tsir(f"reduce named.csv --keep 9 -o {output} --json").json, IRM(9).fit(X, y)
    kept = ids[reducer.sample_indices_].tolist()
    assert report["edited_indices"] == reducer.edited_indices_.tolist()
    assert (report["ids"], report["edited_ids"]) == (kept, ids[reducer.edited_indices_].tolist())
    rows = tsir(f"classify {output} named.csv --json").json["queries"]
    assert [row["nearest"] for row in rows if row["distance"] == 0] == kept
    assert output != "s.csv" or read(output).ids.tolist() == kept


def test_editing_says_which_series_it_removed():
    X, y = [[0], [1], [10.4], [10], [11.5], [12]], list("aaabbb")
    assert IRM().fit(X, y).edited_indices_.tolist() == [2, 3]
    assert IRM(5).fit(X, y).edited_indices_.tolist() == [2]


def test_one_series_for_each_class_with_no_settings_is_refused(tsir, cbf):
    expected = tsir("reduce train.tsv --test test.tsv --method learned --keep 1 -o s.csv --json")
    Path("s.csv.tsir.json").unlink()
    for command in "classify s.csv test.tsv", "reduce s.csv":
        run = tsir(command)
        assert run.status == 1
        assert re.search("--normalize or --no-normalize.*--window and --metric", run.err)
    error = tsir("classify s.csv test.tsv --no-normalize --json").json["error"]
    assert error == expected.json["cost"]["error_after"]


@pytest.mark.parametrize(("method", "by_hand"), [("learned", False), ("medoids", True)])
def test_appended_rows_get_advice_that_works(tsir, cbf, method, by_hand):
    """Settings are offered only for real series: beside prototypes, real ones steal queries."""
    (X, y), _ = cbf
    tsir(f"reduce train.tsv --method {method} --keep 6 --window 20% -o s.csv")
    small, labels = load("s.csv")
    save("s.csv", [*small, *(9 * X[:2] + 50)], [*labels, *y[:2]])
    error = tsir("classify s.csv test.tsv").err
    assert ("reduce that again" in error, "--window" in error) == (True, by_hand)
    if by_hand:
        save("clean.csv", [*small, *X[:2]], [*labels, *y[:2]])
        advised = tsir(f"classify s.csv test.tsv --json {error.split('pass ')[1]}").json["error"]
        assert advised == tsir("classify clean.csv test.tsv --window 20% --json").json["error"]


@pytest.mark.parametrize("old", [True, False])
@pytest.mark.parametrize("fault", [KeyboardInterrupt, OSError(28, "No space left on device")])
@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(("call", "nth"), [("write_text", 1), *(("replace", n) for n in (1, 2, 3))])
def test_a_stopped_write_leaves_the_old_pair_or_the_new(
    tsir, cbf, monkeypatch, old, fault, after, call, nth
):
    def written(keep):
        tsir(f"reduce train.tsv --keep {keep} --no-check -o s.csv")
        return {path: path.read_bytes() for path in Path().iterdir() if "tsv" not in path.name}

    new, before = written(6), written(9)
    if not old:
        before = {path.unlink(): 0 for path in before} and {}
    calls, real = iter(range(1, 99)), getattr(Path, call)

    def failing(*arguments, **keywords):
        fails = next(calls) == nth
        result = None if fails and not after else real(*arguments, **keywords)
        if fails:
            raise fault
        return result

    monkeypatch.setattr(Path, call, failing)
    assert written(6) == (new if (call, nth, after) == ("replace", 3, True) else before)
