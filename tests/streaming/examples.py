"""A training stream and a test stream at 50 Hz, and ways to write and score them."""

from itertools import pairwise

import numpy as np
import pandas as pd

from tsir_ref import make_stream
from tsir_ref.streaming.detector import Event
from tsir_ref.streaming.metrics import EventScore

CHANNELS = ["ax", "ay", "az"]
TRAIN = make_stream(30)
STREAM, LABELS = make_stream(24, random_state=1)


def find_events(labels):
    edges = [0, *np.flatnonzero(labels[1:] != labels[:-1]) + 1, len(labels)]
    return [Event(a, b, labels[a]) for a, b in pairwise(edges) if labels[a] != "idle"]


def compute_f1(events, labels=LABELS):
    return EventScore.of(events, find_events(labels), len(labels)).f1


def build_log(stream=STREAM, labels=LABELS, period_ms=20):
    frame = pd.DataFrame(stream.T, columns=CHANNELS)
    return frame.assign(t_ms=period_ms * frame.index, label=labels)[["t_ms", *CHANNELS, "label"]]


def get_events(report):
    """Return the events of ``tsir spot --json``."""
    return [Event(*list(row.values())[:4]) for row in report["events"]]
