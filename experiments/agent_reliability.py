"""How often the agent finds the optimum of made-up tables, with and without each departure.

    uv run python -m experiments.agent_reliability

Every run has its own table and its own seed.
"""

import argparse
from dataclasses import asdict, replace
from statistics import median

from tqdm import tqdm

from experiments.recording import record
from jaxfoil.search.reward import PAPER_TOLERANCE
from jaxfoil.search.run import search
from jaxfoil.search.settings import AgentSettings
from tests.search.defaults import DEFAULTS
from tests.search.tables import FAMILIES, FIRST_FRESH_TABLE, LATTICE, table

GOOD_RATE, GOOD_REGRET = 0.99, 0.01

TURNED_OFF = {
    "encode_state": False,
    "sharpen_reward": False,
    "reuse_policy": False,
    "restart_share": 0.0,
    "stop_when_settled": False,
}
VARIANTS = {f"without {name}": {name: off} for name, off in TURNED_OFF.items()}
VARIANTS["without any"] = TURNED_OFF


def study(settings: AgentSettings, cases: list[tuple[str, int]]) -> dict[str, float]:
    """A diverged run counts among the runs, and in none of the other figures."""
    rates, regrets, updates = [], [], []
    for family, number in tqdm(cases, leave=False, disable=None):
        seed = FIRST_FRESH_TABLE + number
        rewards = table(family, seed)
        result = search(LATTICE, rewards, PAPER_TOLERANCE, settings, seed)
        if result.pick is not None:
            rates.append(result.success_rate)
            regrets.append(float(rewards[result.exact] - rewards[result.pick]))
            updates.append(result.updates)
    good = [
        rate >= GOOD_RATE and regret <= GOOD_REGRET
        for rate, regret in zip(rates, regrets, strict=True)
    ]
    counts = {"runs": len(cases), "good": sum(good), "diverged": len(cases) - len(good)}
    if not good:
        return counts
    return counts | {
        "lowest_success_rate": min(rates),
        "largest_regret": max(regrets),
        "median_updates": median(updates),
        "most_updates": max(updates),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tables", type=int, default=200, help="of each family")
    parser.add_argument("--variant-tables", type=int, default=5, help="the same, for each variant")
    arguments = parser.parse_args()

    mixed = [(family, n) for family in FAMILIES for n in range(arguments.variant_tables)]
    studies = {family: ({}, [(family, n) for n in range(arguments.tables)]) for family in FAMILIES}
    studies |= {name: (changes, mixed) for name, changes in ({"defaults": {}} | VARIANTS).items()}
    results = {}
    for name, (changes, cases) in studies.items():
        results[name] = study(replace(DEFAULTS, **changes), cases)
        print(f"{name:<27}", *(f"{k} {v:g} " for k, v in results[name].items()), flush=True)
    record("agent_reliability", {"settings": asdict(DEFAULTS), "studies": results})


if __name__ == "__main__":
    main()
