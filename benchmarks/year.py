"""A year of 100 jobs in virtual time, on the real tick and store: python -m benchmarks.year"""

import argparse
import asyncio
import tempfile
import time
from pathlib import Path

from tests.support.simulation import Simulation


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=100)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--events-a-day", type=float, default=4)
    args = parser.parse_args()
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        simulation = Simulation(Path(folder), args.seed)
        outcomes = asyncio.run(simulation.live(args.jobs, args.days, args.events_a_day))
    due = sum(account.owed for account in simulation.accounts.values())
    print(f"{due:,} due fires, each with exactly one outcome, in {time.monotonic() - began:.0f} s")
    for title, counts in (("Outcomes", outcomes), ("Disturbances", simulation.events)):
        print(f"{title}: " + ", ".join(f"{name} {count:,}" for name, count in counts.most_common()))


if __name__ == "__main__":
    main()
