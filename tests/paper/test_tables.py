"""The paper's published figures, where the text is enough to reproduce them."""

import csv

import pytest

from tests import samples
from tsir_ref import IRM, DTWClassifier, load

pytestmark = samples.needs_c

# Table 2 has one more set, MedicalImages, where the paper differs by one test series.
TABLE_2 = [
    *("Beef", "ECG200", "FaceAll", "FiftyWords", "Fish", "GunPoint", "Haptics"),
    *("Lightning2", "Lightning7", "MoteStrain", "OSULeaf", "WordSynonyms"),
]
TABLE_3 = ["CBF", "DiatomSizeReduction", "GunPoint", "Symbols", "SyntheticControl", "Trace"]


def published(archive, table, name):
    with (archive / "published" / f"irm_table{table}.csv").open() as file:
        return next(row for row in csv.DictReader(file) if row["dataset"] == name)


def split(archive, name, part):
    """From the edition that the paper used, where that differs from the current one."""
    edition = "ucr_pre2015" if (archive / "ucr_pre2015" / name).is_dir() else "ucr"
    return load(archive / edition / name / f"{name}_{part}.tsv")


def error_to_five_digits(classifier, X, y):
    return float(f"{(classifier.predict(X) != y).mean():.5g}")


@pytest.mark.parametrize("name", TABLE_2)
def test_table_2_error_before_editing(archive, name):
    row = published(archive, 2, name)
    classifier = DTWClassifier().fit(*split(archive, name, "TRAIN"))
    error = error_to_five_digits(classifier, *split(archive, name, "TEST"))
    assert (classifier.n_samples_fit_, error) == (int(row["n_train"]), float(row["error_before"]))


@pytest.mark.parametrize("name", TABLE_3)
def test_table_3_hybrids_at_the_osp(archive, name):
    row = published(archive, 3, name)
    classifier = DTWClassifier(IRM(strategy="hybrid", edit=False))
    classifier.fit(*split(archive, name, "TRAIN"))
    error = error_to_five_digits(classifier, *split(archive, name, "TEST"))
    assert classifier.n_samples_fit_ == int(row["hybrid_kept"])
    assert round(100 * classifier.reducer_.osp_, 2) == float(row["hybrid_osp"])
    assert error == float(row["hybrid_error"])
