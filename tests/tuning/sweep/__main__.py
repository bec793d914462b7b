"""The sweep of splitters, scores and train: python -m tests.tuning.sweep [SUBJECT ...]."""

import argparse
import sys
from collections import Counter

import parity
from tests.tuning.sweep.run import SUBJECTS, load, run

BATCH = 50


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subjects", nargs="*", help=", ".join(SUBJECTS))
    parser.add_argument("--cases", type=int, help="by default 500, and 1,000 for train")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    differing = 0
    with parity.R(timeout=900) as r:
        load(r)
        for subject in options.subjects or SUBJECTS:
            wanted = options.cases or (1000 if subject == "train" else 500)
            totals, seed = Counter(), options.first
            # Cases that are counted apart do not count towards the number.
            while (left := wanted - totals["equal"] - totals["differ"]) > 0:
                seeds = range(seed, seed := seed + min(left, BATCH))
                outcomes, failures = run(r, subject, seeds)
                totals += outcomes
                for failed, text in failures.items():
                    print(f"{subject}, seed {failed}: {text:.4000}\n", flush=True)
                if subject.startswith("train"):
                    print(f"before seed {seed}: {dict(totals)}", file=sys.stderr, flush=True)
            differing += totals.pop("differ", 0)
            equal = totals.pop("equal", 0)
            apart = f" Counted apart: {dict(totals)}" if totals else ""
            print(f"{subject}: {equal:,} of {wanted:,} cases equal R.{apart}", flush=True)
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
