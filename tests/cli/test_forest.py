"""``tsir forest``, and the figure that it draws."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests import samples
from tsir_ref import ShapeletForest, save
from tsir_ref.plots.forest import plot_forest


def test_json_reports_the_forest_that_the_options_describe(tsir, cbf):
    options = "--trees 9 --shapelets 4 --min-length 10% --max-length 50% --seed 3"
    more = "--scale-windows raw --length-distribution uniform --json"
    report = tsir(f"forest train.tsv --test test.tsv {options} {more}").json
    model = ShapeletForest(9, 4, 0.1, 0.5, False, True, length_distribution="uniform")
    model.set_params(random_state=3).fit(*cbf[0])
    assert report["oob_error"] == 1 - model.oob_score_
    assert report["test_error"] == pytest.approx(1 - model.score(*cbf[1]))
    diagnostics = model.oob_decomposition_._asdict() | model.oob_strength_._asdict()
    assert report["diagnostics"] == diagnostics
    assert report["top_shapelets"][0]["values"] == model.top_shapelets()[0].values.tolist()


def test_the_text_gives_both_errors_and_the_diagnostics(tsir, cbf):
    command = "forest train.tsv --test test.tsv --trees 9"
    report, text = tsir(command, "--json").json, tsir(command).out
    assert f"{report['oob_error']:.5f} out of bag, {report['test_error']:.5f} on the test" in text
    for name, value in report["diagnostics"].items():
        assert any(name in line and f"{value:.4f}" in line for line in text.splitlines())


def test_a_set_with_no_split_has_no_bound_and_still_plots(tsir):
    save("same.tsv", np.ones((6, 8)) * np.arange(6)[:, None], [0, 1] * 3)
    report = tsir("forest same.tsv --trees 20 --scale-windows scaled --json --plot why.png").json
    assert (report["top_shapelets"], report["diagnostics"]["bound"]) == ([], None)
    assert Path("why.png").read_bytes().startswith(b"\x89PNG")
    X, y = np.ones((4, 2, 8)), [0, 1] * 2
    assert "no shapelet" in plot_forest(ShapeletForest(3).fit(X, y), X, y).texts[0].get_text()


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ("--trees 0", "trees"),
        ("--min-length 90% --max-length 10%", "length"),
        ("--test wide.npz", "channel"),
        ("--plot a.xyz", "xyz"),
    ],
)
def test_a_mistake_gets_a_message_and_no_report(options, word, tsir, cbf):
    save("wide.npz", np.ones((2, 3, 32)), cbf[0][1][:2])
    run = tsir(f"forest train.tsv --trees 3 {options}")
    assert run.status != 0
    assert run.out == ""
    assert word in run.err


def test_the_figure_draws_each_shapelet_on_its_channel():
    rng = np.random.default_rng(0)
    X, y = samples.unequal_multivariate(rng, 12, 20), samples.labels(rng, 12)
    model = ShapeletForest(5, scale_windows=False).fit(X, y)
    best, worst, importance, _ = plot_forest(model, X, y, count=1).axes
    (shapelet,) = model.top_shapelets(1)
    for ax in best, worst:
        i = int(ax.get_title().split("series ")[1].split(",")[0])
        assert_array_equal(ax.lines[0].get_ydata(), X[i][shapelet.channel])
        assert_array_equal(ax.lines[1].get_ydata(), shapelet.values)
    assert_array_equal(importance.images[0].get_array(), model.importances_)

    for other in (X[1:], y[1:]), (X, y[1:]), ([x[0] for x in X], y), ([x[:, :2] for x in X], y):
        with pytest.raises(ValueError, match="the forest was fitted to"):
            plot_forest(model, *other)
