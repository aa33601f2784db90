"""The table of recall by class that ``train`` and ``forest`` share."""

from typing import Any

import numpy as np

from tsir_ref.cli.terminal import rate, show_table
from tsir_ref.data import Dataset
from tsir_ref.models.outcome import Outcome


def recall_rows(train: Dataset, held_out: Outcome | None, test: Outcome | None) -> list[Any]:
    labels, sizes = np.unique(train.labels, return_counts=True)
    return [
        {
            "label": label,
            "series": size,
            "recall": held_out and held_out.recall(label),
            "test_recall": test and test.recall(label),
        }
        for label, size in zip(labels.tolist(), sizes.tolist(), strict=True)
    ]


def show_recalls(rows: list[dict[str, Any]], tested: bool) -> None:
    header = ["class", "series", "held-out recall", *["test recall"] * tested]
    cells = [
        [r["label"], r["series"], rate(r["recall"], 3), rate(r["test_recall"], 3)] for r in rows
    ]
    show_table(header, [row[: len(header)] for row in cells])
