"""``tsir train``, what ``classify`` adds for its models, and their pictures."""

import csv
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import samples
from tsir_ref import PrototypeClassifier, load_model, save
from tsir_ref.data import Dataset
from tsir_ref.plots.prototypes import plot_doubts, plot_prototypes

pytestmark = samples.needs_c


def test_the_command_fits_the_estimators_model_and_reports_on_it(tsir, cbf):
    command = "train train.tsv --test test.tsv --keep 4 --seed 3 -o m.tsir"
    report, text = tsir(command, "--json").json, tsir(command).out
    classifier, (X, y) = PrototypeClassifier(4, random_state=3).fit(*cbf[0]), cbf[1]
    assert_array_equal(load_model("m.tsir").predict_proba(X), classifier.predict_proba(X))
    held = classifier.held_out_
    assert report["held_out"]["interval"] == list(held.interval)
    assert report["test_error"] == pytest.approx(1 - classifier.score(X, y))
    assert [row["series"] for row in report["likely_mislabelled"]] == held.rows[
        held.likely_mislabelled[:5]
    ].tolist()
    assert np.mean([row["recall"] for row in report["classes"]]) == pytest.approx(1 - held.error)
    assert "{:.3f} (95%: {:.3f} to {:.3f})".format(held.error, *held.interval) in text


def test_rejected_queries_get_no_label_and_are_not_errors(tsir, cbf):
    X, y = cbf[1]
    save("odd.tsv", np.vstack([X, np.sin(2 * np.arange(32))]), [*y, "bell"])
    tsir("train train.tsv -o m.tsir")
    rows = list(csv.DictReader(tsir("classify m.tsir odd.tsv --reject 5%").out.splitlines()))
    assert list(rows[0]) == ["query", "label", "confidence", "runner_up", "novelty", "actual"]
    assert list(rows[-1].values())[1:] == ["", "", "", "1.0", "bell"]
    assert all((row["label"] == "") == (float(row["novelty"]) > 0.95) for row in rows)

    kept = [row for row in rows if row["label"]]
    report = tsir("classify m.tsir odd.tsv --reject 5% --json").json
    assert report["error"] == np.mean([row["label"] != row["actual"] for row in kept])
    bells = [row["label"] == "bell" for row in kept if row["actual"] == "bell"]
    expected = {"label": "bell", "queries": 9, "rejected": 9 - len(bells), "recall": np.mean(bells)}
    assert report["classes"][0] == expected
    assert all(row["label"] != row["runner_up"] for row in kept)
    assert tsir("classify m.tsir odd.tsv --reject 0% --json").json["rejected"] == 0


@pytest.mark.parametrize("option", ["--reject 5%", "--plot why.png"])
def test_other_models_say_what_those_options_need(option, tsir, cbf):
    tsir("forest train.tsv --trees 2 -o m.tsir")
    for model in "m.tsir", "train.tsv":
        assert "tsir train" in tsir(f"classify {model} test.tsv {option}").err


def test_too_few_series_to_hold_out(tsir, cbf):
    save("few.tsv", cbf[0][0][:3], cbf[0][1][:3])
    assert "not calibrated" in tsir("train few.tsv -o m.tsir --plot learned.png").out
    assert "at least two" in tsir("classify m.tsir test.tsv --reject 5%").err
    assert tsir("classify m.tsir test.tsv --plot why.svg").status == 0
    assert Path("learned.png").stat().st_size and Path("why.svg").stat().st_size


def test_the_pictures_show_the_prototypes_and_the_least_certain_queries(brief_learning):
    rng = np.random.default_rng(0)
    labels = np.array(["_$x^$", "b"])[np.arange(12) % 2]
    data = Dataset(samples.unequal_multivariate(rng, 12, 20), labels, channel_names=("a", "b", "$"))
    model = PrototypeClassifier(1).fit(data).model_
    figure = plot_prototypes(model, data)
    drawn = [ax.lines[0].get_ydata() for ax in figure.axes]
    assert_array_equal(drawn, model.averages.swapaxes(0, 1).reshape(6, -1))
    figure.draw_without_rendering()

    figure = plot_doubts(model, data)
    least = model.predict_proba(data).max(axis=1).argsort()[:4]
    assert [ax.get_title().split(",")[0] for ax in figure.axes[:4]] == [f"query {i}" for i in least]
    assert len(figure.axes[0].get_legend().get_texts()) == 2
    figure.draw_without_rendering()
