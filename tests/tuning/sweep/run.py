"""Run seeded cases of one subject in R and in parity."""

import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import parity
from tests.tuning.sweep import scores, splitters, training

SUBJECTS = {name: module for module in (splitters, scores, training) for name in module.NAMES}


def load(r):
    r.source(Path(__file__).with_name("answers.R"))


def make_case(subject, seed, **sizes):
    rng = np.random.default_rng([seed, *subject.encode()])
    kind = "Rounding" if rng.random() < 0.1 else "Rejection"
    return SUBJECTS[subject].make_case(subject, rng, **sizes) | {"seed": seed, "sample_kind": kind}


def run(r, subject, seeds, **sizes):
    """Return a count of the outcomes, and what differs in each case that does."""
    cases = [make_case(subject, seed, **sizes) for seed in seeds]
    outcomes, failures = Counter(), {}
    for case, theirs in zip(cases, r.call("answers", subject, cases), strict=True):
        try:
            outcomes[_outcome(subject, case, theirs)] += 1
        except Exception:
            outcomes["differ"] += 1
            options = {k: f"{v!r:.50}" for k, v in case["options"].items()}
            failures[case["seed"]] = f"{options}\n{traceback.format_exc(-1)}"
    return outcomes, failures


def _outcome(subject, case, theirs):
    parity.set_seed(case["seed"], case["sample_kind"])
    module = SUBJECTS[subject]
    with warnings.catch_warnings(action="ignore", category=parity.ParityWarning):
        if "error" in theirs:
            assert hasattr(module, "explain"), f"R fails: {theirs['error']}"
            return module.explain(subject, case, theirs["error"])
        outcome = module.compare(subject, case, theirs["value"])
    assert parity.runif(2).tolist() == list(theirs["stream"]), "the stream is left elsewhere"
    return outcome or "equal"
