"""What a run found about each kind of claim: the paper's figure, ours, and the checks."""

from collections.abc import Callable, Iterable
from statistics import fmean
from typing import NamedTuple

from tsir_ref.experiments.results import FULL, Record
from tsir_ref.reproduction.design import BUDGETS, RIVALS, STRATEGIES, VARIANTS
from tsir_ref.reproduction.published import IDEAL_OSP, published_records, published_table
from tsir_ref.reproduction.results import Results
from tsir_ref.reproduction.tables import PAPER, table_2

CLOSE = 0.06
"""The paper calls an OSP robust where its own error is 0.057 above the full set's."""

CROSSOVER = frozendict(naive_rank=0.4, insight=0.3)
"""Section 5.3 has IR_M ahead of each rival from this budget up, and behind below it."""


class Finding(NamedTuple):
    paper: str
    ours: str
    checks: list[bool]


class Trial(NamedTuple):
    """The results, the sets to read from them, and whether IR_M edits."""

    results: Results
    sets: list[str]
    edit: bool

    @property
    def irms(self) -> dict[str, str]:
        """Each strategy's label in the results."""
        return {strategy: VARIANTS[strategy, self.edit] for strategy in STRATEGIES}


def ahead(trial: Trial) -> Finding:
    """Figure 8, from the crossover up. Draws alone are no lead."""
    records = _records(trial, large=True)
    checks = [r.wins > r.losses and (r.wins + r.draws) / sum(r) >= 0.6 for r in records]
    return Finding(*_records_at(trial, 0.75), checks)


def behind(trial: Trial) -> Finding:
    """Figure 8, below the crossover."""
    checks = [r.losses > r.wins for r in _records(trial, large=False)]
    return Finding(*_records_at(trial, 0.1), checks)


def _records(trial: Trial, large: bool) -> list[Record]:
    return [
        record
        for rival, crossover in CROSSOVER.items()
        for label in trial.irms.values()
        for keep, record in trial.results.records(label, RIVALS[rival]).items()
        if (keep >= crossover) == large
    ]


def _records_at(trial: Trial, keep: float) -> tuple[str, str]:
    def text(by_rival: Callable[[str], Iterable[dict[float, Record]]]) -> str:
        cells = {r: _pair("/".join(map(str, of[keep])) for of in by_rival(r)) for r in RIVALS}
        against = "; ".join(f"{cells[rival]} against {RIVALS[rival]}" for rival in RIVALS)
        return f"Wins/draws/losses at {keep:.0%} kept: {against}."

    irms, records = trial.irms.values(), trial.results.records
    paper = text(lambda rival: [published_records(rival)])
    return paper, text(lambda rival: [records(label, RIVALS[rival]) for label in irms])


def on_one_set(
    budgets: list[float], test: Callable[[float, float, float], bool], trial: Trial
) -> Finding:
    """Figures 9 to 13. ``test`` takes the errors of IR_M, Naive Rank and INSIGHT."""

    def errors(label: str) -> list[float]:
        return [trial.results.cell(trial.sets[0], label, keep).error for keep in budgets]

    irms, rivals = list(map(errors, trial.irms.values())), list(map(errors, RIVALS.values()))
    checks = [test(*three) for irm in irms for three in zip(irm, *rivals, strict=True)]
    ours = (
        f"Mean error at these budgets: IR_M {_pair(f'{fmean(irm):.3f}' for irm in irms)}, "
        f"Naive Rank {fmean(rivals[0]):.3f}, INSIGHT {fmean(rivals[1]):.3f}."
    )
    return Finding("Its text gives no numbers.", ours, checks)


def ideal_osp(trial: Trial) -> Finding:
    """Figure 6."""
    checks, ours = [], []
    for name in trial.sets:
        full, ideal = trial.results.cell(name, FULL).error, IDEAL_OSP[name] / 100
        errors = [
            {keep: trial.results.cell(name, label, keep).error for keep in BUDGETS}
            for label in trial.irms.values()
        ]
        for error in errors:
            steady = max(error[keep] for keep in BUDGETS if keep >= ideal)
            checks.append(steady <= full + CLOSE < error[BUDGETS[0]])
        at = _pair(f"{error[ideal]:.3f}" for error in errors)
        ours.append(f"{name}: error {at} at {ideal:.0%} kept, {full:.3f} on the full set.")
    paper = _pair(f"{percent}% kept on {name}" for name, percent in IDEAL_OSP.items())
    return Finding(f"Steady down to {paper}.", " ".join(ours), checks)


def robust_osp(trial: Trial) -> Finding:
    """Figures 14 and 15."""
    full = trial.results.cell(trial.sets[0], FULL).error
    paper_full = published_table(2)[trial.sets[0]]["error_before"]
    paper, ours = _at_osp(trial)
    return Finding(
        f"{_osp_text(paper)}; {paper_full:.3f} on the full set.",
        f"{_osp_text(ours)}; {full:.3f} on the full set.",
        [error <= full + CLOSE for [(_, error)] in ours],
    )


def same_osp(trial: Trial) -> Finding:
    """Table 3."""
    paper, ours = _at_osp(trial)
    checks = [
        abs(a[0] - b[0]) <= CLOSE and abs(a[1] - b[1]) <= CLOSE
        for theirs, mine in zip(paper, ours, strict=True)
        for a, b in zip(theirs, mine, strict=True)
    ]
    return Finding(f"Mean {_osp_text(paper)}.", f"Mean {_osp_text(ours)}.", checks)


def _at_osp(trial: Trial) -> tuple[list[list[tuple[float, float]]], ...]:
    """The paper's, then our, share kept and error: by strategy and set."""
    table, sets = published_table(3), trial.sets
    paper = [
        [(table[n][f"{s}_osp"] / 100, table[n][f"{s}_error"]) for n in sets] for s in STRATEGIES
    ]
    rows = [[trial.results.cell(name, label) for name in sets] for label in trial.irms.values()]
    return paper, [[(row.kept / row.series, row.error) for row in by_set] for by_set in rows]


def _osp_text(strategies: list[list[tuple[float, float]]]) -> str:
    shares = _pair(f"{fmean(share for share, _ in sets):.1%}" for sets in strategies)
    errors = _pair(f"{fmean(error for _, error in sets):.3f}" for sets in strategies)
    return f"OSP {shares} kept, with error {errors}"


def same_digits(column: str, style: str, trial: Trial) -> Finding:
    """One column of Table 2, as it is printed."""
    lines = table_2(trial.results).lines
    paper, ours = ([lines[name][column][by] for name in trial.sets] for by in (PAPER, "ours"))
    means = (f"Mean {fmean(map(float, cells)):{style}}." for cells in (paper, ours))
    return Finding(next(means), next(means), [a == b for a, b in zip(paper, ours, strict=True)])


def as_fast(trial: Trial) -> Finding:
    """Table 1."""
    table, labels, cell = published_table(1), trial.irms | RIVALS, trial.results.cell
    paper = {key: sum(table[name][key] for name in trial.sets) for key in labels}
    ours = {key: sum(cell(n, labels[key], 0.1).fit_seconds for n in trial.sets) for key in labels}
    checks = [ours[strategy] <= 2 * ours[rival] for strategy in STRATEGIES for rival in RIVALS]
    return Finding(_seconds_text(paper), _seconds_text(ours), checks)


def _seconds_text(total: dict[str, float]) -> str:
    rivals = ", ".join(f"{title} {total[rival]:.3g}" for rival, title in RIVALS.items())
    return f"Total seconds: IR_M {_pair(f'{total[s]:.3g}' for s in STRATEGIES)}, {rivals}."


def _pair(texts: Iterable[str]) -> str:
    return " and ".join(texts)
