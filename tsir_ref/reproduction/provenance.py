"""Where a run's sets came from, and which are not the edition that the paper used."""

from math import isclose
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tsir_ref.data import load
from tsir_ref.data.archive import canonical_name
from tsir_ref.experiments.results import FULL
from tsir_ref.reproduction.published import published_table
from tsir_ref.reproduction.results import Results
from tsir_ref.reproduction.sets import Files

PAPER_EDITION = frozendict(
    Beef=0.095565,
    Coffee=17.018021,
    ECG200=0.781468,
    Fish=0.876478,
    OliveOil=0.333677,
    OSULeaf=0.810121,
)
"""The mean absolute training value before 2015, of the sets that the archive has since changed.

Unlike a hash, it survives a change of file format. The 2018 values differ by at least 0.07%.
"""


class Provenance(NamedTuple):
    """The sets that were read from each folder, and those known to differ from the paper's."""

    folders: dict[str, list[str]]
    other_edition: list[str]


def trace(found: dict[str, Files], results: Results) -> Provenance:
    """Only sets with results count, so their files are known to load."""
    provenance = Provenance({}, [])
    for name in results.sets:
        train = found[name][0]
        in_own_folder = canonical_name(train.parent.name) == name
        provenance.folders.setdefault(str(train.parents[in_own_folder]), []).append(name)
        if not _is_paper_edition(name, train, results.cell(name, FULL).series):
            provenance.other_edition.append(name)
    return provenance


def _is_paper_edition(name: str, train: Path, series: int) -> bool:
    if series != published_table(3)[name]["series"]:
        return False
    if name not in PAPER_EDITION:
        return True
    values = np.concatenate([np.ravel(one) for one in load(train)[0]])
    return isclose(np.abs(values).mean(), PAPER_EDITION[name], rel_tol=1e-4)
