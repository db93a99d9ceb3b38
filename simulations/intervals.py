"""How often the default 95% intervals hold the truth, and how often tests reject between equal models.

    python simulations/intervals.py [STUDY ...] [--replicates N] [--seed N] [--cells]

It prints Markdown tables. Chance alone puts some of so many cells past their aim, so such a cell is given five
times the samples, and all of them count.
"""

import argparse
from collections import defaultdict

import numpy as np
from calibration import CALIBRATION_STUDIES
from hard import HARD_STUDIES
from held_out import HELD_OUT_STUDIES
from operating import OPERATING_STUDIES
from studies import TUNED_STUDIES

STUDIES = TUNED_STUDIES | HELD_OUT_STUDIES | HARD_STUDIES | OPERATING_STUDIES | CALIBRATION_STUDIES
MEAN_COVERAGE, LEAST_COVERAGE, MOST_REJECTED = (0.94, 0.98), 0.90, 0.06
MEAN_AT_A_RATE = (0.94, 0.99)  # where the cut is estimated too, a few whole rows decide the bounds
FEWEST_GIVEN = 20  # a cell with fewer intervals counts only under "No interval"


def run(study: str, replicates: int, seed: int) -> dict[str, dict[str, np.ndarray]]:
    """For each quantity and cell: the shares that were too high, too low, rejected and left without an interval."""
    results: dict[str, dict[str, np.ndarray]] = defaultdict(dict)
    for index, (cell, trial) in enumerate(STUDIES[study][1]()):
        random, outcomes = np.random.default_rng([seed, list(STUDIES).index(study), index]), defaultdict(list)
        for samples in (replicates, 4 * replicates):
            for _ in range(samples):
                for name, found, truth in trial(random):
                    rejected = getattr(found, "p_value", 1) < 0.05
                    outcomes[name].append((found.low > truth, found.high < truth, rejected, found.low != found.low))
            for name, rows in outcomes.items():
                table = np.array(rows)
                given = table[~table[:, 3], :3]
                shares = given.mean(axis=0) if len(given) >= FEWEST_GIVEN else np.full(3, np.nan)
                results[name][cell] = np.append(shares, table[:, 3].mean())
            if all(cell_is_fine(study, results[name][cell]) for name in outcomes):
                break
    return results


def cell_is_fine(study: str, shares: np.ndarray) -> bool:
    high, low, rejected, _ = np.nan_to_num(shares)
    return (
        round(rejected, 9) <= MOST_REJECTED if study.endswith("tests") else round(1 - high - low, 9) >= LEAST_COVERAGE
    )


def report(study: str, results: dict[str, dict[str, np.ndarray]], every_cell: bool) -> None:
    testing = study.endswith("tests")
    columns = "Mean rejected | Most" if testing else "Mean coverage | Least"
    print(f"\n### {STUDIES[study][0]}\n\n| Quantity | Cells | {columns} | In the cell | No interval |")
    print("|---|---|---|---|---|---|")
    for name, cells in results.items():
        high, low, rejected, missing = np.array(list(cells.values())).T
        rates = rejected if testing else 1 - high - low
        worst = int(np.nanargmax(rates) if testing else np.nanargmin(rates))
        fine = all(cell_is_fine(study, shares) for shares in cells.values())
        least, most = MEAN_AT_A_RATE if study in OPERATING_STUDIES | CALIBRATION_STUDIES else MEAN_COVERAGE
        fine &= testing or least <= np.nanmean(rates) <= most
        figures = f"{np.nanmean(rates):.3f} | {rates[worst]:.3f} | {list(cells)[worst]} | {missing.mean():.1%}"
        print(f"| {name}{'' if fine else ' (missed)'} | {len(cells)} | {figures} |")
        for cell, rate, above, below in zip(cells, rates, high, low) if every_cell else ():
            print(f"| - {name} | | {rate:.3f} | too high {above:.3f}, too low {below:.3f} | {cell} | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("studies", nargs="*", metavar="STUDY", help=f"any of {', '.join(STUDIES)}; by default all")
    parser.add_argument("--replicates", type=int, default=500, help="samples in each cell")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cells", action="store_true", help="show every cell")
    given = parser.parse_args()
    if unknown := set(given.studies) - set(STUDIES):
        parser.error(f"no study is named {', '.join(sorted(unknown))}")
    for study in given.studies or STUDIES:
        report(study, run(study, given.replicates, given.seed), given.cells)


if __name__ == "__main__":
    main()
