"""How often the default 95% intervals hold the truth, and how often tests reject between equal models.

    python simulations/intervals.py [STUDY ...] [--replicates N] [--seed N] [--cells]

It prints Markdown tables, and exits with 1 if a figure misses its aim.
"""

import argparse
import sys
from collections import defaultdict

import numpy as np
from studies import STUDIES

MEAN_COVERAGE, LEAST_COVERAGE, MOST_REJECTED = (0.94, 0.98), 0.90, 0.06


def run(study: str, replicates: int, seed: int) -> dict[str, dict[str, np.ndarray]]:
    """For each quantity and cell: the shares that were too high, too low, rejected and left without an interval."""
    results: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for index, (cell, trial) in enumerate(STUDIES[study][1]()):
        random, outcomes = np.random.default_rng([seed, list(STUDIES).index(study), index]), defaultdict(list)
        for _ in range(replicates):
            for name, found, truth in trial(random):
                outcomes[name].append((found.low > truth, found.high < truth, getattr(found, "p_value", 1) < 0.05))
                outcomes[name][-1] += (found.low != found.low,)
        for name, rows in outcomes.items():
            table = np.array(rows)
            results[name][cell] = np.append(table[~table[:, 3], :3].mean(axis=0), table[:, 3].mean())
    return results


def report(study: str, results: dict[str, dict[str, np.ndarray]], every_cell: bool) -> bool:
    """Print one table. Returns whether every figure met its aim."""
    testing, met = study == "tests", True
    columns = "Mean rejected | Most" if testing else "Mean coverage | Least"
    print(f"\n### {STUDIES[study][0]}\n\n| Quantity | Cells | {columns} | In the cell | No interval |")
    print("|---|---|---|---|---|---|")
    for name, cells in results.items():
        high, low, rejected, missing = np.array(list(cells.values())).T
        rates = rejected if testing else 1 - high - low
        worst = int(rates.argmax() if testing else rates.argmin())
        if testing:
            fine = rates[worst] <= MOST_REJECTED
        else:
            fine = MEAN_COVERAGE[0] <= rates.mean() <= MEAN_COVERAGE[1] and rates[worst] >= LEAST_COVERAGE
        met &= bool(fine)
        figures = f"{rates.mean():.3f} | {rates[worst]:.3f} | {list(cells)[worst]} | {missing.mean():.1%}"
        print(f"| {name}{'' if fine else ' (missed)'} | {len(cells)} | {figures} |")
        for cell, rate, above, below in zip(cells, rates, high, low) if every_cell else ():
            print(f"| - {name} | | {rate:.3f} | too high {above:.3f}, too low {below:.3f} | {cell} | |")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=f"any of {', '.join(STUDIES)}; by default all")
    parser.add_argument("--replicates", type=int, default=1000, help="samples in each cell")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cells", action="store_true", help="show every cell")
    given = parser.parse_args()
    if unknown := set(given.studies) - set(STUDIES):
        parser.error(f"no study is named {', '.join(sorted(unknown))}")
    met = [report(study, run(study, given.replicates, given.seed), given.cells) for study in given.studies or STUDIES]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
