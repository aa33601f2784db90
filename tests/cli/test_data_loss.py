"""A command never overwrites its input, and keeps its results when it is stopped."""

import csv
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pytest

from tests import samples
from tsir_ref import PrototypeClassifier, make_stream, spot

pytestmark = [samples.needs_c, pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")]
TSIR = [sys.executable, "-m", "tsir_ref"]
STREAM, _ = make_stream(4, random_state=1)
LOG = "".join(",".join(map(repr, sample)) + "\n" for sample in STREAM.T.tolist())


@pytest.fixture(scope="module")
def classifier():
    return PrototypeClassifier(keep=4).fit_stream(*make_stream(12))


@pytest.fixture
def directory(classifier, tmp_path):
    classifier.save(tmp_path / "model.tsir")
    return tmp_path


def read_events(path):
    rows = csv.DictReader(path.read_text().splitlines()) if path.exists() else []
    return [(int(row["start"]), int(row["end"]), row["label"]) for row in rows]


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def spot_on_device(directory, **options):
    """Run the command on a pseudo-terminal, and yield once it has written two events."""
    import tty

    controller, terminal = os.openpty()
    tty.setraw(terminal)
    command = [*TSIR, "spot", "model.tsir", os.ttyname(terminal), "-o", "events.csv"]
    with (
        subprocess.Popen(command, cwd=directory, stderr=subprocess.PIPE, **options) as process,
        os.fdopen(controller, "w") as device,
        os.fdopen(terminal),
    ):
        device.write(LOG)
        device.flush()
        wait_until(lambda: len(read_events(directory / "events.csv")) >= 2)
        yield process, device


def assert_events_kept(classifier, directory):
    expected = [(event.start, event.end, event.label) for event in spot(classifier, STREAM)]
    assert read_events(directory / "events.csv")[:2] == expected[:2]
    assert sorted(path.name for path in directory.iterdir()) == ["events.csv", "model.tsir"]


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_spot_keeps_its_events_after_a_signal(name, classifier, directory):
    number = signal.Signals[name]
    with spot_on_device(directory) as (process, _):
        process.send_signal(number)
        assert process.wait(60) == (-number if name == "SIGKILL" else 128 + number)
    assert_events_kept(classifier, directory)


def test_spot_keeps_its_events_when_the_device_is_unplugged(classifier, directory):
    with spot_on_device(directory) as (process, device):
        device.close()
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert_events_kept(classifier, directory)


def test_a_read_error_finishes_the_stream_and_is_reported(tsir, classifier, directory, monkeypatch):
    blocks = [LOG.encode()]

    class FailingDevice:
        def read1(self, _size):
            if not blocks:
                raise OSError(5, "Input/output error")
            return blocks.pop()

    with (directory / "model.tsir").open() as file:
        monkeypatch.setattr(sys, "stdin", type("Input", (), {"buffer": FailingDevice()}))
        sys.stdin.fileno = file.fileno
        run = tsir("spot model.tsir - -o events.csv")
    assert run.status == 1 and "Input/output error" in run.err
    expected = [(event.start, event.end, event.label) for event in spot(classifier, STREAM)]
    assert read_events(directory / "events.csv") == expected


def test_spot_ignores_sighup_under_nohup(directory):
    def ignore_sighup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    with spot_on_device(directory, preexec_fn=ignore_sighup) as (process, _):
        process.send_signal(signal.SIGHUP)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 128 + signal.SIGTERM


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_during_a_write_leaves_no_temporary_file(name, tsir, cbf, tmp_path, monkeypatch):
    number = signal.Signals[name]
    monkeypatch.setattr(np, "savez", lambda *_, **__: signal.raise_signal(number))
    assert tsir("reduce train.tsv --keep 6 -o model.tsir").status == 128 + number
    assert sorted(path.name for path in tmp_path.iterdir()) == ["test.tsv", "train.tsv"]


@pytest.mark.parametrize("command", ["spot model.tsir -", "classify train.tsv -", "reduce -"])
@pytest.mark.parametrize("output", ["input.tsv", "link.tsv"])
def test_standard_input_is_not_overwritten(command, output, tsir, cbf, directory, monkeypatch):
    path = directory / "input.tsv"
    content = LOG if command.startswith("spot") else (directory / "test.tsv").read_text()
    path.write_text(content)
    (directory / "link.tsv").symlink_to(path)
    with path.open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        run = tsir(f"{command} -o {output}")
    assert run.status == 1 and "is an input" in run.err
    assert path.read_text() == content
