"""The paper's claims, each with the rule that checks it. The headline comes first."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from tsir_ref.data.archive import PAPER_SETS
from tsir_ref.reproduction import findings
from tsir_ref.reproduction.design import BUDGETS
from tsir_ref.reproduction.findings import CLOSE, Finding, Trial
from tsir_ref.reproduction.published import IDEAL_OSP, OSP_SETS, RIVAL_SETS, published_table

OUTCOMES: frozendict[str, Callable[[float, float, float], bool]] = frozendict(
    {
        "IR_M beats both rivals": lambda irm, naive, insight: irm < min(naive, insight),
        "IR_M loses to both rivals": lambda irm, naive, insight: irm > max(naive, insight),
        "INSIGHT is best": lambda irm, naive, insight: insight < min(irm, naive),
        "Naive Rank is worst": lambda irm, naive, insight: naive > max(irm, insight),
        "the methods are level": lambda *errors: max(errors) - min(errors) <= CLOSE,
    }
)


class Claim(NamedTuple):
    """A statement, and how to test it. ``evidence`` names tables and figures, the chief first."""

    text: str
    evidence: tuple[str, ...]
    sets: Collection[str]
    rule: str
    find: Callable[[Trial], Finding]
    same_edition: bool = False
    """Whether a set counts only in the edition that the paper used."""
    uses_irm: bool = True


def claims() -> list[Claim]:
    return [*_over_all_sets(), *_on_single_sets(), *_on_editing(), *_on_the_osp(), _on_time()]


def _over_all_sets() -> list[Claim]:
    evidence, each = ("section5_3", "figure8"), "For each strategy, rival and budget"
    ahead = Claim(
        "IR_M beats Naive Rank from 40% kept, and INSIGHT from 30%", evidence, PAPER_SETS,
        f"{each}: more wins than losses, and a win or draw on at least 60% of the sets.",
        findings.ahead,
    )  # fmt: skip
    behind = Claim(
        "At smaller budgets the rivals beat IR_M", evidence, PAPER_SETS,
        f"{each}: more losses than wins.", findings.behind,
    )  # fmt: skip
    return [ahead, behind]


def _on_single_sets() -> list[Claim]:
    return [
        _on_one_set(9, "IR_M beats both rivals", 0.6, 0.9),
        _on_one_set(9, "the methods are level", 0.1, 0.4),
        _on_one_set(10, "IR_M beats both rivals", 0.4, 0.9),
        _on_one_set(10, "INSIGHT is best", 0.1, 0.2),
        _on_one_set(11, "IR_M beats both rivals", 0.6, 0.9),
        _on_one_set(11, "IR_M loses to both rivals", 0.1, 0.2),
        _on_one_set(12, "IR_M beats both rivals", 0.1, 0.3),
        _on_one_set(13, "IR_M beats both rivals", 0.4, 0.9),
        _on_one_set(13, "Naive Rank is worst", 0.1, 0.2),
    ]


def _on_one_set(figure: int, outcome: str, low: float, high: float) -> Claim:
    name, budgets = RIVAL_SETS[figure], [keep for keep in BUDGETS if low <= keep <= high]
    test = f"the errors are within {CLOSE}" if "level" in outcome else f"{outcome}, with no tie"
    return Claim(
        f"On {name}, {outcome} at {low:.0%} to {high:.0%} kept", (f"figure{figure}",), [name],
        f"For each strategy and budget: {test}.",
        partial(findings.on_one_set, budgets, OUTCOMES[outcome]),
    )  # fmt: skip


def _on_editing() -> list[Claim]:
    columns = [
        ("The error before editing", "error before", ".3f"),
        ("The number of unrepresentative series", "unrepresentative", ".1f"),
        ("The error after editing", "error after", ".3f"),
    ]
    return [
        Claim(
            f"{subject} is as in Table 2", ("table2",), list(published_table(2)),
            "For each set: the same digits.", partial(findings.same_digits, column, style),
            same_edition=True, uses_irm=False,
        )
        for subject, column, style in columns
    ]  # fmt: skip


def _on_the_osp() -> list[Claim]:
    table = Claim(
        "The size and error at the OSP are as in Table 3", ("table3",), PAPER_SETS,
        f"For each strategy and set: the share kept and the error are within {CLOSE} of the "
        "paper's.", findings.same_osp, same_edition=True,
    )  # fmt: skip
    ideal = Claim(
        "The error is steady down to an ideal OSP, and then rises", ("figure6",), IDEAL_OSP,
        f"For each strategy and set: the error is at most {CLOSE} above the full set's down to "
        "the paper's ideal OSP, and further above it at 10% kept.", findings.ideal_osp,
    )  # fmt: skip
    robust = [
        Claim(
            f"On {name}, the OSP is a robust place to stop", (f"figure{figure}",), [name],
            f"For each strategy: the error there is at most {CLOSE} above the full set's.",
            findings.robust_osp,
        )
        for figure, name in OSP_SETS.items()
    ]  # fmt: skip
    return [table, ideal, *robust]


def _on_time() -> Claim:
    return Claim(
        "IR_M is about as fast as its rivals", ("table1",), list(published_table(1)),
        "For each strategy and rival: at most twice the rival's total time.", findings.as_fast,
    )  # fmt: skip
