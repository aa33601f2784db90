"""Judge each of the paper's claims by the numbers of one run."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from tsir_ref.data.archive import PAPER_SETS
from tsir_ref.reproduction.claims import Claim, claims
from tsir_ref.reproduction.findings import Trial
from tsir_ref.reproduction.results import Results
from tsir_ref.text import counted

GRADES = HOLDS, PARTLY, FAILS, UNTESTED = "holds", "partly holds", "does not hold", "not tested"
PLURALS = frozendict(zip(GRADES, ["hold", "partly hold", "do not hold", UNTESTED], strict=True))
METHOD = (
    "Each claim is a list of checks. It holds if at least 90% pass, partly holds if at least half "
    "do, and otherwise does not hold. It is not tested unless the run has more than half of its "
    "sets. The verdict is for IR_M with editing on, as the paper describes it."
)


class Verdict(NamedTuple):
    """What one run says of one claim. ``editing_off`` is None where it cannot differ."""

    claim: str
    verdict: str
    reason: str
    rule: str
    evidence: tuple[str, ...]
    paper: str = ""
    ours: str = ""
    editing_off: str | None = None


def make_verdicts(results: Results, other_edition: Collection[str] = ()) -> list[Verdict]:
    """One for each claim, the headline first."""
    return [_judge(claim, results, other_edition) for claim in claims()]


def grade(checks: list[bool]) -> str:
    """
    >>> grade([True] * 9 + [False]), grade([True, False]), grade([True, False, False])
    ('holds', 'partly holds', 'does not hold')
    """
    share = sum(checks) / len(checks)
    return HOLDS if share >= 0.9 else PARTLY if share >= 0.5 else FAILS


def summary(verdicts: list[Verdict]) -> str:
    """The headline's verdict, and how many claims have each."""
    counts, headline = Counter(verdict.verdict for verdict in verdicts), verdicts[0].verdict
    opening = f"The paper's headline, that IR_M beats its rivals, {headline}."
    if headline == UNTESTED:
        opening = (
            "This run is too little to judge the paper: its headline needs "
            f"{_needed(PAPER_SETS)} of the {len(PAPER_SETS)} sets."
        )
    tally = ", ".join(counted(counts[name], name, PLURALS[name]) for name in GRADES if counts[name])
    return f"{opening} Of {len(verdicts)} claims: {tally}."


def _judge(claim: Claim, results: Results, other_edition: Collection[str]) -> Verdict:
    left_out = other_edition if claim.same_edition else ()
    sets = [name for name in results.sets if name in claim.sets and name not in left_out]
    verdict = Verdict(claim.text, UNTESTED, _too_little(claim, sets), claim.rule, claim.evidence)
    if not sets:
        return verdict
    paper, ours, checks = claim.find(Trial(results, sets, edit=True))
    verdict = verdict._replace(paper=paper, ours=ours)
    if len(sets) < _needed(claim.sets):
        return verdict
    reason = f"{sum(checks)} of {len(checks)} checks pass, on {counted(len(sets), 'set')}"
    verdict = verdict._replace(verdict=grade(checks), reason=f"{reason}.")
    if not claim.uses_irm:
        return verdict
    off = claim.find(Trial(results, sets, edit=False)).checks
    return verdict._replace(
        reason=f"{reason}; {sum(off)} with editing off.", editing_off=grade(off)
    )


def _needed(sets: Collection[str]) -> int:
    return len(sets) // 2 + 1


def _too_little(claim: Claim, sets: list[str]) -> str:
    if len(claim.sets) == 1:
        return "Its set has no results."
    edition = " in the paper's edition" if claim.same_edition else ""
    have = f"{len(sets)} of its {len(claim.sets)} sets{edition}"
    return f"Too little to judge: the run has {have}, and needs {_needed(claim.sets)}."
