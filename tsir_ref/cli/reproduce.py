"""``tsir reproduce``: rerun the paper's evaluation, and say where the report is."""

from argparse import Namespace
from typing import Any

from tsir_ref.cli.terminal import progress_bars, show_facts, show_json, show_table
from tsir_ref.reproduction.run import Reproduction, reproduce
from tsir_ref.reproduction.sets import by_reason
from tsir_ref.reproduction.tables import PAPER, Table
from tsir_ref.reproduction.verdicts import UNTESTED, Verdict, summary
from tsir_ref.text import counted


def run(arguments: Namespace) -> int:
    """The status is 1 if a set failed. A set that is missing is only listed."""
    with progress_bars():
        result = reproduce(
            arguments.output, arguments.data or (),
            sets=arguments.sets, n_jobs=arguments.jobs, scheduler=arguments.scheduler,
        )  # fmt: skip
    failures = result.comparison.failures
    if arguments.json:
        show_json(_serialize_reproduction(result))
    else:
        _show(result)
    show_facts((("failed", line) for line in by_reason(failures)), stderr=True)
    return 1 if failures else 0


def _serialize_reproduction(result: Reproduction) -> dict[str, Any]:
    return {
        "report": str(result.report),
        "summary": summary(result.verdicts),
        "verdicts": [_serialize_verdict(verdict) for verdict in result.verdicts],
        "sets": result.sets,
        "missing": result.missing,
        "failures": result.comparison.failures,
        "folders": result.provenance.folders,
        "other_edition": result.provenance.other_edition,
    }


def _serialize_verdict(verdict: Verdict) -> dict[str, Any]:
    return {
        "claim": verdict.claim,
        "verdict": verdict.verdict,
        "reason": verdict.reason,
        "rule": verdict.rule,
        "evidence": verdict.evidence,
        "paper": verdict.paper,
        "ours": verdict.ours,
        "editing_off": verdict.editing_off,
    }


def _show(result: Reproduction) -> None:
    folders, other_edition = result.provenance
    facts = [("ran", f"{counted(len(sets), 'set')} from {path}") for path, sets in folders.items()]
    facts += [("edition", f"not the paper's: {', '.join(other_edition)}")] if other_edition else []
    facts += [("missing", line) for line in by_reason(result.missing)]
    show_facts([*facts, ("wrote", str(result.report))])
    _show_records(result.tables["section5_3"])
    _show_verdicts(result.verdicts)


def _show_verdicts(verdicts: list[Verdict]) -> None:
    """Last, so that they stay on the screen. Claims that were not tested are only counted."""
    print(f"\n{summary(verdicts)}")
    show_facts((v.verdict, v.claim) for v in verdicts if v.verdict != UNTESTED)


def _show_records(table: Table) -> None:
    """Wins, draws and losses, at the budgets for which the paper has them."""
    for rival, sources in table.columns.items():
        lines = {kept: line[rival] for kept, line in table.lines.items() if line[rival][PAPER]}
        rows = [[source, *(line[source] for line in lines.values())] for source in sources]
        show_table([f"wins/draws/losses {rival}", *(f"{kept} kept" for kept in lines)], rows)
