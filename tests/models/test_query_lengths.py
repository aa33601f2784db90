"""Estimators, saved models and the command line apply one limit to a query's length."""

import numpy as np
import pytest

from tsir_ref import DTWClassifier, PrototypeClassifier, ShapeletForest, load, load_model, make_cbf
from tsir_ref import save as save_series
from tsir_ref.data import Dataset

X, y = make_cbf(4, 24)
CLASSIFIERS = [DTWClassifier(), ShapeletForest(3), PrototypeClassifier(1)]


@pytest.mark.parametrize("classifier", CLASSIFIERS, ids=lambda item: type(item).__name__)
@pytest.mark.parametrize(("length", "is_valid"), [(7, False), (8, True), (72, True), (73, False)])
def test_every_interface_gives_the_same_verdict(classifier, length, is_valid, tsir, brief_learning):
    classifier.fit(X, y).save("model.tsir")
    queries = [X[0], X[1], np.resize(X[2], length), X[3]]
    save_series("queries.ts", queries)
    run = tsir("classify model.tsir queries.ts --json")
    for model in classifier, load_model("model.tsir"):
        for given in queries, load("queries.ts"):
            if is_valid:
                expected = [query["label"] for query in run.json["queries"]]
                assert model.predict(given).tolist() == expected
                continue
            assert f"query 2 has {length} points" in run.err
            for method in model.predict, model.predict_proba:
                with pytest.raises(ValueError, match=f"query 2 has {length} points"):
                    method(given)
        assert len(model.predict(Dataset(queries).series)) == 4


def test_a_table_of_another_width_is_refused_whatever_the_training_form(tmp_path):
    classifier = DTWClassifier().fit(X[:, np.newaxis], y)
    classifier.save(tmp_path / "model.tsir")
    for model in classifier, load_model(tmp_path / "model.tsir"):
        with pytest.raises(ValueError, match="20"):
            model.predict(X[:, :20])
