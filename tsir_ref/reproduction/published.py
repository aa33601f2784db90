"""The numbers that the paper prints. Each file in ``assets/`` credits its source."""

import csv
from importlib.resources import files

from tsir_ref.experiments.results import Record

IDEAL_OSP = frozendict(FiftyWords=40, SwedishLeaf=50)
"""Section 4.4 reads these percentages from Figure 6."""

RIVAL_SETS = frozendict(
    {9: "OSULeaf", 10: "MedicalImages", 11: "GunPoint", 12: "FaceFour", 13: "CBF"}
)
OSP_SETS = frozendict({14: "WordSynonyms", 15: "FiftyWords"})
"""The set that each figure shows."""


def asset(name: str) -> str:
    """The text of a file that ships with the package."""
    return (files("tsir_ref.reproduction") / "assets" / name).read_text("utf-8")


def published_table(number: int) -> dict[str, dict[str, float]]:
    """Table 1, 2 or 3, by today's name of the set and then by column.

    >>> published_table(3)["GunPoint"]["hybrid_kept"]
    6.0
    """
    return {
        row["dataset"]: {column: float(row[column]) for column in row if column != "dataset"}
        for row in _rows(f"table{number}.csv")
    }


def published_records(rival: str) -> dict[float, Record]:
    """Section 5.3: IR_M's wins, draws and losses against a rival, by budget.

    >>> published_records("naive_rank")[0.75]
    Record(wins=32, draws=6, losses=6)
    """
    return {
        int(row["percent"]) / 100: Record(int(row["wins"]), int(row["draws"]), int(row["losses"]))
        for row in _rows("section5_3.csv")
        if row["rival"] == rival
    }


def _rows(name: str) -> list[dict[str, str]]:
    _credit, *lines = asset(name).splitlines()
    return list(csv.DictReader(lines))
