"""Built-in data: three classic synthetic problems, and a stream of gestures."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from tsir_ref.measures.normalize import z_normalize
from tsir_ref.types import Floats

type Sample = tuple[Floats, NDArray[np.str_]]
type Formula = Callable[[str, int, Generator], Floats]
"""Draws one raw series, given its label and its length."""

MIN_LENGTH = 16
"""Any shorter, and a step of Two Patterns may have no room for both of its levels."""


def make_cbf(n_per_class: int, length: int = 128, *, random_state: int | None = 0) -> Sample:
    """Draw Cylinder-Bell-Funnel (Saito, 1994): one flat, rising or falling event in noise.

    Args:
        n_per_class: How many series to draw for each of the three classes.
        length: Points per series. The event stretches with it.
        random_state: The seed.

    Returns:
        Z-normalised series of shape ``(n, length)``, and their labels.
    """
    return _sample(_cbf, ["cylinder", "bell", "funnel"], n_per_class, length, random_state)


def make_control_charts(
    n_per_class: int, length: int = 60, *, random_state: int | None = 0
) -> Sample:
    """Draw Synthetic Control (Alcock and Manolopoulos, 1999): a steady process and five faults.

    Args:
        n_per_class: How many series to draw for each of the six classes.
        length: Points per series. A longer chart watches the same process for longer.
        random_state: The seed.

    Returns:
        Z-normalised series of shape ``(n, length)``, and their labels.
    """
    classes = ["normal", "cyclic", "trend-up", "trend-down", "shift-up", "shift-down"]
    return _sample(_control_chart, classes, n_per_class, length, random_state)


def make_two_patterns(
    n_per_class: int, length: int = 128, *, random_state: int | None = 0
) -> Sample:
    """Draw Two Patterns (Geurts, 2002): two steps in noise, each going up or down.

    Args:
        n_per_class: How many series to draw for each of the four classes.
        length: Points per series. The steps stretch with it.
        random_state: The seed.

    Returns:
        Z-normalised series of shape ``(n, length)``, and their labels.
    """
    classes = ["down-down", "up-down", "down-up", "up-up"]
    return _sample(_two_patterns, classes, n_per_class, length, random_state)


def make_stream(events: int = 90, *, random_state: int | None = 0) -> Sample:
    """Draw an accelerometer's stream, at 50 Hz and in g, in which three gestures break the calm.

    Args:
        events: How many gestures: circles, knocks and shakes, of 0.6 to 1.6 seconds.
        random_state: The seed.

    Returns:
        The stream as (3, length), and a label for each sample. The background's is ``"idle"``.
    """
    rng, parts, labels = np.random.default_rng(random_state), [], []
    for gesture in [*rng.permutation(np.resize(["circle", "knock", "shake"], events)), "idle"]:
        for label, length in ("idle", rng.integers(30, 200)), (gesture, rng.integers(30, 80)):
            parts.append(_gesture(label, int(length), rng))
            labels += [label] * length
    stream = np.hstack(parts) + np.array([[0], [0], [1]])
    return (stream + 0.03 * rng.normal(size=stream.shape)).round(3), np.array(labels)


def _gesture(label: str, length: int, rng: Generator) -> Floats:
    t = np.linspace(0, 1, length) ** rng.uniform(0.8, 1.25)
    knocks = sum(np.exp(-(((t - at) / 0.04) ** 2)) for at in (0.25, 0.7))
    axes = {
        "circle": [np.sin(2 * np.pi * t), np.cos(2 * np.pi * t), 0 * t],
        "knock": [0.3 * knocks, 0 * t, -2 * knocks],
        "shake": [np.sin(8 * np.pi * t), 0.4 * np.sin(8 * np.pi * t), 0 * t],
        "idle": 0.15 * np.sin(rng.uniform(2, 12, (3, 1)) * t),
    }
    shape: Floats = np.array(axes[label]) * np.sin(np.pi * t).clip(0) ** 0.5
    return rng.uniform(0.6, 1.4) * shape


def _cbf(label: str, length: int, rng: Generator) -> Floats:
    t = np.arange(1, length + 1)
    a = rng.integers(length // 8, length // 4, endpoint=True)
    b = a + rng.integers(length // 4, 3 * length // 4, endpoint=True)
    shape = {"cylinder": np.ones(length), "bell": (t - a) / (b - a), "funnel": (b - t) / (b - a)}
    event = np.where((a <= t) & (t <= b), shape[label], 0)
    return (6 + rng.normal()) * event + rng.normal(size=length)


def _control_chart(label: str, length: int, rng: Generator) -> Floats:
    t = np.arange(length, dtype=np.float64)
    cycle = rng.uniform(10, 15) * np.sin(2 * np.pi * t / rng.uniform(10, 15))
    trend = rng.uniform(0.2, 0.5) * t
    shift = rng.uniform(7.5, 20) * (t >= rng.uniform(length / 3, 2 * length / 3))
    fault = {
        "normal": np.zeros(length),
        "cyclic": cycle,
        "trend-up": trend,
        "trend-down": -trend,
        "shift-up": shift,
        "shift-down": -shift,
    }
    series: Floats = 30 + 2 * rng.uniform(-3, 3, size=length) + fault[label]
    return series


def _two_patterns(label: str, length: int, rng: Generator) -> Floats:
    first, second = (_step(direction, length, rng) for direction in label.split("-"))
    t1 = rng.integers(0, length - len(first) - len(second))
    t2 = rng.integers(t1 + len(first), length - len(second))
    series = rng.normal(size=length)
    series[t1 : t1 + len(first)] = first
    series[t2 : t2 + len(second)] = second
    return series


def _step(direction: str, length: int, rng: Generator) -> Floats:
    width = rng.integers(length // 8, length // 4, endpoint=True)
    up = np.where(np.arange(width) < width / 2, -5.0, 5.0)
    return up if direction == "up" else -up


def _sample(
    formula: Formula, classes: list[str], n_per_class: int, length: int, seed: int | None
) -> Sample:
    if n_per_class < 1:
        raise ValueError(f"n_per_class must be at least 1, not {n_per_class}")
    if length < MIN_LENGTH:
        raise ValueError(f"length must be at least {MIN_LENGTH}, not {length}")
    rng = np.random.default_rng(seed)
    # Classes take turns, so any prefix is balanced and a larger sample extends a smaller one.
    labels = classes * n_per_class
    series = np.array([formula(label, length, rng) for label in labels])
    return z_normalize(series), np.array(labels)


_SETS = {  # name: (generator, series per class in each split)
    "demo-cbf": (make_cbf, 100),
    "demo-control": (make_control_charts, 50),
    "demo-patterns": (make_two_patterns, 100),
}
_SEEDS = {"train": 1, "test": 2}

BUILT_IN = tuple(_SETS)
"""The names that ``load`` accepts in place of a path, which no archive set has."""


DEMO_STREAM = "demo-stream"


def demo_log(split: str) -> str:
    """`make_stream`, as a logger would write it."""
    stream, labels = make_stream(random_state=_SEEDS[split])
    rows = zip(range(0, 20 * len(labels), 20), *stream.tolist(), labels, strict=True)
    return "t_ms,ax,ay,az,label\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def load_built_in(name: str, split: str) -> Sample:
    """Draw one split of a built-in set, the same on every call."""
    if split not in _SEEDS:
        raise ValueError(f"split must be 'train' or 'test', not {split!r}")
    make, n_per_class = _SETS[name]
    return make(n_per_class, random_state=_SEEDS[split])
