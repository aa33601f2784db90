"""A stream in other units is refused before any event, and an unusual one is not."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests import samples
from tests.streaming.examples import LABELS, STREAM, build_log, compute_f1
from tsir_ref import Spotter, spot

pytestmark = samples.needs_c


def make_idle(length, level=(0, 0, 1), noise=0.03):
    return np.c_[list(level)] + noise * np.random.default_rng(0).normal(size=(3, length))


@pytest.mark.parametrize("factor", [9.81, 1 / 9.81, 1000])
@pytest.mark.parametrize("idle_length", [0, 6000])
def test_other_units_are_refused_before_any_event(factor, idle_length, classifier):
    stream = factor * np.hstack([make_idle(idle_length), STREAM])
    spotter = Spotter(classifier)
    with pytest.raises(ValueError, match=r"az.* times (larger|smaller).*check_units=False"):
        for first in range(0, stream.shape[1], 50):
            assert spotter.push(stream[:, first : first + 50]) == []


def test_a_short_stream_is_refused_at_its_end(classifier):
    with pytest.raises(ValueError, match="other units"):
        spot(classifier, 9.81 * STREAM[:, :600])
    spot(replace(classifier.model_, check_units=False), 9.81 * STREAM[:, :600])


def test_the_command_names_the_factor_and_writes_nothing(tsir, saved):
    build_log(9.81 * STREAM).to_csv("log.csv", index=False)
    run = tsir("spot m.tsir log.csv -o events.csv")
    assert run.status == 1 and "9.81" in run.err and "--no-check-units" in run.err
    assert not Path("events.csv").exists()


STARTS = {
    "idle": make_idle(6000),
    "at rest": make_idle(6000, noise=0.001),
    "on its side": make_idle(6000, level=(1, 0, 0.02)),
    "zeros": np.zeros((3, 6000)),
    "a faulty segment": np.hstack([STREAM[:, :100], 100 * STREAM[:, :400], make_idle(100)]),
    "a logger's -9999": np.full((3, 500), -9999.0),
}


@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_an_unusual_start_is_not_refused(start, classifier):
    stream = np.hstack([start, STREAM])
    events = spot(classifier, stream)
    assert events == spot(replace(classifier.model_, check_units=False), stream)
    assert compute_f1(events, np.append(["idle"] * start.shape[1], LABELS)) > 0.9


@pytest.mark.parametrize("vigour", [0.3, 3])
def test_a_quiet_or_a_vigorous_person_is_not_refused(vigour, classifier):
    gravity = np.c_[[0, 0, 1]]
    stream = gravity + vigour * (STREAM - gravity)
    assert spot(classifier, stream) == spot(replace(classifier.model_, check_units=False), stream)
