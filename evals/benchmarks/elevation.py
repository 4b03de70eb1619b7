"""How well the `elevated` mark, and CR-1, find charge numbers at five times a 2% base rate.

Run it with: python -m evals.benchmarks.elevation [--quarters N] [--seed N]
"""

from argparse import ArgumentParser
from collections import Counter
from random import Random
from typing import NamedTuple

from policy.concentration import CellCounter
from policy.loading import builtin_policy
from policy.recheck import recheck
from schemas.determination import Reading, Subject
from schemas.patterns import Pattern, Reader
from schemas.report import Cell, CellStatus

ROWS = 100_000
BASE_RATE = 0.02
RATIO = 5


class Scenario(NamedTuple):
    name: str
    charge_numbers: int = 200
    planted_share: float = 0.05
    size_spread: float = 0  # of the logarithm of a charge number's size
    habit_variance: float = 0  # of employees' own rates, over the squared mean
    habitual_share: float = 0  # of employees who are flagged on half their entries, wherever they work


SCENARIOS = (
    Scenario("200 charge numbers, employees alike"),
    Scenario("200, employees' rates vary", habit_variance=0.5),
    Scenario("200, employees' rates vary widely", habit_variance=2),
    Scenario("200, 1 employee in 100 flagged half the time", habitual_share=0.01),
    Scenario("50, rates vary, sizes uneven", 50, 0.1, size_spread=1, habit_variance=0.5),
    Scenario("200, rates vary, sizes uneven", size_spread=1, habit_variance=0.5),
    Scenario("1,000, rates vary", 1_000, habit_variance=0.5),
    Scenario("200, rates vary, none planted", planted_share=0, habit_variance=0.5),
)


def simulate(scenario: Scenario, random: Random) -> tuple[list[Cell], set[str]]:
    """One quarter's cells, and the charge numbers that were planted. An employee has 5 to 60 entries."""
    policy = builtin_policy()
    subject = Subject("", "", "", "", None, None, None)
    clean = recheck(Reading(Reader.RULES, Pattern.NO_ANOMALY), subject, None, policy)
    sizes = {f"CN-{n}": random.lognormvariate(0, scenario.size_spread) for n in range(scenario.charge_numbers)}
    planted = set(random.sample(list(sizes), round(len(sizes) * scenario.planted_share)))
    counter = CellCounter()
    scale = ROWS / sum(sizes.values())
    for number, size in sizes.items():
        left = round(size * scale)
        while left:
            entries = min(left, random.randint(5, 60))
            rate = _employee_rate(scenario, number in planted, random)
            usual = clean._replace(charge_number=number, employee_ref=f"{number}/{left}")
            flag = usual._replace(pattern=Pattern.LATE_RECORDED)
            for _ in range(entries):
                counter.add(flag if random.random() < rate else usual)
            left -= entries
    return counter.cells(policy.concentration), planted


def _employee_rate(scenario: Scenario, planted: bool, random: Random) -> float:
    if random.random() < scenario.habitual_share:
        return 0.5
    variance = scenario.habit_variance
    habit = random.gammavariate(1 / variance, variance) if variance else 1
    return BASE_RATE * habit * (RATIO if planted else 1)


def measure(scenario: Scenario, quarters: int, seed: int) -> Counter[str]:
    random = Random(f"{seed} {scenario.name}")
    counts: Counter[str] = Counter()
    for _ in range(quarters):
        cells, planted = simulate(scenario, random)
        marked = {cell.charge_number for cell in cells if cell.elevated}
        raised = {cell.charge_number for cell in cells if cell.status is CellStatus.RAISED}
        counts.update(planted=len(planted), marked=len(marked), raised=len(raised))
        counts.update(found=len(marked & planted), false=len(marked - planted))
        counts.update(raised_found=len(raised & planted), raised_false=len(raised - planted))
    return counts


def _share(part: int, whole: int) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.1%})" if whole else "")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--quarters", type=int, default=40, help="simulated for each scenario")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print("| Quarter | Elevated: found | Elevated: false marks | CR-1: found | CR-1: false |")
    print("|---|---|---|---|---|")
    for scenario in SCENARIOS:
        counts = measure(scenario, options.quarters, options.seed)
        parts = {"found": "planted", "false": "marked", "raised_found": "planted", "raised_false": "raised"}
        shares = (_share(counts[part], counts[whole]) for part, whole in parts.items())
        print(f"| {scenario.name} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
