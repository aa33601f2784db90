"""The errata page's figures for what does not reproduce."""

import pytest

from tsir_ref import IRM, DTWClassifier, load


def read(archive, name, split):
    return load(archive / "ucr" / name / f"{name}_{split}.tsv")


@pytest.mark.parametrize(
    ("name", "found", "removed"), [("GunPoint", 6, 6), ("FiftyWords", 107, 101)]
)
def test_editing_finds_more_than_table_2(archive, name, found, removed):
    X, y = read(archive, name, "TRAIN")
    neighbors = DTWClassifier().fit(X, y).kneighbors(return_distance=False)
    assert (y[neighbors[:, 0]] != y).sum() == found
    assert IRM().fit(X, y).n_edited_ == removed


@pytest.mark.parametrize(
    ("name", "paper", "ours"),
    [
        ("CBF", (13, 0.01333), (8, 0.11889)),
        ("DiatomSizeReduction", (4, 0.12418), (4, 0.03268)),
        ("Symbols", (8, 0.07839), (8, 0.09548)),
    ],
)
def test_strategy_2_in_table_3_keeps_the_first(archive, monkeypatch, name, paper, ours):
    def kept_and_error():
        classifier = DTWClassifier(IRM(edit=False)).fit(*read(archive, name, "TRAIN"))
        error = 1 - classifier.score(*read(archive, name, "TEST"))
        return classifier.n_samples_fit_, round(error, 5)

    assert kept_and_error() == ours
    monkeypatch.setattr("tsir_ref.paper.irm.keep_one", lambda i, j, scores: (i, j))
    assert kept_and_error() == paper
