import pytest

from tests.streaming.examples import CHANNELS, TRAIN, build_log
from tsir_ref import PrototypeClassifier


@pytest.fixture(scope="session")
def classifier():
    """Its sample rate is 50 Hz."""
    frame = build_log(*TRAIN)[["t_ms", *CHANNELS]]
    return PrototypeClassifier(keep=6).fit_stream(frame, TRAIN[1])


@pytest.fixture
def saved(classifier, tmp_path):
    """Writes m.tsir, and gives the lines of the test stream."""
    classifier.save(tmp_path / "m.tsir")
    return build_log().to_csv(index=False).splitlines()
