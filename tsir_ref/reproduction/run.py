"""``reproduce``: find the sets, run one comparison, and write what it shows."""

from collections.abc import Iterable
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from tsir_ref.data import write_atomically
from tsir_ref.experiments.cluster import connected
from tsir_ref.experiments.grid import NoResultsError, compare
from tsir_ref.experiments.results import Comparison
from tsir_ref.reproduction.design import BUDGETS, WINDOW, methods
from tsir_ref.reproduction.provenance import Provenance, trace
from tsir_ref.reproduction.results import Results
from tsir_ref.reproduction.sets import Folder, gather, paper_sets
from tsir_ref.reproduction.tables import Table, make_tables
from tsir_ref.reproduction.verdicts import Verdict, make_verdicts
lazy from tsir_ref.reproduction.figures import make_pictures
lazy from tsir_ref.reproduction.report import report


class Reproduction(NamedTuple):
    """The result of `reproduce`.

    Attributes:
        report: The HTML page.
        sets: The sets that have results.
        missing: For each set that could not be had, the reason.
        comparison: Every measurement, and the cause of each set that failed.
        tables: The tables, by the stems of their files' names.
        verdicts: What the run says of each of the paper's claims, the headline first.
        provenance: The sets read from each of `folders`, and those in an `other_edition`
            than the paper's.
    """

    report: Path
    sets: list[str]
    missing: dict[str, str]
    comparison: Comparison
    tables: dict[str, Table]
    verdicts: list[Verdict]
    provenance: Provenance


def reproduce(
    output: str | PathLike[str],
    data: Folder | Iterable[Folder] = (),
    *,
    sets: str | Iterable[str] | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
) -> Reproduction:
    """Rerun the paper's Tables 1 to 3 and Figures 6 and 8 to 15. This needs the ``plot`` extra.

    Args:
        output: The folder for the report, its tables and images, and the finished cells from
            which a later call resumes.
        data: One or more folders of sets. A later folder's sets replace an earlier one's.
            With none, the sets are fetched by name.
        sets: Which of the paper's 44 sets to run. The default is all.
        n_jobs: As for `compare`.
        scheduler: As for `compare`.

    Raises:
        ValueError: If no set has results.
    """
    if not find_spec("matplotlib"):
        raise ImportError("the report needs matplotlib: pip install matplotlib")
    if scheduler is not None:
        with connected(scheduler, "auto"):
            pass  # A bad cluster is refused before the downloads.
    folder = Path(output)
    folders = [data] if isinstance(data, str | PathLike) else list(data)
    found, missing = gather(paper_sets(sets), folders)
    try:
        comparison = compare(
            found,
            methods(),
            [*BUDGETS, None],
            window=WINDOW,
            store=folder / "cells",
            n_jobs=n_jobs,
            scheduler=scheduler,
        )
    except NoResultsError as error:  # the error below covers the missing sets too
        comparison = error.comparison
    results, absent = Results(comparison), comparison.failures | missing
    if not results.sets:
        name, reason = next(iter(absent.items()))
        raise ValueError(f"none of the paper's sets has results; {name}: {reason}")
    provenance = trace(found, results)
    run = Reproduction(
        folder / "report.html", results.sets, missing, comparison, make_tables(results),
        make_verdicts(results, provenance.other_edition), provenance,
    )  # fmt: skip
    comparison.to_csv(folder / "results.csv")
    for name, content in _files(run, results, absent).items():
        with write_atomically(folder / name) as draft:
            draft.write_bytes(content)
    return run


def _files(run: Reproduction, results: Results, absent: dict[str, str]) -> dict[str, bytes]:
    pictures = make_pictures(results)
    files = {f"{name}.csv": table.as_csv().encode() for name, table in run.tables.items()}
    files |= {f"{name}.png": picture.png for name, picture in pictures.items()}
    page = report(run.verdicts, run.provenance, absent, run.tables | pictures)
    return files | {"report.html": page.encode(errors="backslashreplace")}
