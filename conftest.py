"""Fixtures that every test may use."""

import os
import signal
import socket
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def archive():
    """The folder of archive data, with ucr/, uea/ and the rest inside it."""
    if not os.environ.get("TSIR_DATA"):
        pytest.skip("needs archive data: set TSIR_DATA to its folder")
    return Path(os.environ["TSIR_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def _offline(tmp_path_factory):
    """Keep every test, and any process it starts, from the archive's site and the user's cache."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))  # Held but not listening, so nothing can answer there.
        patch.setenv("TSIR_ARCHIVE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("TSIR_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="session", autouse=True)
def _handle_sigint():
    """Handle SIGINT as in a terminal, since a shell's background job starts with it ignored."""
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous_handler)
